import { join, sql, trusted } from '../clickhouse/sql.ts';
import { partitionOf } from '../schema/ddl.ts';
import type { Storage } from '../schema/storage.ts';
import type { Aggregate, TimedTable } from '../schema/tables.ts';
import { fromSeconds, hours, split, type Window, widen } from '../time/time.ts';

/** Each hour that some of these windows touch, once, oldest first. */
export function hoursOf(windows: Window[]): Window[] {
  const touched = windows.flatMap((window) => [...split(widen(window, hours(1)), hours(1))]);
  return [...new Map(touched.map((hour) => [hour.from, hour])).values()].sort((a, b) =>
    Number(a.from - b.from),
  );
}

/** The hours in which any of these aggregates or their raw tables may have rows, oldest first. */
export async function hoursWithRows(storage: Storage, aggregates: readonly Aggregate[]): Promise<Window[]> {
  await storage.schema();
  const tables = new Set<TimedTable>(aggregates.flatMap((table) => [table, table.shape.raw]));
  // A partition knows its first and last time, so a daily one is not read. A monthly one is small, and may be sparse.
  const extents = [...tables].map(
    (table) => sql`
      SELECT toUInt32(toDateTime(min(time))) AS first, toUInt32(toDateTime(max(time))) AS last
      FROM ${trusted(table.name)} GROUP BY ${trusted(table.partition === 'day' ? partitionOf(table) : 'time')}`,
  );
  const rows = await storage.engine.query<{ first: number; last: number }>(join(extents, ' UNION ALL '));
  return hoursOf(rows.map(({ first, last }) => ({ from: fromSeconds(first), to: fromSeconds(last + 1) })));
}
