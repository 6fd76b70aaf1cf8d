import type { Job } from '../feature/feature.ts';
import type { Reading } from '../rollup/reading.ts';
import type { Storage } from '../schema/storage.ts';
import { floorTo, type Instant, minutes, seconds, subtract } from '../time/time.ts';
import type { Finding } from './report.ts';

export const INTERVAL = minutes(1);

/** Senders batch what they export, so a minute is judged only this long after its end. */
const GRACE = seconds(30);

const PATIENCE = minutes(5);

const due = (now: Instant): Instant => floorTo(subtract(now, GRACE), INTERVAL);

export interface Horizon {
  /** Where the windows of an evaluation end. */
  until: Instant;
  /** False when what arrived before then is still not loaded. Absence then proves nothing, so nothing may resolve. */
  complete: boolean;
}

/** Waits for the spools, though not for ever: one batch that is stuck must not turn off every alert. */
export function horizonOf({ now, loadedUntil }: Reading): Horizon {
  const complete = loadedUntil >= subtract(now, PATIENCE);
  return { until: due(complete ? loadedUntil : now), complete };
}

/** The name of each job, and of the lock that it holds while it evaluates. */
type Evaluated = 'objectives' | 'rules';

/** No objective, rule or anomaly is evaluated by the clock while `work` runs. */
export function withoutEvaluations<T>(storage: Storage, work: () => Promise<T>): Promise<T> {
  return storage.lock('objectives', () => storage.lock('rules', () => storage.lock('anomalies', work)));
}

/**
 * Runs `evaluate` as soon as each minute is due. It returns the earliest horizon that it used: if that fell short, it
 * gets one more try in that minute, and no more, since a store that is behind has enough to do.
 */
export function eachMinute(
  storage: Storage,
  name: Evaluated,
  evaluate: (now: Instant, abort: AbortSignal) => Promise<Instant | undefined>,
): Job {
  let tried: Instant | undefined;
  let done: Instant | undefined;
  return {
    name,
    every: seconds(10),
    async run(now, abort) {
      const minute = due(now);
      if (done === minute) return;
      const reached = await storage.lock(name, () => evaluate(now, abort), { abort });
      done = tried === minute ? minute : (reached ?? minute);
      tried = minute;
    },
  };
}

/** That objectives or rules cannot be judged is itself a problem. */
export function failureFinding(key: string, title: string, cause: string, now: Instant): Finding {
  return {
    key,
    since: now,
    source: 'evaluation',
    kind: 'query',
    severity: 'warning',
    title,
    reason: `${cause.slice(0, 1000).replace(/\.?\s*$/, '.')} What was firing stays open meanwhile.`,
    evidence: [{ text: 'The state of the spool and storage', link: { page: '/status', parameters: {} } }],
  };
}

export const NOT_LOADED = 'Data that was accepted over five minutes ago is still not loaded';

const digits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

/** For the figures in a reason. */
export const figure = (value: number): string =>
  Math.abs(value) >= 1000 ? Math.round(value).toLocaleString('en-US') : digits.format(value);
