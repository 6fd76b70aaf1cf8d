import { groupBy } from '../../lists/lists.ts';
import { keyOf } from '../../promql/labels.ts';
import type { StoredSeries } from '../../promql/select.ts';
import { orderOf } from './gather.ts';
import { pick, settle } from './views.ts';

/** A series, with the id of the stored one that it shows. */
export type Found = StoredSeries & { id: string };

const WARNING =
  'Several senders report at once under the same labels, and are told apart by the label otel_series. Give each its own service.instance.id.';

/** All the points of series with the same labels, in one. */
export function merge(all: StoredSeries[]): StoredSeries {
  const each = <T>(read: (series: StoredSeries, index: number) => T): T[] =>
    all.flatMap((series) => Array.from(series.times, (_, index) => read(series, index)));
  const joined = {
    labels: all[0]?.labels ?? {},
    times: new Float64Array(each(({ times }, index) => times[index] as number)),
    values: new Float64Array(each(({ values }, index) => values[index] as number)),
    stale: new Uint8Array(each(({ stale }, index) => stale?.[index] ?? 0)),
    histograms: all.some(({ histograms }) => histograms)
      ? each(({ histograms }, index) => histograms?.[index])
      : undefined,
  };
  const order = orderOf(joined.times);
  return settle(order ? pick(joined, order) : joined, true);
}

/**
 * Most resource attributes are no labels, so stored series may have the same ones. Those that follow one another, as
 * after a restart, become one series. Those that overlap stay apart: mixed, two counters would read as endless resets.
 */
export function resolveNamesakes(found: Found[], warnings: Set<string>): StoredSeries[] {
  const filled = found.filter(({ times }) => times.length > 0);
  return [...groupBy(filled, ({ labels }) => keyOf(labels)).values()].flatMap((group) => {
    if (group.length === 1) return group;
    const firstOf = ({ times }: Found): number => times[0] as number;
    const lastOf = ({ times, stale }: Found): number => times.findLast((_, index) => !stale?.[index]) ?? 0;
    group.sort((a, b) => firstOf(a) - firstOf(b));
    if (group.slice(1).every((next, index) => firstOf(next) > lastOf(group[index] as Found)))
      return merge(group);
    warnings.add(WARNING);
    return group.map((series) => ({ ...series, labels: { ...series.labels, otel_series: series.id } }));
  });
}
