import { SIDES } from '../../metrics/tables.ts';
import { withSchema } from '../../promql/histogram/layout.ts';
import { formatFloat } from '../../promql/literals.ts';
import { getOrMake } from '../../promql/maps.ts';
import type { Buckets, Histogram, Labels, StoredSeries } from '../../promql/select.ts';
import { SPLIT_BY, type View } from '../names.ts';
import type { Member } from './members.ts';
import type { Detail, Points } from './points.ts';

const [LOWEST_SCHEMA, HIGHEST_SCHEMA] = [-4, 8];

/** The Prometheus series that a stored one appears as. Like its points, they may have several points at one time. */
export function project(member: Member, points: Points): StoredSeries[] {
  const { times, values, sums = values, stale } = points;
  return member.views.flatMap(({ labels, part }) => {
    if (part === 'value' || part === 'count') return { labels, times, values, stale };
    if (part === 'sum') return { labels, times, values: sums, stale };
    return part === 'native' ? native(labels, points) : split(labels, part, points);
  });
}

/** Visits each `le` or `quantile` of one point, with its value. */
function eachEntry(
  part: View['part'],
  [layout, keys, counts, quantiles = [], quantileValues = []]: Detail,
  count: number,
  visit: (bound: number, value: number) => void,
): void {
  if (part === 'quantile') {
    for (const [index, quantile] of quantiles.entries()) visit(quantile, quantileValues[index] as number);
    return;
  }
  for (let index = 0, position = 0, below = 0; index < layout.length; index++) {
    if (keys[position] === index) below += counts[position++] as number;
    visit(layout[index] as number, below);
  }
  visit(Number.POSITIVE_INFINITY, count);
}

function split(
  labels: Labels,
  part: View['part'],
  { times, values, stale, details = [] }: Points,
): StoredSeries[] {
  const found = new Map<number, { times: number[]; values: number[]; stale: number[] }>();
  const begin = () => ({ times: [], values: [], stale: [] });
  details.forEach((detail, index) => {
    const add = (bound: number, value: number): void => {
      const series = getOrMake(found, bound, begin);
      series.times.push(times[index] as number);
      series.values.push(value);
      if (stale) series.stale.push(stale[index] as number);
    };
    if (stale?.[index]) for (const bound of found.keys()) add(bound, 0);
    else eachEntry(part, detail, values[index] as number, add);
  });
  return [...found].map(([bound, series]) => ({
    labels: { ...labels, [SPLIT_BY[part] as string]: formatFloat(bound) },
    times: new Float64Array(series.times),
    values: new Float64Array(series.values),
    stale: stale && new Uint8Array(series.stale),
  }));
}

function sideOf([, keys, counts]: Detail, side: number): Buckets {
  const positions = [...keys.keys()].filter((position) => ((keys[position] as number) & 3) === side);
  return {
    indexes: positions.map((position) => Math.floor((keys[position] as number) / 4) + 1),
    counts: positions.map((position) => counts[position] as number),
  };
}

function toHistogram(detail: Detail, count: number, sum: number): Histogram {
  const [[schema = 0, zeroThreshold = 0]] = detail;
  const histogram: Histogram = {
    schema,
    count,
    sum,
    zeroThreshold,
    zeroCount: sideOf(detail, SIDES.zero).counts[0] ?? 0,
    positive: sideOf(detail, SIDES.positive),
    negative: sideOf(detail, SIDES.negative),
    bounds: [],
    resetHint: 'unknown',
  };
  return schema > HIGHEST_SCHEMA ? withSchema(histogram, HIGHEST_SCHEMA) : histogram;
}

/** Prometheus has no schema as coarse as OTLP's lowest scales, and drops such points. */
function native(labels: Labels, { times, values, sums, stale, details = [] }: Points): StoredSeries {
  const histograms = details.map((detail, index) =>
    stale?.[index] ? undefined : toHistogram(detail, values[index] as number, sums?.[index] as number),
  );
  const kept = [...times.keys()].filter((index) => (histograms[index]?.schema ?? 0) >= LOWEST_SCHEMA);
  return pick({ labels, times, values, stale, histograms }, kept);
}

/** The points at these positions. */
export function pick(
  { labels, times, values, stale, histograms }: StoredSeries,
  positions: number[],
): StoredSeries {
  const of = (column: ArrayLike<number>): number[] => positions.map((position) => column[position] as number);
  return {
    labels,
    times: new Float64Array(of(times)),
    values: new Float64Array(of(values)),
    stale: stale && new Uint8Array(of(stale)),
    histograms: histograms && positions.map((position) => histograms[position]),
  };
}

function hasRepeats(times: Float64Array): boolean {
  for (let index = 1; index < times.length; index++) if (times[index] === times[index - 1]) return true;
  return false;
}

/** Leaves one point for each time. As in the tiers, that is a counter's highest and a reading's lowest. */
export function settle(series: StoredSeries, isCounter: boolean): StoredSeries {
  const { times, values, stale } = series;
  if (!hasRepeats(times)) return series;
  const rank = (index: number): number =>
    stale?.[index] ? Number.NEGATIVE_INFINITY : (isCounter ? 1 : -1) * (values[index] as number);
  const kept: number[] = [];
  for (const index of times.keys()) {
    const last = kept.at(-1);
    if (last === undefined || times[last] !== times[index]) kept.push(index);
    else if (rank(index) > rank(last)) kept[kept.length - 1] = index;
  }
  return pick(series, kept);
}
