import type { Red } from '../traces/answers.ts';

export type Symptom = 'errors' | 'latency';

export type Figures = Pick<Red, 'calls' | 'errors' | 'avgMs'> & Partial<Pick<Red, 'p50Ms' | 'p95Ms'>>;

export interface Pair<Side = Figures> {
  before: Side;
  during: Side;
}

/** Few suspects are tested, and only once a problem is known, so less is asked than of the problem itself. */
const SURE = 3;
const LEAST_RATIO = { errors: 1.4, latency: 1.15 };

export const NO_CALLS: Figures = { calls: 0, errors: 0, avgMs: null };

/** The error share, or the mean latency. */
export function levelOf(symptom: Symptom, { calls, errors, avgMs }: Figures): number {
  return symptom === 'latency' ? (avgMs ?? 0) : calls > 0 ? errors / calls : 0;
}

/** The failures, or the milliseconds, that the later calls would have been spared at the earlier level. */
export function harmOf(symptom: Symptom, { before, during }: Pair): number {
  return during.calls * (levelOf(symptom, during) - levelOf(symptom, before));
}

/** Whether the level rose by a margin, and by more than chance. */
export function hasWorsened(symptom: Symptom, { before, during }: Pair, sure = SURE): boolean {
  const [was, is] = [levelOf(symptom, before), levelOf(symptom, during)];
  if (before.calls === 0 || during.calls === 0 || is <= was * LEAST_RATIO[symptom]) return false;
  const error = Math.sqrt(1 / before.calls + 1 / during.calls);
  // The arcsine gives a share the same variance at any level.
  if (symptom === 'errors') return 2 * (Math.asin(Math.sqrt(is)) - Math.asin(Math.sqrt(was))) >= sure * error;
  return Math.log(is / was) >= sure * error * spreadOf(before);
}

/** The standard deviation of one duration over the mean, were durations log-normal. */
function spreadOf({ p50Ms, p95Ms }: Figures): number {
  const sigma = p50Ms && p95Ms ? Math.log(p95Ms / p50Ms) / 1.645 : 1;
  return Math.sqrt(Math.expm1(Math.min(Math.max(sigma, 0.3), 1.2) ** 2));
}

/** The calls that are in the whole and not in the part. */
export function without(whole: Figures, part: Figures): Figures {
  const calls = whole.calls - part.calls;
  const ms = whole.calls * (whole.avgMs ?? 0) - part.calls * (part.avgMs ?? 0);
  return calls < 1 ? NO_CALLS : { calls, errors: Math.max(0, whole.errors - part.errors), avgMs: ms / calls };
}
