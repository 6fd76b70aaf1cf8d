import { at, sql } from '../clickhouse/sql.ts';
import { nodesOf, onEach, systemRows } from '../cluster/nodes.ts';
import { sumBy } from '../lists/lists.ts';
import { isTimed } from '../schema/ddl.ts';
import { formatRetention } from '../schema/retention.ts';
import type { Storage } from '../schema/storage.ts';
import { formatInstant } from '../time/text.ts';
import { days, EPOCH, fromSeconds, type Instant, inSeconds, length, subtract } from '../time/time.ts';
import type { Disk, TableUse } from './answers.ts';

const DAY_SECONDS = 86_400;

/** A store's first minutes say little about its days. */
const SHORTEST_SAMPLE_DAYS = 1 / 24;

interface Parts {
  table: string;
  rows: number;
  bytes: number;
  oldest: number;
  recentBytes: number;
  recentFrom: number;
}

/** What each telemetry table takes and holds, and how long the disk will last. */
export async function diskUse(storage: Storage, now: Instant): Promise<Disk> {
  const { engine } = storage;
  const { coverage } = await storage.schema();
  const nodes = nodesOf(engine);
  const recent = sql`max_time >= ${at(subtract(now, days(7)))}`;
  const [parts, disks] = await Promise.all([
    engine.query<Parts>(sql`
      SELECT table, toFloat64(sum(part.rows)) AS rows, toFloat64(sum(bytes_on_disk)) AS bytes,
        toUInt32(min(min_time)) AS oldest,
        toFloat64(sumIf(bytes_on_disk, ${recent})) AS recentBytes, toUInt32(minIf(min_time, ${recent})) AS recentFrom
      FROM ${systemRows(engine, 'parts')} AS part WHERE active GROUP BY table`),
    onEach(nodes, (node) =>
      node.engine.query<Pick<Disk, 'freeBytes' | 'totalBytes'>>(sql`
        SELECT toFloat64(free_space) AS freeBytes, toFloat64(total_space) AS totalBytes
        FROM system.disks WHERE name = 'default'`),
    ),
  ]);
  const daysSince = (second: number): number =>
    inSeconds(length({ from: fromSeconds(second), to: now })) / DAY_SECONDS;
  const tables = storage.tables.filter(isTimed).map((table): TableUse => {
    const held = parts.find((row) => row.table === table.name);
    const lifetime = coverage.lifetime(table) ?? 'forever';
    const completeFrom = coverage.completeFrom(table, now);
    // A partition leaves only when its last row has expired.
    const partitionDays = table.partition === 'day' ? 1 : 31;
    return {
      name: table.name,
      signal: table.signal,
      rows: held?.rows ?? 0,
      bytes: held?.bytes ?? 0,
      bytesPerDay: held ? held.recentBytes / Math.max(daysSince(held.recentFrom), SHORTEST_SAMPLE_DAYS) : 0,
      lifetime: formatRetention(lifetime),
      growsForDays:
        lifetime === 'forever'
          ? null
          : Math.max(
              inSeconds(lifetime) / DAY_SECONDS + partitionDays - (held ? daysSince(held.oldest) : 0),
              0,
            ),
      oldestAt: held ? formatInstant(fromSeconds(held.oldest)) : null,
      completeFrom: completeFrom === EPOCH ? null : formatInstant(completeFrom),
    };
  });
  const tightest = disks.flat().reduce((least, disk) => (disk.freeBytes < least.freeBytes ? disk : least));
  return { ...tightest, daysLeft: daysUntilFull(tables, tightest.freeBytes * nodes.length), tables };
}

/** Each table grows at its rate until its lifetime is reached, and then stays as it is. */
export function daysUntilFull(
  tables: Pick<TableUse, 'bytesPerDay' | 'growsForDays'>[],
  freeBytes: number,
): number | null {
  const growing = tables
    .map(({ bytesPerDay, growsForDays }) => ({ bytesPerDay, until: growsForDays ?? Number.MAX_SAFE_INTEGER }))
    .filter(({ bytesPerDay }) => bytesPerDay > 0)
    .sort((a, b) => a.until - b.until);
  let left = freeBytes;
  for (const [index, { bytesPerDay, until }] of growing.entries()) {
    const rate = sumBy(growing.slice(index), (table) => table.bytesPerDay);
    if (left <= rate * until) return left / rate;
    left -= bytesPerDay * until;
  }
  return null;
}
