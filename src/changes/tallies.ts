import type { Meta } from '../api/meta.ts';
import { hexId } from '../attributes/lookup.ts';
import { join, sql } from '../clickhouse/sql.ts';
import { middleMs } from '../rollup/histogram.ts';
import { planMeta, plannedRows } from '../rollup/planned-rows.ts';
import { plan } from '../rollup/planner.ts';
import type { Reading } from '../rollup/reading.ts';
import { UNIT_WEIGHT } from '../traces/ingest/sampling.ts';
import type { SpanQuestion } from '../traces/question.ts';
import { rawConditions, readSpans } from '../traces/span-source.ts';
import { exceptionFamily, spansTable } from '../traces/tables.ts';
import { type Side, spansOf } from './sides.ts';
import type { Distribution } from './statistics.ts';

export const MAX_GROUPS = 2000;

/** `calls` is weighted, and gives the figures. `spans` is what was seen, and gives the statistical support. */
export interface Count {
  calls: number;
  spans: number;
}

export interface Throws extends Count {
  /** Set where log records are what is counted, and not span events. */
  logged?: true;
}

export interface Tally extends Count {
  key: string[];
  errors: Count;
  meanMs: number;
  latency: Distribution;
}

export interface Tallies<Group = Tally> {
  /** By the values grouped by, joined with a line feed. Busiest first. */
  groups: Map<string, Group>;
  /** When set, a group that is missing may have spans all the same. */
  incomplete: boolean;
  meta: Meta;
}

interface Row {
  key: string[];
  weight_sum: number;
  span_sum: number;
  error_weight: number;
  error_spans: number;
  nanosecond_sum: number;
  histogram: [buckets: number[], weights: string[]];
  has_overflow: number;
}

/** The calls, errors and latency histogram of each group. */
export async function tally(reading: Reading, question: SpanQuestion): Promise<Tallies> {
  const { rows, source } = await readSpans(reading, question, undefined, async (source) => {
    const from = source.rows(({ column }) => ({
      key: sql`[${join(question.groupBy.map((dimension) => sql`toString(${source.value(dimension)})`))}]`,
      failed: sql`status = 'error'`,
      row_latency: column('latency'),
      row_weight: column('calls'),
      row_spans: column('spans'),
      row_nanoseconds: column('nanoseconds'),
    }));
    const rows = await reading.query<Row>(sql`
      SELECT key, toFloat64(sum(row_weight)) AS weight_sum, toFloat64(sum(row_spans)) AS span_sum,
        toFloat64(sumIf(row_weight, failed)) AS error_weight, toFloat64(sumIf(row_spans, failed)) AS error_spans,
        toFloat64(sum(row_nanoseconds)) AS nanosecond_sum, (mapKeys(sumMap(row_latency)), mapValues(sumMap(row_latency))) AS histogram,
        sumIf(row_weight, overflowed) > 0 AS has_overflow
      FROM ${from} GROUP BY key HAVING weight_sum > 0
      ORDER BY has_overflow DESC, weight_sum DESC, key LIMIT ${MAX_GROUPS}`);
    return { rows, overflowed: rows.some((row) => row.has_overflow) };
  });
  const groups = rows.map(({ key, histogram: [buckets, weights], ...row }): [string, Tally] => [
    key.join('\n'),
    {
      key,
      calls: row.weight_sum / UNIT_WEIGHT,
      spans: row.span_sum,
      errors: { calls: row.error_weight / UNIT_WEIGHT, spans: row.error_spans },
      meanMs: row.nanosecond_sum / row.weight_sum / 1e6,
      latency: {
        values: buckets.map((bucket, index) => [middleMs(bucket), Number(weights[index])]),
        size: row.span_sum,
      },
    },
  ]);
  const estimated = groups.some(([, { calls, spans }]) => calls !== spans);
  const meta = source.meta({ estimated });
  // An answer that lacks nothing need not warn that it came from raw rows: its tables show that.
  const warnings = meta.partial ? meta.warnings : source.plan.warnings;
  return declared(groups, question.groupBy.at(-1)?.name ?? '', { ...meta, warnings });
}

/** The span events of each group of exceptions, by its id. */
export async function tallyExceptions(
  reading: Reading,
  side: Side,
  needsRaw: boolean,
): Promise<Tallies<Count>> {
  const { shape, tiers } = exceptionFamily;
  const sources = { raw: spansTable, tiers: needsRaw ? [] : tiers, completeFrom: reading.completeFrom };
  const planned = plan(sources, side.window);
  const question = spansOf(side);
  const from = plannedRows(shape, planned, ({ tier, column }) => ({
    columns: { group_id: column('fingerprint'), row_weight: column('calls'), row_spans: column('spans') },
    where: tier
      ? question.filters.map(
          (filter) => sql`${filter.dimension.held} IN ${'values' in filter ? filter.values : []}`,
        )
      : rawConditions(question, planned.window),
  }));
  const rows = await reading.query<Count & { id: string }>(sql`
    SELECT ${hexId(sql`group_id`)} AS id, sum(row_weight) / ${UNIT_WEIGHT} AS calls, toFloat64(sum(row_spans)) AS spans
    FROM ${from} GROUP BY group_id HAVING calls > 0 ORDER BY calls DESC, id LIMIT ${MAX_GROUPS}`);
  return declared(
    rows.map(({ id, ...count }) => [id, count]),
    'exception',
    planMeta(reading, shape, planned),
  );
}

export function declared<Group>(groups: [string, Group][], name: string, meta: Meta): Tallies<Group> {
  const isCut = groups.length === MAX_GROUPS;
  if (isCut) meta.warnings.push(`Only the ${MAX_GROUPS} busiest values of ${name} were compared.`);
  return { groups: new Map(groups), incomplete: isCut || meta.partial === true, meta };
}
