import { BLOCKS_A_DAY, type History } from './history.ts';
import type { Measure } from './measures.ts';
import { median } from './statistics.ts';

/** The level of a reference's hours on an earlier day, which lies `back` blocks back. */
export interface EarlierDay {
  back: number;
  level: number;
  variance: number;
}

interface Move {
  size: number;
  variance: number;
}

const WEEK = 7 * BLOCKS_A_DAY;
/** A lull that is over within this many blocks was an outage, and no weekend. */
const LULL_BLOCKS = 5;
const NO_EXCUSE = Number.NEGATIVE_INFINITY;

/** How much worse than their own reference most earlier days were in a block. */
export function dailyWorsening(
  history: History,
  measure: Measure,
  days: EarlierDay[],
  block: number,
): number {
  return beyondChance(
    days.map((day) => moveOf(history, measure, day, block)).filter((move) => move !== undefined),
  );
}

/**
 * The same for the day a week ago, at `offset` blocks from the current one. A single day cannot tell a habit from an
 * incident, which must not hide the next. So it counts only if it is a kind of change that weeks bring, and today has
 * gone the same way so far.
 */
export function weeklyWorsening(
  history: History,
  measure: Measure,
  { days, level }: { days: EarlierDay[]; level: number },
  { block, offset }: { block: number; offset: number },
): number {
  const day = days.find(({ back }) => back === WEEK);
  if (day === undefined || measure.weekly === 'never') return NO_EXCUSE;
  const move = moveOf(history, measure, day, block + offset);
  if (!move || move.size <= measure.leastChange / 2 || beyondChance([move]) === 0) return NO_EXCUSE;
  const then = (blocks: number): number => moveOf(history, measure, day, block + blocks)?.size ?? 0;
  const today = (blocks: number): number =>
    moveOf(history, measure, { back: 0, level, variance: 0 }, block + blocks)?.size ?? 0;
  const wasBrief = measure.weekly === 'lasting' && then(offset + LULL_BLOCKS) < move.size / 2;
  const beganEarlier = then(-2) > move.size / 2 && Math.max(today(-1), today(-2)) < then(-2) / 4;
  const beganLater = offset > 0 && then(0) < move.size / 8;
  return wasBrief || beganEarlier || beganLater ? NO_EXCUSE : move.size;
}

function moveOf(
  history: History,
  measure: Measure,
  { back, level, variance }: EarlierDay,
  block: number,
): Move | undefined {
  const tally = history.blocks.get(block - back);
  if (!measure.has(tally)) return undefined;
  return {
    size: measure.direction * (measure.value(tally) - level),
    variance: variance + measure.variance(tally),
  };
}

/** The median move, or none if chance could have made it. */
function beyondChance(moves: Move[]): number {
  if (moves.length === 0) return 0;
  const size = median(moves.map((move) => move.size));
  const variance = median(moves.map((move) => move.variance));
  // A median of normal values has π/2 times the variance of their mean.
  return size ** 2 > (9 * variance * (moves.length > 2 ? Math.PI / 2 : 1)) / moves.length ? size : 0;
}
