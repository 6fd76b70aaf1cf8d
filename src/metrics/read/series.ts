import { groupBy } from '../../lists/lists.ts';
import { formatDuration, formatInstant } from '../../time/text.ts';
import { add, type Duration, fromSeconds, intersect, length, type Window } from '../../time/time.ts';
import type { Agg, QueryAnswer } from '../answers.ts';
import { type Nature, quantileOf } from '../instruments.ts';
import { REACH } from '../tiers/neighbours.ts';
import { ENDED_AFTER_SECONDS } from './cells.ts';
import { type Histogram, quantile } from './quantile.ts';

/** In place of a point's start. */
export const WHOLE_WINDOW = -1;

type HistogramRow = [exponential: number, factor: number, layout: number[], keys: number[], counts: number[]];

/** As a `Measure` gives it. */
export type Cell = [
  point: number,
  value: number | null,
  missed: number,
  doubts: [overlapping: number, unplaced: number],
  histogram: HistogramRow,
];

interface Shape {
  agg: Agg;
  nature: Nature;
  window: Window;
  step?: Duration;
}

function histogramsOf(cells: Cell[]): Histogram[] {
  return cells.map(([, , , , [exponential, factor, layout, keys, counts]]) => ({
    exponential: Boolean(exponential),
    factor,
    layout,
    keys,
    counts,
  }));
}

function describeMissed(count: number, { agg, nature }: Shape): string {
  if (quantileOf(agg) !== undefined)
    return `Measurements that came without buckets are in no percentile (${count}).`;
  if (nature === 'distribution') return `Measurements that came without their sum are left out (${count}).`;
  return `Series that ended more than ${ENDED_AFTER_SECONDS / 60} minutes before the newest reading are not in the total (${count}).`;
}

/** Finishes each group's values, and says what a reader should know of them. */
export function toSeries(
  groups: { group: Record<string, string>; cells: Cell[] }[],
  shape: Shape,
): { series: QueryAnswer['series']; warnings: string[] } {
  const { agg, window, step } = shape;
  const share = quantileOf(agg);
  let isCapped = false;

  function finish(point: number, cells: Cell[]): number | null {
    if (share !== undefined) {
      const found = quantile(histogramsOf(cells), share);
      isCapped ||= found?.atLeast === true;
      return found?.value ?? null;
    }
    const value = cells[0]?.[1] ?? null;
    if (agg !== 'rate' || value === null) return value;
    const from = fromSeconds(point);
    const covered =
      point === WHOLE_WINDOW || step === undefined
        ? window
        : intersect(window, { from, to: add(from, step) });
    return value / (Number(length(covered)) / 1e9);
  }

  const times = new Map<number, string>();
  const series = groups.map(({ group, cells }) => {
    const byPoint = groupBy(
      cells.sort(([a], [b]) => a - b),
      ([point]) => point,
    );
    const total = finish(WHOLE_WINDOW, byPoint.get(WHOLE_WINDOW) ?? []);
    byPoint.delete(WHOLE_WINDOW);
    const points = [...byPoint].map(([point, some]) => {
      const time = times.get(point) ?? formatInstant(fromSeconds(point));
      times.set(point, time);
      return { time, value: finish(point, some) };
    });
    return { group, total, points };
  });

  const totals = groups.flatMap(({ cells }) => cells.filter(([point]) => point === WHOLE_WINDOW));
  const missed = totals.reduce((sum, [, , count]) => sum + count, 0);
  const warnings = [
    missed > 0 && describeMissed(missed, shape),
    isCapped &&
      "Some percentiles lie above a sender's highest bucket bound. They are at least the value given.",
    totals.some(([, , , [, unplaced]]) => unplaced) &&
      `Some series began in this window, and then had no point that is still kept for over ${formatDuration(REACH)}. What they counted meanwhile is left out.`,
    totals.some(([, , , [overlapping]]) => overlapping) &&
      'Several writers overlap in one series, and were told apart only by their start times. Give each its own service.instance.id.',
  ];
  return { series, warnings: warnings.filter((warning) => typeof warning === 'string') };
}
