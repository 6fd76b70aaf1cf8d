import { sql, trusted } from '../clickhouse/sql.ts';
import { onEach, writersOf } from '../cluster/nodes.ts';
import type { Partition } from '../schema/partitions.ts';
import { isRaw } from '../schema/schema.ts';
import { type Storage, untilUnused } from '../schema/storage.ts';

/** Drops partitions, after moving each table's coverage past them. Raw rows go before the rows that they name. */
export async function dropPartitions(storage: Storage, partitions: Partition[]): Promise<void> {
  if (partitions.length === 0) return;
  const { coverage } = await storage.schema();
  const writers = await writersOf(storage.engine);
  await coverage.moveForward(partitions.map(({ table, window }) => [table, window.to]));
  await untilUnused(storage);
  const inOrder = partitions.toSorted((a, b) => Number(isRaw(b.table)) - Number(isRaw(a.table)));
  await onEach(writers, async ({ engine }) => {
    // By default a server refuses to drop a partition of more than 50 GB.
    for (const { table, id } of inOrder)
      await engine.execute(
        sql`ALTER TABLE ${trusted(table.name)} DROP PARTITION ID ${trusted(`'${id}'`)} SETTINGS max_partition_size_to_drop = 0`,
      );
  });
}
