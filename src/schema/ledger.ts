import { hash } from 'node:crypto';
import type { Engine } from '../clickhouse/engine.ts';
import { join, type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { count32, name, second, text } from './columns.ts';
import { type StateTable, stateTable } from './tables.ts';

/** Raised whenever an older program could misread or damage what this one stores. */
export const FORMAT_VERSION = 1;

export const ledgerTable = stateTable({
  name: 'schema_ledger',
  comment: 'Each step that has shaped this store, and the format version of the program that took it.',
  columns: {
    step: name,
    checksum: name,
    object: text,
    state: text,
    reason: text,
    statement: text,
    undo: text,
    format_version: count32,
    applied_at: second,
  },
  identity: ['step', 'checksum'],
});

export interface Entry {
  step: string;
  checksum: string;
  /** The table or view, if it is about one. */
  object: string;
  /** A `noted` entry is no step, but a fact to remember: a declaration that the store has matched, or an option. */
  state: 'begun' | 'done' | 'undone' | 'noted';
  reason: string;
  statement: string;
  undo: string;
}

export interface StoredEntry extends Entry {
  appliedAt: number;
  version: number;
}

export const checksumOf = (content: string): string => hash('sha256', content).slice(0, 16);

export function note(step: string, checksum: string, object = ''): Entry {
  return { step, checksum, object, state: 'noted', reason: '', statement: '', undo: '' };
}

/** Records work that is no statement and has no undo, such as a backfill. */
export function recordWork(engine: Engine, step: string, state: Entry['state'], reason = ''): Promise<void> {
  return record(engine, [{ ...note(step, checksumOf(step + reason)), state, reason }]);
}

/** Writes a whole row of a state table, above any version that is there, whatever the clock has done. */
export function replaceRow(engine: Engine, table: StateTable, row: Sql): Promise<void> {
  const target = trusted(table.name);
  const columns = trusted(Object.keys(table.stored).join(', '));
  return engine.execute(
    sql`INSERT INTO ${target} (${columns}) SELECT ${row}, (SELECT max(version) + 1 FROM ${target})`,
  );
}

/** The same for any number of rows of text, in one insert. `more` gives the remaining columns of each. */
export async function replaceRows(
  engine: Engine,
  table: StateTable,
  rows: string[][],
  more?: Sql,
): Promise<void> {
  if (rows[0] === undefined) return;
  const columns = rows[0].map((_, index) => sql`${rows.map((row) => row[index] as string)}`);
  const values = sql`untuple(arrayJoin(arrayZip(${join(columns)})))`;
  await replaceRow(engine, table, more ? sql`${values}, ${more}` : values);
}

export function record(engine: Engine, entries: Entry[]): Promise<void> {
  const rows = entries.map((it) => [
    it.step,
    it.checksum,
    it.object,
    it.state,
    it.reason,
    it.statement,
    it.undo,
  ]);
  return replaceRows(engine, ledgerTable, rows, sql`${FORMAT_VERSION}, now()`);
}

/**
 * Newest first, from the local tables of these nodes, since others may not have the ledger yet. The format is looked
 * at first and alone: a newer ledger may have other columns.
 */
export async function readLedger(engines: Engine[]): Promise<StoredEntry[]> {
  const entries: StoredEntry[] = [];
  for (const engine of engines) {
    const [newest] = await engine.query<{ format: number }>(
      sql`SELECT max(format_version) AS format FROM schema_ledger`,
    );
    if (newest && newest.format > FORMAT_VERSION) {
      throw new Error(
        `This store has format version ${newest.format}, and this Truespan knows only up to ${FORMAT_VERSION}. Nothing was changed. Upgrade Truespan.`,
      );
    }
    const rows = await engine.query<StoredEntry>(sql`
      SELECT step, checksum, object, state, reason, statement, undo, toUnixTimestamp(applied_at) AS appliedAt,
        toFloat64(ledger.version) AS version
      FROM schema_ledger AS ledger FINAL`);
    entries.push(...rows);
  }
  entries.sort((a, b) => a.version - b.version);
  const latest = new Map(entries.map((entry) => [`${entry.step} ${entry.checksum}`, entry]));
  return [...latest.values()].sort((a, b) => b.version - a.version);
}
