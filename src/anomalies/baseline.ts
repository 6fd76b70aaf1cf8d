import { BLOCK, BLOCKS_A_DAY, blockOf, type History } from './history.ts';
import type { Measure } from './measures.ts';
import type { Noise } from './noise.ts';
import { dailyWorsening, type EarlierDay, weeklyWorsening } from './seasons.ts';
import { median, quantile } from './statistics.ts';
import { pool, type Tally } from './tally.ts';

/** What a measure was like in the hours before some time. Its wander includes doubt about the level. */
export interface Reference extends Noise {
  /** The healthy part of those hours. */
  usual: Tally;
  level: number;
  days: EarlierDay[];
}

/** What a measure should be in one window, and how far a healthy service strays from that. */
export interface Baseline extends Reference {
  expected: number;
}

const LEAST_BLOCKS = 3;
const LEAST_MINUTES = 5;
const LEAST_SPANS = 20;
/** Traffic thinner than this many spans a block comes and goes by itself. */
const STEADY_SPANS = 30;
const FALLBACK_MINUTES = 120;
/** Earlier days can excuse any change, but can make the baseline stricter only by this much, and only if several agree. */
const MOST_STRICTER = 0.2;
const DAYS_TO_BE_STRICTER = 3;

/** Where the reference ends that has nothing after `asOf`. It moves in strides, so that it is seldom worked out. */
export function referenceEnd(history: History, { strideBlocks }: Measure, asOf: number): number {
  const end = Math.floor(blockOf(asOf) / strideBlocks) * strideBlocks;
  return end - history.firstWholeBlock < LEAST_BLOCKS ? asOf : end * BLOCK;
}

/** From what happened before minute `end`. Undefined while there is too little to go by. */
export function findReference(
  history: History,
  measure: Measure,
  end: number,
  noise: Noise,
): Reference | undefined {
  const endBlock = blockOf(end);
  const blocks = history.blocksBefore(endBlock, measure.referenceBlocks);
  if (measure.signal === 'traffic' && !isSteady(blocks)) return undefined;
  // A service that is new, or back after hours, has too few blocks, and is judged by its minutes.
  const usual =
    levelOf(measure, blocks, LEAST_BLOCKS) ??
    levelOf(
      measure,
      history.minutes.range(Math.max(history.first, end - FALLBACK_MINUTES), end),
      LEAST_MINUTES,
    );
  if (usual === undefined) return undefined;

  const days: Reference['days'] = [];
  for (let back = BLOCKS_A_DAY; back <= 7 * BLOCKS_A_DAY; back += BLOCKS_A_DAY) {
    const then = levelOf(
      measure,
      history.blocksBefore(endBlock - back, measure.referenceBlocks),
      LEAST_BLOCKS,
    );
    if (then) days.push({ back, level: measure.value(then), variance: measure.variance(then) });
  }
  const level = measure.value(usual);
  const doubt = level < measure.leastExpected ? 0 : measure.variance(usual);
  return { usual, level, days, wander: noise.wander + doubt, drift: noise.drift, jitter: noise.jitter };
}

/**
 * For windows that reach 1, 2 and 3 blocks back from `block`: the reference's level, moved as earlier days moved. The
 * most forgiving of the window's blocks and the next counts, since a nightly job is seldom punctual.
 */
export function findBaselines(
  history: History,
  measure: Measure,
  reference: Reference,
  block: number,
): Baseline[] {
  const worsening = (offset: number): number =>
    Math.max(
      dailyWorsening(history, measure, reference.days, block + offset),
      weeklyWorsening(history, measure, reference, { block, offset }),
    );
  let worse = Math.max(
    reference.days.length >= DAYS_TO_BE_STRICTER ? -MOST_STRICTER : 0,
    worsening(1),
    worsening(0),
  );
  return [-1, -2, -3].map((offset) => {
    worse = Math.max(worse, worsening(offset));
    return {
      ...reference,
      expected: Math.max(reference.level + measure.direction * worse, measure.leastExpected),
    };
  });
}

/** Spans came in every block, and enough in most. */
function isSteady(blocks: Tally[]): boolean {
  const spans = blocks.map(({ spans }) => spans);
  return spans.length >= LEAST_BLOCKS && !spans.includes(0) && quantile(spans, 0.4) >= STEADY_SPANS;
}

/** The sum of the tallies that agree with the median one: as robust as a median, but right for rare events too. */
function levelOf(measure: Measure, all: Tally[], leastCount: number): Tally | undefined {
  const tallies = all.filter(measure.has);
  if (tallies.length < leastCount) return undefined;
  const values = tallies.map(measure.value);
  const middle = quantile(values, measure.middle);
  const variance = median(tallies.map(measure.variance));
  const reach = 3 * Math.sqrt(variance + measure.leastWander ** 2);
  const level = pool(
    tallies.filter(
      (tally, index) =>
        Math.abs((values[index] as number) - middle) <= reach || measure.deviance(tally, middle, tally) <= 9,
    ),
  );
  return level.spans >= LEAST_SPANS ? level : undefined;
}
