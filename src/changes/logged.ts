import { hexId, storedIds } from '../attributes/lookup.ts';
import { and, literal, sql, within } from '../clickhouse/sql.ts';
import { prepareFilter } from '../logs/filter.ts';
import { logExceptionFamily, logsTable } from '../logs/tables.ts';
import { planMeta, plannedRows } from '../rollup/planned-rows.ts';
import { plan } from '../rollup/planner.ts';
import type { Reading } from '../rollup/reading.ts';
import { allOf, lacking, term } from '../search/write.ts';
import { rawConditions } from '../traces/span-source.ts';
import { EXAMPLES, mapPair, type Traces } from './comparison.ts';
import { onBoth, type Pair, type Side, spansOf } from './sides.ts';
import { type Count, declared, MAX_GROUPS, type Tallies, type Throws } from './tallies.ts';

/** Records stand for a group where they are this many times its span events. Else they may be the same occurrences. */
const LEAST_EXCESS = 2;

const NOT_COMPARED =
  'Exceptions in log records were not compared, since some have expired or they are of too many kinds.';

/** The search for the log records of a side. */
export function logFilterOf({ service, env, version }: Side): string {
  const key = 'resource.service.version';
  return allOf(
    term('service', service),
    env !== undefined && term('env', env),
    version !== undefined && (version === '' ? lacking(key) : term(key, version)),
  );
}

async function tallyRecords(reading: Reading, side: Side, needsRaw: boolean): Promise<Tallies<Count>> {
  const { shape, tiers } = logExceptionFamily;
  const sources = {
    raw: logsTable,
    tiers: needsRaw || side.version !== undefined ? [] : tiers,
    completeFrom: reading.completeFrom,
  };
  const planned = plan(sources, side.window);
  const { where, whereHeld } = await prepareFilter(reading, { q: logFilterOf(side) });
  const from = plannedRows(shape, planned, ({ tier, column }) => ({
    columns: { group_id: column('fingerprint'), row_records: column('records') },
    where: [(tier ? whereHeld : where)(planned.window)],
  }));
  const rows = await reading.query<{ id: string; total: number }>(sql`
    SELECT ${hexId(sql`group_id`)} AS id, toFloat64(sum(row_records)) AS total
    FROM ${from} GROUP BY group_id HAVING total > 0 ORDER BY total DESC, id LIMIT ${MAX_GROUPS}`);
  const groups = rows.map(({ id, total }): [string, Count] => [id, { calls: total, spans: total }]);
  return declared(groups, 'exception', planMeta(reading, shape, planned));
}

/** Adds to the exceptions of span events those that a service only, or mostly, logs. */
export async function withLogged(
  reading: Reading,
  sides: Pair<Side>,
  events: Pair<Tallies<Count>>,
  needsRaw: boolean,
): Promise<Pair<Tallies<Throws>>> {
  const records = await onBoth(sides, (side) => tallyRecords(reading, side, needsRaw));
  if (records.before.incomplete || records.after.incomplete)
    return mapPair(events, (side) => ({
      ...side,
      meta: { ...side.meta, warnings: [...side.meta.warnings, NOT_COMPARED] },
    }));
  return { before: merge(events.before, records.before), after: merge(events.after, records.after) };
}

function merge(events: Tallies<Count>, records: Tallies<Count>): Tallies<Throws> {
  const groups = new Map<string, Throws>(events.groups);
  for (const [id, count] of records.groups) {
    if (count.calls >= LEAST_EXCESS * (groups.get(id)?.calls ?? 0))
      groups.set(id, { ...count, logged: true });
  }
  const tables = [...events.meta.tables, ...records.meta.tables];
  return { ...events, groups, meta: { ...events.meta, tables } };
}

/**
 * The traces in which these groups were logged. A record without one counts as a trace of its own. Records of a span
 * that has an exception event are left out: without its stack, the same exception falls into another group.
 */
export async function countLoggedTraces(reading: Reading, side: Side, ids: string[]): Promise<Traces[]> {
  if (ids.length === 0) return [];
  const { window } = side;
  const { where } = await prepareFilter(reading, { q: logFilterOf(side) });
  const spans = sql`spans WHERE ${and([within(sql`time`, window), ...rawConditions(spansOf(side), window)])}`;
  return reading.query<Traces>(sql`
    SELECT ${hexId(sql`exception`)} AS id, toFloat64(uniqIf(trace_id, notEmpty(trace_id)) + countIf(empty(trace_id))) AS traces,
      toFloat64(uniqIf(trace_id, in_failure)) AS failed_traces,
      arrayMap(ids -> (lower(hex(ids.1)), lower(hex(ids.2))), groupArraySortedIf(${literal(EXAMPLES)})((trace_id, span_id), span != 0)) AS examples
    FROM (
      SELECT exception, trace_id, span, span_id, trace_id IN (SELECT trace_id FROM ${spans} AND status = 'error') AS in_failure
      FROM logs
      WHERE ${within(sql`time`, window)} AND ${where(window)} AND exception IN ${storedIds(ids)}
        AND (trace_id, span_id) NOT IN (SELECT trace_id, span_id FROM ${spans} AND notEmpty(exceptions)))
    GROUP BY exception`);
}
