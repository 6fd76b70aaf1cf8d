import { joinMeta } from '../api/join-meta.ts';
import { sumBy } from '../lists/lists.ts';
import { durationOf, type Origin } from '../problems/definition-fields.ts';
import { upperEdgeMs } from '../rollup/histogram.ts';
import type { Reading } from '../rollup/reading.ts';
import { formatInstant } from '../time/text.ts';
import { fromSeconds, type Instant, inSeconds, latest, length, subtract, type Window } from '../time/time.ts';
import type { HistoryAnswer, Slo, SloStatus, SlosAnswer } from './answers.ts';
import { allowedShare, burnRate, burnsOf, burnWindows, type Tally, tally } from './burn.ts';
import { countRequests, lastGoodBucket } from './counts.ts';

const POINTS = { maxDataPoints: 90 };

export async function findStatuses(
  reading: Reading,
  slos: (Slo & { origin: Origin })[],
  until: Instant,
): Promise<SlosAnswer> {
  const counts = await tally(reading, slos, until, (slo) => [slo.window, ...burnWindows(slo)]);
  const { metas } = counts;
  const [longest] = metas.toSorted((a, b) => a.from.localeCompare(b.from));
  return {
    meta: joinMeta(longest ?? reading.meta({ from: until, to: until }, []), ...metas),
    slos: slos.map((slo) => ({ ...slo, ...statusOf(slo, counts) })),
  };
}

function statusOf(slo: Slo, counts: Tally): Omit<SloStatus, keyof Slo | 'origin'> {
  const whole = counts.over(slo, slo.window);
  const spent = burnRate(slo, whole);
  const burns = burnsOf(slo, counts);
  const burning = burns.some(({ firing }) => firing);
  const windowsLeft = spent === null ? Infinity : spent >= 1 ? 0 : (1 - spent) / (burns[0]?.longRate ?? 0);
  return {
    ...whole,
    thresholdUsedMs: slo.thresholdMs && upperEdgeMs(lastGoodBucket(slo.thresholdMs)),
    state: spent === null ? 'no-data' : spent > 1 ? 'exhausted' : burning ? 'burning' : 'met',
    attained: spent === null ? null : (100 * whole.good) / whole.total,
    budgetRemaining: spent === null ? null : 1 - spent,
    secondsToExhaustion: windowsLeft < 1 ? windowsLeft * inSeconds(durationOf(slo.window)) : null,
    burns,
  };
}

export async function findHistory(reading: Reading, slo: Slo, window: Window): Promise<HistoryAnswer> {
  const { meta, stepsOf } = await countRequests(reading, [slo], window, POINTS);
  const steps = [...stepsOf(slo)];
  const budget = allowedShare(slo) * sumBy(steps, ([, { total }]) => total);
  let bad = 0;
  const points = steps.map(([start, counts]) => {
    bad += counts.total - counts.good;
    const time = formatInstant(fromSeconds(start));
    return { time, ...counts, burnRate: burnRate(slo, counts) ?? 0, budgetRemaining: 1 - bad / budget };
  });
  return { meta, points };
}

/** Over the objective's own window, or from its first traffic if that came late in it. */
export async function findBurnDown(reading: Reading, slo: Slo, until: Instant): Promise<HistoryAnswer> {
  let window = { from: subtract(until, durationOf(slo.window)), to: until };
  for (;;) {
    const history = await findHistory(reading, slo, window);
    const [first] = history.points;
    if (first === undefined) return history;
    const rest = { from: latest(window.from, fromSeconds(Date.parse(first.time) / 1000)), to: until };
    if (length(rest) * 2n >= length(window)) return history;
    window = rest;
  }
}
