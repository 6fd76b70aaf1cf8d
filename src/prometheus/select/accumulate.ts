import { add } from '../../promql/histogram/arithmetic.ts';
import { keyOf } from '../../promql/labels.ts';
import type { Histogram, StoredSeries } from '../../promql/select.ts';
import type { Member } from './members.ts';
import type { Points } from './points.ts';
import { project } from './views.ts';

/** A start that is closer than this to the point before is the same moment, read from a clock twice. */
const PAUSE_MS = 1000;

function emptied(histogram: Histogram): Histogram {
  const none = { indexes: [], counts: [] };
  return { ...histogram, count: 0, sum: 0, zeroCount: 0, positive: none, negative: none };
}

/**
 * Turns amounts into running totals, on top of a baseline. An amount that begins after a pause also gives a point at
 * its start, for `rate` could not otherwise see the first amount of a series, or one that stands alone.
 */
export function accumulate(member: Member, amounts: Points, baseline?: Points): StoredSeries[] {
  const startOf = new Map([...amounts.times].map((time, index) => [time, amounts.starts?.[index] ?? 0]));
  const earlier = new Map(
    (baseline ? project(member, baseline) : []).map((each) => [keyOf(each.labels), each]),
  );
  return project(member, amounts).map((series) => {
    let total = 0;
    let histogram: Histogram | undefined;
    const take = ({ values, histograms }: StoredSeries, index: number): void => {
      const [value, more] = [values[index] as number, histograms?.[index]];
      if (Number.isFinite(value)) total += value;
      if (more)
        histogram = add(histogram ?? emptied(more), Number.isFinite(more.sum) ? more : { ...more, sum: 0 });
    };
    const before = earlier.get(keyOf(series.labels));
    for (const index of before?.times.keys() ?? []) take(before as StoredSeries, index);

    const points: { time: number; total: number; histogram?: Histogram; stale: number }[] = [];
    series.times.forEach((time, index) => {
      const [start = 0, more, stale = 0] = [
        startOf.get(time),
        series.histograms?.[index],
        series.stale?.[index],
      ];
      const last = points.at(-1);
      if (last?.time === time && stale) return;
      if (last?.time === time) points.pop();
      else if (!stale && start < time && start >= (last?.time ?? 0) + PAUSE_MS)
        points.push({ time: start, total, histogram: histogram ?? (more && emptied(more)), stale });
      take(series, index);
      points.push({ time, total, histogram: stale ? undefined : histogram, stale });
    });
    return {
      labels: series.labels,
      times: Float64Array.from(points, ({ time }) => time),
      values: Float64Array.from(points, (point) => point.total),
      stale: series.stale && Uint8Array.from(points, ({ stale }) => stale),
      histograms: series.histograms && points.map((point) => point.histogram),
    };
  });
}
