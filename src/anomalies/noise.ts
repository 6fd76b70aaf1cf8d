import { BLOCKS_A_DAY, blockOf, type History } from './history.ts';
import type { Measure } from './measures.ts';
import { median, quantile } from './statistics.ts';
import type { Tally } from './tally.ts';

/** Variances of a healthy service's measure, beyond that of which requests came. */
export interface Noise {
  /** About the usual level. No length of window averages it out. */
  wander: number;
  /** Of the part of that wander which happens within about 20 minutes. */
  drift: number;
  /** Of one minute by itself. */
  jitter: number;
}

const JITTER_MINUTES = 120;
const STRIDE = 60;
const YOUNG = 360;
/** Of the least wander's variance. A wander that takes an hour to fade drifts by about this much. */
const LEAST_DRIFT = 0.4;

/** Noise changes slowly, so it is worked out once an hour, but for a service of which little is known. */
export function noiseEnd({ first }: History, asOf: number): number {
  return asOf - first < YOUNG ? asOf : Math.floor(asOf / STRIDE) * STRIDE;
}

/** From the day before minute `end`. */
export function findNoise(history: History, measure: Measure, end: number): Noise {
  const blocks = pointsOf(measure, history.blocksBefore(blockOf(end), BLOCKS_A_DAY));
  const minutes = pointsOf(
    measure,
    history.minutes.range(Math.max(history.first, end - JITTER_MINUTES), end),
  );
  const least = measure.leastWander ** 2;
  return {
    wander: Math.max(extraVariance(blocks, 6), least),
    drift: Math.max(2 * extraVariance(blocks, 2), LEAST_DRIFT * least),
    jitter: extraVariance(minutes, 1),
  };
}

/** The median and the upper quartile of the size of a normal deviate. */
const [MEDIAN_SIZE, QUARTILE_SIZE] = [0.674, 1.15];
/** Keeps chance from passing for wander. */
const MARGIN = 1.3;

type Point = { value: number; chance: number } | undefined;

function pointsOf(measure: Measure, tallies: Tally[]): Point[] {
  return tallies.map((tally) =>
    measure.has(tally)
      ? { value: measure.value(tally), chance: MARGIN * measure.variance(tally) }
      : undefined,
  );
}

/**
 * The variance that tallies show beyond chance. Differences between those `lag` apart tell it without the daily cycle.
 * But one incident can spoil a quarter of those in a short record, so it is held to their scatter about the median.
 */
function extraVariance(points: Point[], lag: number): number {
  const byPair: number[] = [];
  for (let index = lag; index < points.length; index++) {
    const [a, b] = [points[index - lag], points[index]];
    if (a && b) byPair.push((((a.value - b.value) / QUARTILE_SIZE) ** 2 - a.chance - b.chance) / 2);
  }
  const extra = byPair.length < 4 ? 0 : quantile(byPair, 0.75);
  if (extra <= 0) return 0;
  const known = points.filter((point) => point !== undefined);
  const middle = median(known.map(({ value }) => value));
  const scatter = median(known.map(({ value, chance }) => ((value - middle) / MEDIAN_SIZE) ** 2 - chance));
  return Math.max(0, Math.min(extra, scatter));
}
