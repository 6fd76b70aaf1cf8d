import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import {
  answersOf,
  calls,
  DAY,
  differencesIn,
  noProgress,
  startAgedStore,
} from '../../test/support/aged-store.ts';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { startInProcess } from '../../test/support/in-process.ts';
import { MINUTE } from '../../test/support/spans.ts';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { runningSource, runningTarget } from '../cli/transfer-client.ts';
import { openTarget } from '../cli/transfer-stores.ts';
import { connectToServer } from '../clickhouse/server.ts';
import { Coverage } from '../schema/coverage.ts';
import { fromSeconds } from '../time/time.ts';
import { movedTables } from './chunks.ts';
import { backUp, openBackup } from './directory.ts';
import { StoreSource } from './source.ts';
import { compare, transfer } from './transfer.ts';

vi.setConfig({ testTimeout: 600_000 });

let origin, node, directory;
const options = { replace: false, stages: noProgress };

beforeAll(async () => {
  [origin, node, directory] = await Promise.all([
    startAgedStore(),
    startClickHouseNode(),
    temporaryDirectory(),
  ]);
});
afterAll(() => Promise.all([origin.stop(), node.stop(), rm(directory, { recursive: true })]));

const onNode = async (text) =>
  expect(await (await fetch(node.url, { method: 'POST', body: text })).text()).toBe('');

/** A source that fails at the first chunk that `cut` picks. */
const cutAt = (source, cut) => ({
  ...Object.fromEntries(['outline', 'list', 'unsettled'].map((name) => [name, source[name].bind(source)])),
  read: (chunk) => (cut(chunk) ? Promise.reject(new Error('cut')) : source.read(chunk)),
});

async function expectToAnswerAlike(truespan) {
  await truespan.flush();
  expect(await answersOf(truespan)).toEqual(await answersOf(origin));
  expect(await differencesIn(truespan)).toEqual([]);
}

it('leaves out only the tables in which a store takes notes on itself', async () => {
  const { storage } = origin.core;
  const moved = movedTables(storage);
  expect(
    (await storage.schema()).tables
      .filter((table) => !moved.includes(table))
      .map(({ name }) => name)
      .sort(),
  ).toEqual([
    'coverage_gaps',
    'derived_marks',
    'oldest_rows',
    'schema_ledger',
    'table_coverage',
    'table_lifetimes',
    'transfer_doubts',
  ]);
});

it('copies exactly, though cut off between chunks and in the middle of inserts, while spans keep arriving', async () => {
  const to = `${node.url}/copied`;
  // Small chunks and many traces, so that days are divided by batch and by key.
  await origin.send(calls(5000, 50 * MINUTE));
  const source = new StoreSource(origin.core.storage, origin.core.flush, 2 ** 17);
  const { target, close } = await openTarget({ to });
  const run = (from = source) => transfer(from, target, noProgress);
  try {
    await expect(run(cutAt(source, ({ table }) => table === 'spans_wide_5m'))).rejects.toThrow('cut');
    // The last view of a cascade fails, after the tables before it may have taken their rows.
    for (const condition of ['time < now() - INTERVAL 15 DAY', 'time < now() - INTERVAL 1 DAY']) {
      await onNode(`ALTER TABLE copied.spans_narrow_1h ADD CONSTRAINT planted CHECK ${condition}`);
      await expect(run()).rejects.toThrow(/planted/);
      await onNode('ALTER TABLE copied.spans_narrow_1h DROP CONSTRAINT planted');
    }
    // As if the raw rows of that last try had gone in, and reached only some views.
    const [raw] = (await source.list((await source.outline()).days.at(-1))).filter(
      ({ table }) => table === 'spans',
    );
    await target.write(raw, await source.read(raw));
    await onNode(
      'ALTER TABLE copied.spans_wide_1m DELETE WHERE time > now() - INTERVAL 1 DAY SETTINGS mutations_sync = 1',
    );

    const first = await run();
    expect(Object.values(first.unsettled).flat()).toEqual([]);
    expect(first.chunks.some(({ slice }) => slice?.[1] > 1)).toBe(true);
    await origin.send(calls(10, 40 * MINUTE));
    const second = await run();
    expect(second.sent).toBeLessThan(first.chunks.length / 3);
    const comparisons = await compare(second, target, noProgress);
    expect(comparisons.filter(({ source, target }) => source !== target)).toEqual([]);
    const [{ raw: stored }] = await origin.select('SELECT toUInt32(count()) AS raw FROM spans');
    const counted = Object.fromEntries(comparisons.map(({ table, target }) => [table, target]));
    expect(counted).toMatchObject({
      spans: stored,
      spans_narrow_10s: stored + 40,
      spans_wide_5m: stored + 120,
      spans_narrow_1h: stored + 160,
      saved_views: 2,
    });

    await onNode("ALTER TABLE copied.saved_views DELETE WHERE name = 'kept' SETTINGS mutations_sync = 1");
    expect((await compare(second, target, noProgress)).filter(({ short }) => short)).toMatchObject([
      { table: 'saved_views' },
    ]);
    expect((await run()).sent).toBe(1);
  } finally {
    await close();
  }
  const copy = await startInProcess({ clickhouseUrl: to });
  try {
    await expectToAnswerAlike(copy);
    expect((await copy.core.storage.schema()).retention).toEqual(
      (await origin.core.storage.schema()).retention,
    );
  } finally {
    await copy.stop();
  }
});

it('backs up and restores running stores, each cut off once, and keeps what the target took in meanwhile', async () => {
  const backup = join(directory, 'backup');
  const source = runningSource(origin);
  await expect(
    backUp(
      cutAt(source, ({ table }) => table === 'logs'),
      backup,
      options,
    ),
  ).rejects.toThrow('cut');
  await expect(openBackup(backup)).rejects.toThrow(/no finished backup/);
  // These arrive after the listing. They are not in the backup, though derived rows that count them are.
  const late = calls(5, 35 * MINUTE);
  let sending;
  const { sent, chunks, unsettled } = await backUp(
    { ...source, read: async (chunk) => (await (sending ??= origin.send(late))) && source.read(chunk) },
    backup,
    options,
  );
  expect(sent).toBeLessThan(chunks.length);
  expect([unsettled.traces.length > 0, unsettled.metrics]).toEqual([true, []]);
  await expect(backUp(source, backup, options)).rejects.toThrow(/finished backup/);
  expect((await stat(join(backup, 'truespan-backup.json'))).mode & 0o077).toBe(0);

  const restored = await startInProcess({ clickhouseUrl: `${node.url}/restored` });
  try {
    await restored.send(late);
    const [saved, target] = [await openBackup(backup), runningTarget(restored)];
    await expect(
      transfer(
        cutAt(saved, ({ table }) => table === 'spans'),
        target,
        noProgress,
      ),
    ).rejects.toThrow('cut');
    const comparisons = await compare(await transfer(saved, target, noProgress), target, noProgress);
    expect(comparisons.filter(({ short }) => short)).toEqual([]);
    await expectToAnswerAlike(restored);
  } finally {
    await restored.stop();
  }
});

it('changes nothing when a store is given its own backup, even once the raw spans in it have expired', async () => {
  const backup = join(directory, 'backup');
  await origin.send(calls(10, 1.5 * DAY));
  const { chunks } = await backUp(runningSource(origin), backup, { ...options, replace: true });
  expect(await readdir(backup)).toHaveLength(chunks.length + 1);
  const { confirmation } = await origin.get('/api/retention/traces/plan', { retention: '1h' });
  await origin.call('PUT', '/api/retention/traces', {}, { retention: '1h', confirm: confirmation });

  const total = 'SELECT sum(spans) AS spans FROM spans_narrow_1h';
  const before = await origin.select(total);
  await transfer(await openBackup(backup), runningTarget(origin), noProgress);
  expect(await origin.select(total)).toEqual(before);
  expect(await differencesIn(origin)).toEqual([]);
});

it('refuses a backup that is damaged, incomplete or of another version, and a directory of other files', async () => {
  const backup = join(directory, 'backup');
  const saved = await openBackup(backup);
  const outline = await saved.outline();
  const altered = { ...outline, tables: [{ ...outline.tables[0], columns: { id: 'String' } }] };
  await expect(runningTarget(origin).begin(altered)).rejects.toThrow(
    /409.*another version.*Nothing was changed/,
  );

  const chunk = (await saved.list(undefined)).find(({ table }) => table === 'saved_views');
  const file = join(
    backup,
    (await readdir(backup)).find((name) => name.startsWith('saved_views.')),
  );
  const bytes = await readFile(file);
  await writeFile(file, bytes.subarray(0, -9));
  await expect(saved.read(chunk)).rejects.toThrow(/saved_views.* is damaged/);
  await expect(runningTarget(origin).write(chunk, bytes.subarray(0, -9))).rejects.toThrow(/400.*damaged/);
  await rm(file);
  await expect(openBackup(backup)).rejects.toThrow(/lacks 1 of its files/);
  await expect(backUp(saved, directory, options)).rejects.toThrow(/holds other files/);
});

it('moves a row of every table of state', async () => {
  const state = movedTables(origin.core.storage).filter((table) => !('partition' in table));
  for (const { name } of state) await origin.execute(`INSERT INTO ${name} (deleted, version) SELECT 1, 1`);
  const source = runningSource(origin);
  const onlyState = { ...source, list: async (day) => (day === undefined ? source.list(day) : []) };
  const { target, close } = await openTarget({ to: `${node.url}/copied` });
  const moveAndCompare = async () =>
    compare(await transfer(onlyState, target, noProgress), target, noProgress);
  const arrived = (await moveAndCompare().finally(close)).filter(
    (table) => table.source > 0 && table.source === table.target,
  );
  expect(arrived.map(({ table }) => table)).toEqual(state.map(({ name }) => name));
});

it('will not give up rows that only the target has', async () => {
  const outline = await runningSource(origin).outline();
  const tables = outline.tables.map((table) =>
    table.name === 'spans_narrow_1h' ? { ...table, keptFrom: outline.days.at(-1) } : table,
  );
  await expect(runningTarget(origin).begin({ ...outline, tables })).rejects.toThrow(
    /409.*rows of its own in spans_narrow_1h/,
  );
});

it('passes on that a rollup awaits a backfill', async () => {
  const { coverage, aggregates } = await origin.core.storage.schema();
  const table = aggregates.find(({ name }) => name === 'versions_1h');
  const gap = { from: fromSeconds(1_700_000_000), to: fromSeconds(1_700_086_400) };
  await coverage.openGaps([[table, gap.from]]);
  await coverage.narrowGaps([table], gap.to);
  const { target, close } = await openTarget({ to: `${node.url}/copied` });
  await transfer({ ...runningSource(origin), list: async () => [] }, target, noProgress).finally(close);
  const engine = connectToServer(`${node.url}/copied`);
  const copied = new Coverage(engine);
  await copied.reread().finally(engine.close);
  expect(copied.gap(table)).toEqual(gap);
});
