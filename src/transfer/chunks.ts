import { Problem } from '../api/problem.ts';
import { and, parameter, type Sql, sql, trusted, within } from '../clickhouse/sql.ts';
import { marksTable } from '../derived/marks.ts';
import { isAggregate, isTimed } from '../schema/ddl.ts';
import { dimensionsTable } from '../schema/dimension-list.ts';
import { isRaw } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import type { Table } from '../schema/tables.ts';
import { fromSeconds, type Window } from '../time/time.ts';
import type { Chunk } from './answers.ts';
import { doubtsTable } from './doubts.ts';

export const DAY_SECONDS = 86_400;

export const startOfDay = (second: number): number => second - (second % DAY_SECONDS);
export const windowOf = ({ from, to }: { from: number; to: number }): Window => ({
  from: fromSeconds(from),
  to: fromSeconds(to),
});

/**
 * In the order of writing: what raw rows name and what is derived from them, raw rows, then rollups, finest first.
 * What a store notes about itself (its ledger, coverage, marks and doubts) is made anew on the other side.
 */
export function movedTables({ tables }: Storage): Table[] {
  const rank = (table: Table): number => (isAggregate(table) ? 2 : Number(isRaw(table)));
  return [...new Set([...tables, dimensionsTable])]
    .filter((table) => table !== marksTable && table !== doubtsTable)
    .sort((a, b) => rank(a) - rank(b));
}

export function tableOf(storage: Storage, { table: name, window, batches }: Chunk): Table {
  const table = movedTables(storage).find((candidate) => candidate.name === name);
  if (table === undefined) throw new Problem(400, `This Truespan has no table ${JSON.stringify(name)}.`);
  const inOneDay = window && window.from < window.to && window.to <= startOfDay(window.from) + DAY_SECONDS;
  if (isTimed(table) !== Boolean(inOneDay) || isRaw(table) !== (batches !== undefined)) {
    throw new Problem(400, `That is no chunk of ${name}.`);
  }
  return table;
}

export const columnsOf = (table: Table): Sql => trusted(Object.keys(table.stored).join(', '));
export const keyHash = (table: Table): Sql => trusted(`cityHash64(${table.orderBy.join(', ')})`);

/** What tells a row from any other that a replacing table has had. */
export function rowHash(table: Table): Sql {
  const version = /\((\w+)\)/.exec(table.engine)?.[1];
  const columns = isReplacing(table)
    ? [...table.orderBy, ...(version ? [version] : [])]
    : Object.keys(table.stored);
  return trusted(`sipHash128(${columns.join(', ')})`);
}

const isReplacing = ({ engine }: Table): boolean => engine.startsWith('Replacing');

/** To follow FROM. */
export const currentRows = (table: Table): Sql =>
  trusted(isReplacing(table) ? `${table.name} FINAL` : table.name);

export function inChunk(
  table: Table,
  { window, batches, slice }: Pick<Chunk, 'window' | 'batches' | 'slice'>,
): Sql {
  const conditions = window ? [within(sql`time`, windowOf(window))] : [];
  if (batches)
    conditions.push(
      sql`batch BETWEEN ${parameter('UInt64', batches[0])} AND ${parameter('UInt64', batches[1])}`,
    );
  if (slice && slice[1] > 1) conditions.push(sql`${keyHash(table)} % ${slice[1]} = ${slice[0]}`);
  return and(conditions);
}

/** Both are decimal, and add up over nodes. An alias hides a column of its name, and no column's has a capital. */
export interface Tally {
  tallyCount: string;
  tallyDigest: string;
}

/** The columns of a `Tally`. */
export function tally(table: Table): Sql {
  const measures = isAggregate(table) ? Object.entries(table.shape.measures) : [];
  const [counter = 'toInt64(1)'] =
    measures.find(([, { from }]) => from === 'toInt64(1)') ?? measures[0] ?? [];
  const hash = isRaw(table)
    ? sql`batch`
    : isAggregate(table)
      ? keyHash(table)
      : sql`reinterpretAsUInt64(${rowHash(table)})`;
  return sql`toString(sum(${trusted(counter)})) AS tallyCount, toString(sum(toInt128(${hash}) * ${trusted(counter)})) AS tallyDigest`;
}
