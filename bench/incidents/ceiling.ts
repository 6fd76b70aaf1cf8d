import { type Incident, KINDS } from './plan.ts';
import { DAY } from './world.ts';

/** The minutes in which an incident should be found. */
export const WITHIN = 5;

/** One false problem in 100 service-days, for a test that looks once in that many minutes. */
const ALLOWANCE = WITHIN / (100 * DAY);

/**
 * The chance that a count of failures finds a rise in errors in time, if it is told the true baseline and the best
 * window, meets no noise, and spends the whole allowance of false problems. Undefined for other signals.
 */
export function ceilingOf({ kind, tree, start, full }: Incident, perSecond: number): number | undefined {
  const { signal, size } = KINDS[kind];
  if (signal !== 'errors') return undefined;
  const ramp = full - start;
  let best = 0;
  for (let back = 0; back <= ramp; back += WITHIN) {
    const requests = Math.round(perSecond * 60 * (back + WITHIN));
    const lacking = back > 0 ? back ** 2 / (2 * ramp) / (back + WITHIN) : 0;
    const needed = tails(requests, tree.errorShare).findIndex((chance) => chance <= ALLOWANCE);
    best = Math.max(best, tails(requests, tree.errorShare + size * (1 - lacking))[needed] ?? 0);
  }
  return best;
}

/** For each count from 0, the binomial chance of at least that many. It stops where none is left to speak of. */
function tails(trials: number, share: number): number[] {
  const chances = [1];
  let log = trials * Math.log1p(-share);
  for (let count = 0, left = 1; count <= trials && left > 1e-7; count++) {
    left -= Math.exp(log);
    chances.push(left);
    log += Math.log(((trials - count) / (count + 1)) * (share / (1 - share)));
  }
  return chances;
}
