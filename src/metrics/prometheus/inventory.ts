import { groupBy } from '../../lists/lists.ts';
import type { CardinalityAnswer, CatalogueAnswer, LabelsAnswer } from '../answers.ts';
import { aggregatesOf } from '../instruments.ts';
import type { LabelFilter } from '../source.ts';
import { areAlike, type Family, familiesOf } from './names.ts';
import { findFamilies, named, quote, Selectors } from './selectors.ts';
import type { Labels, Store } from './store.ts';
import { overTime } from './stretches.ts';

/** Each costs a query that lists all its series. */
const MAX_EXAMINED_METRICS = 50;

type Counted = Family & { series: number; services: Set<string> };

/** Evaluates the last sample of each series in the window, which keeps the series' name. */
async function inWindow(store: Store, selectors: string[], grouping = '') {
  const queries = selectors.map(
    (selector) => `${grouping}(${overTime('last', selector, store.toMs - store.fromMs)})`,
  );
  return (await Promise.all(queries.map((query) => store.evaluate(query, store.toMs - 1)))).flat();
}

/** By the name under which each can be asked for. */
async function countMetrics(store: Store, selectors: Selectors, search = ''): Promise<[string, Counted[]][]> {
  const part = search.replace(/[^a-z0-9:]+/gi, '_').toLowerCase();
  const by = ['__name__', ...selectors.labelsFor(['service'])].join(',');
  const matcher = `__name__=~${quote(part ? `(?i).*${part}.*` : '.+')},le=""`;
  const [names, rows] = await Promise.all([
    store.metricNames([]),
    inWindow(store, selectors.select(matcher), `count by (${by}) `),
  ]);
  const families = familiesOf(names).filter(
    ({ name }) => name !== 'target_info' && name.toLowerCase().includes(part),
  );
  const counted = new Map(
    families.map((each) => [each.counted, { ...each, series: 0, services: new Set<string>() }]),
  );
  for (const { labels, samples } of rows) {
    const family = counted.get(labels.__name__ ?? '');
    if (!family) continue;
    family.series += samples[0]?.[1] ?? 0;
    family.services.add(selectors.valueOf('service', labels));
  }
  const busiest = [...counted.values()]
    .filter(({ series }) => series > 0)
    .sort((a, b) => b.series - a.series);
  return [...groupBy(busiest, ({ stem }) => stem)]
    .flatMap(([stem, group]): [string, Counted[]][] =>
      areAlike(group) ? [[stem, group]] : group.map((each) => [each.name, [each]]),
    )
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

const seriesOf = (families: Counted[]): number => families.reduce((sum, { series }) => sum + series, 0);

export async function catalogue(
  store: Store,
  { filters, search, limit }: { filters: LabelFilter[]; search?: string; limit: number },
): Promise<CatalogueAnswer> {
  const all = await countMetrics(store, await Selectors.of(store, 'all', filters), search);
  const metrics = all.slice(0, limit).map(([name, families]) => {
    const variants = families.map(({ type, temporality, monotonic, unit, series }) => ({
      type,
      temporality,
      monotonic,
      unit,
      series,
    }));
    return {
      ...(variants[0] as (typeof variants)[number]),
      name,
      description: '',
      variants,
      aggs: aggregatesOf(families),
      series: seriesOf(families),
      services: [...new Set(families.flatMap(({ services }) => [...services]))]
        .filter(Boolean)
        .sort()
        .slice(0, 100),
      lastSeen: null,
    };
  });
  return { meta: store.meta([]), truncated: all.length > limit, metrics };
}

async function labelSets(store: Store, families: Family[], selectors: Selectors): Promise<Labels[]> {
  const rows = await inWindow(
    store,
    families.flatMap(({ counted }) => selectors.select(named(counted))),
  );
  return rows.map(({ labels }) => labels);
}

const keysOf = (sets: Labels[]): string[] =>
  [...new Set(sets.flatMap(Object.keys))].filter((key) => key !== '__name__').sort();

function tally(sets: Labels[], key: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const labels of sets) {
    if (Object.hasOwn(labels, key))
      counts.set(labels[key] as string, (counts.get(labels[key] as string) ?? 0) + 1);
  }
  return counts;
}

export async function labels(
  store: Store,
  { metric, filters, limit }: { metric: string; filters: LabelFilter[]; limit: number },
): Promise<LabelsAnswer> {
  const families = await findFamilies(store, metric);
  const sets =
    families.length === 0
      ? []
      : await labelSets(store, families, await Selectors.of(store, families, filters));
  return {
    meta: store.meta(families.map(({ name }) => name)),
    labels: keysOf(sets).map((key) => {
      const counts = [...tally(sets, key)].sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1));
      return {
        key,
        distinct: counts.length,
        values: counts.slice(0, limit).map(([value, series]) => ({ value, series })),
      };
    }),
  };
}

function examine(name: string, sets: Labels[]): CardinalityAnswer['metrics'][number] {
  const keys = keysOf(sets);
  const without = (key: string): number =>
    new Set(
      sets.map((set) => JSON.stringify(['__name__', ...keys].map((other) => other !== key && set[other]))),
    ).size;
  const labels = keys.map((key) => ({ key, distinct: tally(sets, key).size, seriesWithout: without(key) }));
  return {
    name,
    series: sets.length,
    labels: labels.sort((a, b) => a.seriesWithout - b.seriesWithout || b.distinct - a.distinct),
  };
}

export async function cardinality(
  store: Store,
  { metric, filters, limit }: { metric?: string; filters: LabelFilter[]; limit: number },
): Promise<CardinalityAnswer> {
  if (metric !== undefined) {
    const families = await findFamilies(store, metric);
    const sets =
      families.length === 0
        ? []
        : await labelSets(store, families, await Selectors.of(store, families, filters));
    const metrics = sets.length === 0 ? [] : [examine(metric, sets)];
    return { meta: store.meta([]), series: sets.length, limit: null, truncated: false, metrics };
  }
  const selectors = await Selectors.of(store, 'all', filters);
  const all = (await countMetrics(store, selectors)).sort(([, a], [, b]) => seriesOf(b) - seriesOf(a));
  const metrics: CardinalityAnswer['metrics'] = [];
  for (const [name, families] of all.slice(0, Math.min(limit, MAX_EXAMINED_METRICS)))
    metrics.push(examine(name, await labelSets(store, families, selectors)));
  const series = seriesOf(all.flatMap(([, families]) => families));
  return { meta: store.meta([]), series, limit: null, truncated: metrics.length < all.length, metrics };
}
