import type { Baseline } from './baseline.ts';
import { BLOCK } from './history.ts';
import type { Measure } from './measures.ts';
import { pool, type Recent, type Tally } from './tally.ts';

/**
 * What must be left without the window's two worst minutes in a row, so that a restart or a late batch is no problem.
 * A single minute must show twice this.
 */
const SURE_WITHOUT_WORST = 1.5;
/** When those minutes stand out from the rest by this much they are a spike, and the rest must be sure by itself. */
const SPIKE = 3;
const SURE_OF_RECOVERY = 2.5;
const RECOVERY_WINDOWS = [5, 10, 20, 30];
const LONGEST_WINDOW = 30;
const LONGEST_STEP = 7;

/** A measure that is off its baseline. Figures are a share, milliseconds, or calls a minute. */
export interface Deviation {
  measure: Measure;
  observed: number;
  expected: number;
  /** The window that `observed` is of. */
  tally: Tally;
  usual: Tally;
  days: number;
  /** The likeliest start, counted back from the end of that window. */
  minutesAgo: number;
}

export const sizeOf = ({ observed, expected }: Deviation): number => Math.abs(Math.log(observed / expected));

const forWindow = (baselines: Baseline[], length: number): Baseline =>
  baselines[Math.ceil(length / BLOCK) - 1] as Baseline;

function changeOf(measure: Measure, { expected }: Baseline, tally: Tally): number {
  return measure.has(tally) ? measure.direction * (measure.value(tally) - expected) : 0;
}

/** In standard deviations of chance, jitter and wander together. */
function sureness(measure: Measure, baseline: Baseline, tally: Tally): number {
  const change = changeOf(measure, baseline, tally);
  if (change <= 0) return 0;
  const chance = change ** 2 / measure.deviance(tally, baseline.expected, baseline.usual);
  return change / Math.sqrt(chance + baseline.jitter / tally.minutes + baseline.wander);
}

function sureEnough({ sure: [short, long] }: Measure, length: number): number {
  return short + (long - short) * Math.log10(length / 3);
}

/**
 * Much of a service's wander shows in the minutes before a short window. Moving the baseline towards them, as far as
 * they can be trusted, leaves less for a step to stand out from. A ramp would move it too, so long windows do without.
 */
function followed(measure: Measure, baseline: Baseline, before: Tally): Baseline {
  const { level, expected, wander, jitter, usual } = baseline;
  if (!measure.has(before) || expected <= measure.leastExpected) return baseline;
  const drift = Math.min(baseline.drift, 2 * wander);
  const doubt = (measure.variance(usual) * usual.spans) / before.spans + jitter / before.minutes;
  const trust = (wander - drift / 2) / (wander + doubt);
  // What the time of day has already allowed for is not allowed for twice.
  const seen = measure.value(before) - level;
  const off = seen - Math.min(expected - level, Math.max(seen, 0));
  // Beyond this it is earlier trouble, and not wander.
  const most = 2.5 * Math.sqrt(wander);
  return {
    ...baseline,
    expected: expected + Math.max(-most, Math.min(most, trust * off)),
    wander: wander - trust * (wander - drift / 2),
  };
}

/** The window that is surest to be off, if any is. Only the last `reach` minutes are judged. */
export function findDeviation(
  measure: Measure,
  baselines: Baseline[],
  recent: Recent,
  reach: number,
): Deviation | undefined {
  let best: { tally: Tally; baseline: Baseline; margin: number } | undefined;
  for (const length of measure.windows) {
    const tally = recent.last(length);
    const baseline = forWindow(baselines, length);
    const change = changeOf(measure, baseline, tally);
    if (length > reach || change < measure.leastChange) continue;
    const near =
      length <= LONGEST_STEP && measure.signal !== 'traffic'
        ? followed(measure, baseline, recent.between(length + 1, LONGEST_WINDOW))
        : baseline;
    const margin = sureness(measure, near, tally) - sureEnough(measure, length);
    if (margin < (best?.margin ?? 0)) continue;
    const goesOn = changeOf(measure, baseline, recent.last(Math.ceil(length / 3))) >= change / 2;
    if (goesOn && lasts(measure, near, recent, length)) best = { tally, baseline, margin };
  }
  if (best === undefined) return undefined;
  const { tally, baseline } = best;
  return {
    measure,
    observed: Math.exp(measure.value(tally)),
    expected: Math.exp(baseline.expected),
    tally,
    usual: baseline.usual,
    days: baseline.days.length,
    minutesAgo: likeliestStart(measure, baseline, recent, Math.min(reach, 2 * tally.minutes, LONGEST_WINDOW)),
  };
}

function lasts(measure: Measure, baseline: Baseline, recent: Recent, length: number): boolean {
  const each = Array.from({ length: length - 1 }, (_, ago) =>
    sureness(measure, baseline, recent.between(ago, ago + 2)),
  );
  const ago = each.indexOf(Math.max(...each));
  const worst = recent.between(ago, ago + 2);
  const rest = pool([recent.last(ago), recent.between(ago + 2, length)]);
  if (changeOf(measure, baseline, rest) < 0.75 * measure.leastChange) return false;
  const gap = changeOf(measure, baseline, worst) - changeOf(measure, baseline, rest);
  const isSpike = gap > SPIKE * Math.sqrt(measure.variance(worst) + measure.variance(rest));
  const needed = isSpike ? sureEnough(measure, length) : SURE_WITHOUT_WORST * (rest.minutes === 1 ? 2 : 1);
  return sureness(measure, baseline, rest) >= needed;
}

/** The length of the window that chance explains least. */
function likeliestStart(measure: Measure, baseline: Baseline, recent: Recent, longest: number): number {
  const evidence = Array.from({ length: longest }, (_, index) => recent.last(index + 1)).map((sum) =>
    changeOf(measure, baseline, sum) > 0 ? measure.deviance(sum, baseline.expected, baseline.usual) : 0,
  );
  return evidence.indexOf(Math.max(...evidence)) + 1;
}

/** Back near the baseline, and clearly better than at its `worst`. Where spans are too few to be clear, half an hour settles it. */
export function hasRecovered(
  measure: Measure,
  baselines: Baseline[],
  recent: Recent,
  reach: number,
  worst: Deviation | undefined,
): boolean {
  const size = Math.max(measure.leastChange, worst?.measure === measure ? 0.75 * sizeOf(worst) : 0);
  return RECOVERY_WINDOWS.some((length) => {
    const [tally, baseline] = [recent.last(length), forWindow(baselines, length)];
    if (length > reach || changeOf(measure, baseline, tally) >= 0.7 * measure.leastChange) return false;
    if (length === LONGEST_WINDOW) return true;
    const troubled = baseline.expected + measure.direction * size;
    return measure.has(tally) && measure.deviance(tally, troubled, baseline.usual) >= SURE_OF_RECOVERY ** 2;
  });
}
