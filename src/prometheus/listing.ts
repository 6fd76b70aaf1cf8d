import { type Sql, sql, within } from '../clickhouse/sql.ts';
import { keyOf, matches } from '../promql/labels.ts';
import { formatFloat } from '../promql/literals.ts';
import type { Labels, Matcher } from '../promql/select.ts';
import type { Reading } from '../rollup/reading.ts';
import { hours, latest, now, subtract, type Window } from '../time/time.ts';
import type { Beginning } from './evaluate.ts';
import { familyName, SPLIT_BY } from './names.ts';
import { findForms, findMembers, isName, type Member, ofMembers, steadyPart } from './select/members.ts';
import { listSpanSeries, SPAN_METADATA } from './select/spans.ts';
import { findTargets } from './select/targets.ts';

export interface Listing {
  window: Window;
  /** A series is listed if it matches any of them. */
  selectors: Matcher[][];
  signal?: AbortSignal;
}

/** Bounds and quantiles are known only from points. Those of this last stretch of the window are looked at. */
const BOUNDS_FROM = hours(24);

async function findBounds(
  reading: Reading,
  members: Member[],
  { from, to }: Window,
): Promise<Map<string, number[]>> {
  const split = members.filter(({ views }) => views.some(({ part }) => SPLIT_BY[part]));
  if (split.length === 0) return new Map();
  const recent = { from: latest(from, subtract(to < reading.now ? to : reading.now, BOUNDS_FROM)), to };
  const rows = await reading.query<{ series: string; bounds: number[] }>(sql`
    SELECT series, groupUniqArrayArray(arrayConcat(layout, quantiles.quantile)) AS bounds
    FROM metric_points WHERE ${within(sql`time`, recent)} AND ${ofMembers(split)} GROUP BY series`);
  return new Map(rows.map(({ series, bounds }) => [series, bounds]));
}

/**
 * The series of the days that the window touches. A caller that needs only some of each series' labels says in
 * `alike` what those depend on, which spares reading every series unless a selector looks at labels.
 */
export async function listSeries(
  context: Beginning,
  { window, selectors, signal }: Listing,
  { alike, withBounds = true }: { alike?: Sql; withBounds?: boolean } = {},
): Promise<Labels[]> {
  const [metrics, traces] = await Promise.all([
    context.begin('metrics', now(), signal),
    context.begin('traces', now(), signal),
  ]);
  const found = new Map<string, Labels>();
  for (const matchers of selectors) {
    const byName = matchers.every(isName);
    const [members, targets, ofSpans] = await Promise.all([
      findMembers(metrics, window, matchers, byName ? alike : undefined),
      findTargets(metrics, window, matchers),
      listSpanSeries(traces, window, matchers),
    ]);
    const bounds = await findBounds(metrics, withBounds || !byName ? members : [], window);
    const ofMetrics = members.flatMap(({ id, labels, views }) =>
      views.flatMap(({ name, part }): Labels[] => {
        const [label, named] = [SPLIT_BY[part], { ...labels, __name__: name }];
        const values = [...(bounds.get(id) ?? []), ...(part === 'bucket' ? [Number.POSITIVE_INFINITY] : [])];
        return label && values.length > 0
          ? values.map((value) => ({ ...named, [label]: formatFloat(value) }))
          : [named];
      }),
    );
    for (const labels of [
      ...ofMetrics.filter(matches(matchers)),
      ...targets.map((target) => target.labels),
      ...ofSpans,
    ])
      found.set(keyOf(labels), labels);
  }
  return [...found.values()];
}

export async function listLabelNames(context: Beginning, listing: Listing): Promise<string[]> {
  const keysOf = (column: Sql): Sql => sql`mapKeys(mapFilter((k, v) -> v != '', ${column}))`;
  const alike = sql`${keysOf(sql`labels`)}, ${keysOf(sql`resource`)}, ${keysOf(sql`scope`)}`;
  const series = await listSeries(context, listing, { alike });
  return [...new Set(series.flatMap((labels) => Object.keys(labels)))].sort();
}

export async function listLabelValues(context: Beginning, listing: Listing, name: string): Promise<string[]> {
  const withBounds = Object.values(SPLIT_BY).includes(name);
  const ofPoint = sql`mapFilter((k, v) -> endsWith(${steadyPart(sql`${name}`)}, ${steadyPart(sql`k`)}), labels)`;
  const ofTarget = sql`resource['service.name'], resource['service.namespace'], resource['service.instance.id']`;
  const alike = withBounds
    ? undefined
    : sql`${ofPoint}, scope, ${name === 'job' || name === 'instance' ? ofTarget : sql`type`}`;
  const series = await listSeries(context, listing, { alike, withBounds });
  return [
    ...new Set(series.flatMap((labels) => (Object.hasOwn(labels, name) ? [labels[name] as string] : []))),
  ].sort();
}

export interface Metadata {
  name: string;
  type: string;
  unit: string;
  help: string;
}

/** Remote write sends types apart from samples, and they are not stored. */
export async function listMetadata(reading: Reading, window: Window): Promise<Metadata[]> {
  const forms = (await findForms(reading, window)).map((form) => {
    const { type, monotonic, written, unit, description: help } = form;
    const ofNumber = written ? 'unknown' : monotonic ? 'counter' : 'gauge';
    const ofDistribution = type === 'summary' ? type : 'histogram';
    return {
      name: familyName(form),
      type: type === 'gauge' || type === 'sum' ? ofNumber : ofDistribution,
      unit,
      help,
    };
  });
  return [...new Map([...forms, ...SPAN_METADATA].map((each) => [JSON.stringify(each), each])).values()];
}
