import { sql } from '../clickhouse/sql.ts';
import { systemRows } from '../cluster/nodes.ts';
import { sumBy } from '../lists/lists.ts';
import type { Storage } from '../schema/storage.ts';
import { formatInstant } from '../time/text.ts';
import { fromNanos } from '../time/time.ts';
import type { Status } from './answers.ts';

/** What ClickHouse holds, from its own account of its parts. If it cannot be reached, this says why. */
export async function storageStatus(storage: Storage): Promise<Pick<Status, 'storage' | 'newestSpanAt'>> {
  const { engine } = storage;
  try {
    await storage.schema();
    const [tables, merges, [newest]] = await Promise.all([
      engine.query<Status['storage']['tables'][number]>(sql`
        SELECT table AS name, toFloat64(sum(part.rows)) AS rows, toFloat64(sum(bytes_on_disk)) AS bytes,
          toUInt32(count()) AS parts
        FROM ${systemRows(engine, 'parts')} AS part WHERE active GROUP BY table ORDER BY table`),
      engine.query(sql`SELECT 1 FROM ${systemRows(engine, 'merges')}`),
      // Each part knows its last time, so this reads no rows.
      engine.query<{ nanos: string }>(sql`SELECT toUnixTimestamp64Nano(max(time)) AS nanos FROM spans`),
    ]);
    const bytes = sumBy(tables, (table) => table.bytes);
    return {
      storage: { engine: engine.kind, problem: null, bytes, activeMerges: merges.length, tables },
      newestSpanAt: newest && newest.nanos !== '0' ? formatInstant(fromNanos(newest.nanos)) : null,
    };
  } catch (error) {
    const problem = (error as Error).message;
    return {
      storage: { engine: engine.kind, problem, bytes: null, activeMerges: null, tables: [] },
      newestSpanAt: null,
    };
  }
}
