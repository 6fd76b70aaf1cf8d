import type { Node } from '../clickhouse/engine.ts';
import { sql } from '../clickhouse/sql.ts';
import { sum, sumBy } from '../lists/lists.ts';
import { add, days, fromMillis, type Instant, startOfMonth, type Window } from '../time/time.ts';
import { lifetimeOf, oldestKept, type Retention } from './retention.ts';
import type { TimedTable } from './tables.ts';

/** A day or month of one table, on all the nodes that have some of it. */
export interface Partition {
  table: TimedTable;
  /** The engine's name for it: digits alone. */
  id: string;
  window: Window;
  /** Each counted once, however many replicas hold it. */
  rows: number;
  bytesByNode: Map<string, number>;
}

export const bytesOf = (partitions: Partition[]): number =>
  sumBy(partitions, ({ bytesByNode }) => sum(bytesByNode.values()));

/** Oldest first, from the engine's account of its parts. */
export async function readPartitions(nodes: readonly Node[], tables: TimedTable[]): Promise<Partition[]> {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const found = new Map<string, Omit<Partition, 'rows'> & { rowsByShard: Map<number, number> }>();
  for (const { engine, name, shard } of nodes) {
    const rows = await engine.query<{
      table: string;
      id: string;
      day: string;
      count: number;
      bytes: number;
    }>(sql`
      SELECT table, partition_id AS id, any(partition) AS day, toFloat64(sum(rows)) AS count,
        toFloat64(sum(bytes_on_disk)) AS bytes
      FROM system.parts WHERE database = currentDatabase() AND active AND rows > 0 GROUP BY table, id`);
    for (const { table: local, id, day, count, bytes } of rows) {
      const table = byName.get(local);
      // A table that was partitioned otherwise by hand is left alone.
      if (!table || !/^\d{8}$/.test(id) || !/^\d{4}-\d\d-\d\d$/.test(day)) continue;
      const from = fromMillis(Date.parse(day));
      const to = table.partition === 'day' ? add(from, days(1)) : startOfMonth(add(from, days(31)));
      const key = `${local} ${id}`;
      const entry = found.get(key) ?? {
        table,
        id,
        window: { from, to },
        bytesByNode: new Map(),
        rowsByShard: new Map(),
      };
      entry.bytesByNode.set(name, bytes);
      entry.rowsByShard.set(shard, Math.max(count, entry.rowsByShard.get(shard) ?? 0));
      found.set(key, entry);
    }
  }
  return [...found.values()]
    .map(({ rowsByShard, ...partition }) => ({ ...partition, rows: sum(rowsByShard.values()) }))
    .sort((a, b) => Number(a.window.from - b.window.from));
}

/** The partitions that one retention keeps and another would not. */
export function lostBy(
  partitions: Partition[],
  { from, to }: { from: Retention; to: Retention },
  now: Instant,
): Partition[] {
  const outlives = ({ table, window }: Partition, retention: Retention): boolean =>
    window.to <= oldestKept(table, lifetimeOf(table, retention), now);
  return partitions.filter((partition) => outlives(partition, to) && !outlives(partition, from));
}
