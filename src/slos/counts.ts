import type { Meta } from '../api/meta.ts';
import { join, sql } from '../clickhouse/sql.ts';
import { groupBy } from '../lists/lists.ts';
import { bucketEndingNear, upperEdgeMs } from '../rollup/histogram.ts';
import { pointOf } from '../rollup/planned-rows.ts';
import type { Resolution } from '../rollup/planner.ts';
import type { Reading } from '../rollup/reading.ts';
import type { Window } from '../time/time.ts';
import { ENDPOINT, ENV, KIND, SERVICE } from '../traces/dimensions.ts';
import { UNIT_WEIGHT } from '../traces/ingest/sampling.ts';
import { readSpans } from '../traces/span-source.ts';
import { ENTRY_KINDS } from '../traces/tables.ts';
import type { Slo } from './answers.ts';

export interface Counts {
  good: number;
  total: number;
}

interface Row {
  key: string[];
  start: number;
  total_sum: number;
  error_sum: number;
  /** For each bucket that was asked about, the weight in it and below it. */
  within_sums: number[];
  sampled: number;
  has_overflow: number;
}

/** The bucket that holds the threshold, so that no request which met it counts as bad. */
export function lastGoodBucket(thresholdMs: number): number {
  const near = bucketEndingNear(thresholdMs);
  return upperEdgeMs(near) < thresholdMs ? near + 1 : near;
}

/**
 * Counts the entry spans of any number of objectives in one query. Either all of them name an endpoint or none does.
 * Each gets its counts by the start of a step, in seconds; without a resolution there is one step, at 0.
 */
export async function countRequests(
  reading: Reading,
  slos: Slo[],
  window: Window,
  resolution?: Resolution,
): Promise<{ meta: Meta; stepsOf(slo: Slo): Map<number, Counts> }> {
  const named = (field: 'service' | 'endpoint'): string[] => [
    ...new Set(slos.flatMap((slo) => slo[field] ?? [])),
  ];
  const byEndpoint = named('endpoint').length > 0;
  const question = {
    window,
    filters: [
      { dimension: KIND, values: ENTRY_KINDS },
      { dimension: SERVICE, values: named('service') },
      ...(byEndpoint ? [{ dimension: ENDPOINT, values: named('endpoint') }] : []),
    ],
    groupBy: [SERVICE, ENV, ...(byEndpoint ? [ENDPOINT] : [])],
  };
  const edges = [
    ...new Set(slos.flatMap(({ thresholdMs }) => (thresholdMs ? lastGoodBucket(thresholdMs) : []))),
  ];
  const withinEach = sql`arrayMap(
    edge -> toFloat64(arraySum((b, w) -> w * (b <= edge), mapKeys(sumMap(row_latency)), mapValues(sumMap(row_latency)))),
    [${join(edges.map((edge) => sql`${edge}`))}])`;

  const { rows, source } = await readSpans(reading, question, resolution, async (source) => {
    const selected = source.rows(({ column }) => ({
      key: sql`[${join(question.groupBy.map((dimension) => sql`toString(${source.value(dimension)})`))}]`,
      point: pointOf(source.plan),
      failed: sql`status = 'error'`,
      row_weight: column('calls'),
      row_spans: column('spans'),
      ...(edges.length > 0 ? { row_latency: column('latency') } : {}),
    }));
    const rows = await reading.query<Row>(sql`
      SELECT key, toUInt32(point) AS start, toFloat64(sum(row_weight)) AS total_sum,
        toFloat64(sumIf(row_weight, failed)) AS error_sum,
        ${edges.length > 0 ? withinEach : sql`[]`} AS within_sums,
        sum(row_weight) != sum(row_spans) * ${UNIT_WEIGHT} AS sampled,
        sumIf(row_weight, overflowed) > 0 AS has_overflow
      FROM ${selected} GROUP BY key, start HAVING total_sum > 0 ORDER BY start`);
    return { rows, overflowed: rows.some((row) => row.has_overflow) };
  });

  const byTarget = groupBy(rows, ({ key }) => JSON.stringify([key[0], key[2]]));
  return {
    meta: source.meta({ estimated: rows.some((row) => row.sampled) }),
    stepsOf({ service, endpoint, env, thresholdMs }) {
      const steps = new Map<number, Counts>();
      for (const row of byTarget.get(JSON.stringify([service, endpoint])) ?? []) {
        if (env !== undefined && row.key[1] !== env) continue;
        const good = thresholdMs
          ? (row.within_sums[edges.indexOf(lastGoodBucket(thresholdMs))] as number)
          : row.total_sum - row.error_sum;
        const sum = steps.get(row.start) ?? { good: 0, total: 0 };
        steps.set(row.start, {
          good: sum.good + good / UNIT_WEIGHT,
          total: sum.total + row.total_sum / UNIT_WEIGHT,
        });
      }
      return steps;
    },
  };
}

export const NO_TRAFFIC: Counts = { good: 0, total: 0 };
