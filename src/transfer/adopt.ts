import { Problem } from '../api/problem.ts';
import { bySignal, type SignalName } from '../api/signals.ts';
import { sql, trusted, within } from '../clickhouse/sql.ts';
import { isTimed } from '../schema/ddl.ts';
import { FORMAT_VERSION } from '../schema/ledger.ts';
import { migrate } from '../schema/migrate.ts';
import { isShorter, parseRetention, type Retention } from '../schema/retention.ts';
import type { Schema } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import { changesOnlyRetention } from '../schema/survey.ts';
import type { TimedTable } from '../schema/tables.ts';
import { formatInstant } from '../time/text.ts';
import { add, days, fromSeconds, type Instant, now } from '../time/time.ts';
import type { Outline } from './answers.ts';
import { movedTables } from './chunks.ts';

/** Readies a store for the rows of another. `exactly` lets a signal that has no rows yet take a shorter retention too. */
export async function adopt(
  storage: Storage,
  outline: Outline,
  { exactly }: { exactly: boolean },
): Promise<void> {
  checkShape(storage, outline);
  const schema = await storage.schema();
  await storage.lock('migration', async () => {
    const floors = timedTables(schema, outline).map(([table, { keptFrom }]): [TimedTable, Instant] => [
      table,
      fromSeconds(keptFrom),
    ]);
    for (const [table, floor] of floors) await refuseToGiveUp(schema, table, floor);
    const before = schema.retention;
    const retention = bySignal((signal: SignalName): Retention => {
      const theirs = parseRetention(outline.retention[signal] ?? '') ?? before[signal];
      const unused = !schema.coverage.hadRowsBefore(signal, add(now(), days(365)));
      return (exactly && unused) || isShorter(before[signal], theirs) ? theirs : before[signal];
    });
    if (Object.entries(retention).some(([signal, kept]) => kept !== before[signal as SignalName])) {
      await migrate(schema, { retention, takes: changesOnlyRetention });
    }
    // Else a repair would take the lack of old raw rows for the truth, and erase the rollups that have outlived them.
    await schema.coverage.moveForward(floors);
  });
  await schema.othersHaveSeen();
}

export function timedTables({ tables }: Schema, outline: Outline): [TimedTable, Outline['tables'][number]][] {
  return outline.tables.flatMap((theirs) => {
    const table = tables.find(({ name }) => name === theirs.name);
    return table && isTimed(table) ? [[table, theirs]] : [];
  });
}

function checkShape(storage: Storage, { format, tables }: Outline): void {
  const declared = movedTables(storage);
  const other = tables.find(({ name, columns }) => {
    const stored = declared.find((table) => table.name === name)?.stored ?? {};
    return (
      JSON.stringify(Object.entries(stored).map(([column, { type }]) => [column, type])) !==
      JSON.stringify(Object.entries(columns))
    );
  });
  if (format === FORMAT_VERSION && other === undefined) return;
  throw new Problem(
    409,
    `The rows come from another version of Truespan: ${other ? `its table ${other.name} differs` : `their format is ${format}`}. Nothing was changed. Move them with that version, and then upgrade.`,
  );
}

async function refuseToGiveUp(
  { coverage, engine }: Schema,
  table: TimedTable,
  floor: Instant,
): Promise<void> {
  const window = { from: coverage.keptFrom(table, now()), to: floor };
  if (window.from >= window.to) return;
  const rows = await engine.query(
    sql`SELECT 1 FROM ${trusted(table.name)} WHERE ${within(sql`time`, window)} LIMIT 1`,
  );
  if (rows.length === 0) return;
  throw new Problem(
    409,
    `The target has rows of its own in ${table.name} from before ${formatInstant(floor)}, where the source no longer has any, so the two cannot be joined exactly. Nothing was changed. Use a new store.`,
  );
}
