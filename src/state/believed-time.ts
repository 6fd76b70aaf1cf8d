import type { Logger } from 'pino';
import type { Storage } from '../schema/storage.ts';
import { hasClockLeapt, LEAP } from '../time/leaps.ts';
import { formatInstant } from '../time/text.ts';
import { add, fromMillis, fromNanos, type Instant } from '../time/time.ts';
import { Records } from './records.ts';
import { settingsTable } from './settings.ts';

const KEY = { key: 'believed_time' };

interface Belief {
  time: Instant;
  /** What the clock said when it was first seen to be far ahead of that. */
  leaptTo?: Instant;
}

function revise({ time, leaptTo }: Belief, now: Instant): Belief {
  if (now <= add(time, LEAP)) return { time: now };
  if (leaptTo === undefined || now < leaptTo) return { time, leaptTo: now };
  return now < add(leaptTo, LEAP) ? { time, leaptTo } : revise({ time: add(leaptTo, LEAP) }, now);
}

/**
 * The time by which data may be deleted. After the clock has leapt forward, it stands still until the clock is put
 * right or has run on for a day. A long stop looks the same, and then only delays expiry. Jobs ask at least hourly.
 */
export async function believedTime(
  { storage, log }: { storage: Storage; log: Logger },
  now: Instant,
): Promise<Instant> {
  const settings = new Records(storage, settingsTable);
  const stored: string[] = JSON.parse((await settings.get(KEY))?.value ?? '[]');
  // A new store has no belief yet, and the clock may have leapt before the first job.
  const first = hasClockLeapt() ? fromMillis(performance.timeOrigin) : now;
  const [before = first, leaptBefore] = stored.map(fromNanos);
  const { time, leaptTo } = revise({ time: before, leaptTo: leaptBefore }, now);
  const fields = { value: JSON.stringify((leaptTo ? [time, leaptTo] : [time]).map(String)) };
  await settings.patch(KEY, fields, fields);
  if (leaptTo !== undefined && leaptTo !== leaptBefore)
    log.warn(
      `The clock has leapt from ${formatInstant(time)} to ${formatInstant(now)}, or Truespan was stopped that long. In case the clock is wrong, Truespan drops nothing for its age before ${formatInstant(add(leaptTo, LEAP))}.`,
    );
  return time;
}
