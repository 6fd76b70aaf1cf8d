import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Engine } from '../clickhouse/engine.ts';
import { parameter, sql, trusted } from '../clickhouse/sql.ts';
import { UNGUARDED_FUNCTIONS } from './statement.ts';

const NAME = 'sql';

const storeIn = (dataDir: string): string => resolve(dataDir, 'clickhouse');
const snapshotIn = (dataDir: string): string => join(storeIn(dataDir), 'shadow', NAME);

/** For as long as it exists, a snapshot keeps the space of parts that the store has dropped. */
export const removeSnapshot = (dataDir: string): Promise<void> =>
  rm(snapshotIn(dataDir), { recursive: true, force: true });

/**
 * Makes a second embedded store that has only these tables, and returns its directory. FREEZE lays out hard links
 * to their parts as a store does, so no data is copied. There is one snapshot at a time.
 */
export async function takeSnapshot(engine: Engine, dataDir: string, tables: string[]): Promise<string> {
  const [store, snapshot] = [storeIn(dataDir), snapshotIn(dataDir)];
  async function copy(path: string): Promise<void> {
    await mkdir(dirname(join(snapshot, path)), { recursive: true });
    await copyFile(join(store, path), join(snapshot, path));
  }

  await removeSnapshot(dataDir);
  await copy('metadata/truespan.sql');
  const found = await engine.query<{ name: string; path: string }>(
    sql`SELECT name, metadata_path AS path FROM system.tables WHERE database = currentDatabase() AND name IN ${tables}`,
  );
  for (const { name, path } of found) {
    await engine.execute(
      sql`ALTER TABLE ${parameter('Identifier', name)} FREEZE WITH NAME ${trusted(`'${NAME}'`)}`,
    );
    await copy(path);
  }
  await disarm(engine, snapshot);
  return snapshot;
}

/** A stored function hides the built-in one of its name, so the second engine has none that grants do not cover. */
async function disarm(engine: Engine, snapshot: string): Promise<void> {
  const functions = await engine.query<{ name: string }>(
    sql`SELECT name FROM system.functions WHERE match(name, ${UNGUARDED_FUNCTIONS})`,
  );
  await mkdir(join(snapshot, 'user_defined'));
  for (const { name } of functions) {
    const definition = `CREATE FUNCTION ${name} AS x -> throwIf(1, 'The function ${name} cannot be used')`;
    await writeFile(join(snapshot, 'user_defined', `function_${name}.sql`), definition);
  }
}
