import { rm } from 'node:fs/promises';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { openEmbedded } from '../clickhouse/embedded.ts';
import { at, sql, trusted } from '../clickhouse/sql.ts';
import { beginReading } from '../rollup/reading.ts';
import { count64, label } from '../schema/columns.ts';
import { createStorage } from '../schema/storage.ts';
import { rawTable } from '../schema/tables.ts';
import { days, floorTo, fromSeconds, hours, now, subtract } from '../time/time.ts';
import { inAny, secondOf } from './buckets.ts';
import { derivation } from './derivation.ts';
import { marksTable, readMarks } from './marks.ts';
import { readDerived } from './read.ts';
import { Worker } from './worker.ts';

const raw = rawTable({
  name: 'votes',
  signal: 'traces',
  shardBy: 'name',
  comment: '',
  columns: { name: label },
  identity: ['name'],
  fields: {},
});
let computed = 0;
let afterCompute: (() => Promise<void>) | undefined;

/** Only each minute's last name is kept, so a late row makes a key disappear. */
const winners = derivation({
  name: 'winners',
  comment: '',
  raw,
  keys: { winner: label },
  trailing: {},
  measures: { votes: { column: count64, merge: 'sum' } },
  lasting: sql`true`,
  affected: async () => [],
  async compute(_, windows) {
    computed++;
    return sql`
      SELECT max(name) AS winner, toInt64(count()) AS votes, minute AS time
      FROM (SELECT name, toStartOfMinute(time) AS minute FROM votes WHERE ${inAny(windows)}) GROUP BY minute`;
  },
});

let [directory, storage, worker] = [undefined, undefined, undefined];
const startWorker = () => new Worker(storage, winners, pino({ level: 'silent' }));
const hourAgo = (count) => secondOf(floorTo(subtract(now(), hours(count)), hours(1)));
const insert = (name, second) =>
  storage.engine.execute(sql`INSERT INTO votes (name, time) SELECT ${name}, ${at(fromSeconds(second))}`);

async function vote(name, second) {
  await insert(name, second);
  await worker.arrived([Math.floor(second / 60)]);
}

async function hourFrom(second) {
  const reading = await beginReading({ storage, spool: undefined, signal: 'traces' }, now());
  const window = { from: fromSeconds(second), to: fromSeconds(second + 3600) };
  const { rows, meta } = await readDerived(reading, winners, {
    window,
    where: sql`true`,
    compute: winners.compute,
  });
  const found = await reading.query(
    sql`SELECT winner, toInt32(sum(votes)) AS total FROM ${rows} GROUP BY winner`,
  );
  return {
    votes: Object.fromEntries(found.map(({ winner, total }) => [winner, total])),
    tables: meta({}).tables,
    ...(meta({}).partial && { warnings: meta({}).warnings }),
  };
}

beforeAll(async () => {
  directory = await temporaryDirectory();
  const engine = await openEmbedded(directory);
  const execute = async (statement) => {
    await engine.execute(statement);
    if (!statement.render().text.includes('INTO winners_1m')) return;
    const hook = afterCompute;
    afterCompute = undefined;
    await hook?.();
  };
  storage = createStorage({ ...engine, execute }, [raw, marksTable, ...winners.tiers], days(2));
  await storage.schema();
  await insert('early', hourAgo(9));
  worker = startWorker();
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await worker.close();
  await storage.engine.close();
  await rm(directory, { recursive: true });
});

it('takes in the raw rows that are older than the derivation', async () => {
  await worker.flush();
  expect(await hourFrom(hourAgo(9))).toEqual({ votes: { early: 1 }, tables: ['winners_1h'] });
});

it('reads a dirty minute from raw rows, drops a key that is gone, and keeps one row for a key', async () => {
  const hour = hourAgo(3);
  await vote('a', hour);
  await vote('z', hour + 1800);
  await worker.flush();
  await vote('b', hour + 1);
  const votes = { b: 2, z: 1 };
  expect(await hourFrom(hour)).toEqual({ votes, tables: ['winners_10m', 'winners_1m', 'votes'] });
  await worker.flush();
  expect(await hourFrom(hour)).toEqual({ votes, tables: ['winners_1h'] });
  await storage.engine.execute(trusted('OPTIMIZE TABLE winners_1h FINAL'));
  expect(await storage.engine.query(sql`SELECT 1 FROM winners_1h WHERE winner = 'z'`)).toHaveLength(1);
});

it('keeps the mark of a batch that lands during a recompute, even through a restart', async () => {
  const hour = hourAgo(5);
  await vote('a', hour);
  afterCompute = () => vote('b', hour);
  await worker.flush();
  await worker.close();
  worker = startWorker();
  await worker.flush();
  expect(await hourFrom(hour)).toEqual({ votes: { b: 2 }, tables: ['winners_1h'] });
});

it('does not recompute a bucket whose raw rows are no longer complete', async () => {
  const before = computed;
  await vote('stray', hourAgo(24 * 5));
  await worker.flush();
  expect([computed - before, (await hourFrom(hourAgo(24 * 5))).votes]).toEqual([0, {}]);
});

it('waits until batches leave a bucket alone, computes it once, and then sets no timer', async () => {
  await worker.close();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  worker = startWorker();
  const [hour, before] = [hourAgo(7), computed];
  for (let batch = 0; batch < 6; batch++) {
    await vote('a', hour);
    await vi.advanceTimersByTimeAsync(10_000);
  }
  expect(computed).toBe(before);
  await vi.advanceTimersByTimeAsync(30_000);
  await vi.waitFor(() => expect(computed).toBe(before + 1), { timeout: 30_000 });
  await worker.flush();
  expect([computed - before, vi.getTimerCount()]).toEqual([1, 0]);
});

it('still does the work that fell due while the clock was far ahead', async () => {
  await worker.close();
  worker = startWorker();
  const hour = hourAgo(11);
  await vote('a', hour);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 800 * 86_400_000 });
  await worker.flush();
  vi.useRealTimers();
  await worker.flush();
  expect(await hourFrom(hour)).toEqual({ votes: { a: 1 }, tables: ['winners_1h'] });
});

it('still owes a coarser tier the minutes whose raw rows have gone', async () => {
  const minute = Math.floor(Date.now() / 60_000) * 60 - 86_400;
  const source = { ...winners, name: 'owed' };
  const { engine } = storage;
  await engine.execute(sql`
    INSERT INTO derived_marks (derivation, time, steps_done, version) VALUES ('owed', ${minute}, 2, 1), ('owed', ${minute + 60}, 1, 1)`);
  const store = { query: engine.query, completeFrom: (table) => (table === raw ? now() : fromSeconds(0)) };
  expect(await readMarks(store, source)).toEqual([{ minute, stage: 1, reason: '' }]);
});

it('declares for good a minute whose raw rows were dropped before it was computed, and no other', async () => {
  const [counted, lost] = [hourAgo(30), hourAgo(28)];
  await vote('a', counted);
  await worker.flush();
  await vote('b', lost + 600);
  const { coverage } = await storage.schema();
  await coverage.moveForward([raw, winners.tiers[0]].map((table) => [table, fromSeconds(hourAgo(20))]));
  const declared = { votes: {}, warnings: [expect.stringMatching(/:10:00.*:11:00.*dropped before/)] };
  expect(await hourFrom(lost)).toMatchObject(declared);
  await worker.flush();
  await worker.close();
  worker = startWorker();
  await worker.flush();
  expect(await hourFrom(lost)).toMatchObject(declared);
  expect(await hourFrom(counted)).toEqual({ votes: { a: 1 }, tables: ['winners_1h'] });
});
