import { type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { onEach, syncedWritersOf } from '../cluster/nodes.ts';
import type { Storage } from '../schema/storage.ts';
import type { StateTable } from '../schema/tables.ts';

/**
 * Takes rows of a state table off the disk, where a tombstone would keep them. It rewrites the table, so it is for
 * occasional work in bulk.
 *
 * `where` must hold for every version of a record or for none, or an older one would come back. Each node judges it
 * alone, so it reads no other table.
 */
export function purge(storage: Storage, table: StateTable, where: Sql): Promise<void> {
  const { engine } = storage;
  const name = trusted(table.name);
  return storage.lock(table.name, async () => {
    if ((await engine.query(sql`SELECT 1 FROM ${name} WHERE ${where} LIMIT 1`)).length === 0) return;
    const writers = await syncedWritersOf(engine, [table]);
    await onEach(writers, (node) => node.engine.execute(sql`ALTER TABLE ${name} DELETE WHERE ${where}`));
  });
}
