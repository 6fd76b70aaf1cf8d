import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { BlockWriter } from '../schema/block-writer.ts';
import { count32, structureOf } from '../schema/columns.ts';
import { fromNanos } from '../time/time.ts';
import { ByteBuffer } from './byte-buffer.ts';
import { openEmbedded } from './embedded.ts';
import { EngineError } from './errors.ts';
import { connectToServer } from './server.ts';
import { at, sql, trusted, within } from './sql.ts';

async function embedded() {
  const directory = await temporaryDirectory();
  return { open: () => openEmbedded(directory), remove: () => rm(directory, { recursive: true }) };
}

async function server() {
  const node = await startClickHouseNode();
  return { open: async () => connectToServer(`${node.url}/odd%20name`), remove: node.stop };
}

const slow = sql`SELECT sleepEachRow(0.05) AS slow_one FROM numbers(1000) SETTINGS max_block_size = 1`;

function numbersLoad(id, values, statement) {
  const table = { name: 'loaded', columns: { n: count32 } };
  const writer = new BlockWriter(table);
  const blocks = values.map((value) => {
    const out = new ByteBuffer();
    writer.fields.n.push(value);
    writer.drainBlock(out);
    return out.contents();
  });
  return { id, structure: structureOf(table.columns), blocks, statement };
}

describe.each([
  ['embedded', embedded],
  ['server', server],
])('the %s engine', (kind, start) => {
  let place;
  let engine;
  const running = async (text) =>
    (
      await engine.query(
        sql`SELECT 1 FROM system.processes WHERE position(query, concat(${text}, '_one')) > 0`,
      )
    ).length;

  beforeAll(async () => {
    place = await start();
    engine = await place.open();
  });

  afterAll(async () => {
    await engine.close();
    await place.remove();
  });

  it('gives back any text as it was bound, alone and in a list', async () => {
    const awkward = fc.constantFrom(
      "'",
      '\\',
      '\\N',
      '\0',
      '\n',
      '\t',
      '\r',
      '{p0:String}',
      '--',
      ';',
      '/*',
      '\uFEFF',
      '\\x41',
    );
    const text = fc.array(fc.oneof(awkward, fc.string({ unit: 'grapheme' }))).map((parts) => parts.join(''));
    const property = fc.asyncProperty(text, fc.array(text), async (one, many) => {
      expect(await engine.query(sql`SELECT ${one} AS one, ${many} AS many`)).toEqual([{ one, many }]);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('binds a list of ten thousand names, and a long text', async () => {
    const names = Array.from({ length: 10_000 }, (_, index) => `a-service-with-a-long-name-${index}`);
    const text = '😀\\'.repeat(100_000);
    const rows = await engine.query(
      sql`SELECT ${names} AS names, ${text} AS text WHERE ${names[9999]} IN ${names}`,
    );
    expect(rows).toEqual([{ names, text }]);
  });

  it.each(['DateTime64(9)', 'DateTime'])(
    'finds each row of a window in a key of type %s, by its index',
    async (type) => {
      await engine.execute(
        trusted(`
      CREATE OR REPLACE TABLE timed ENGINE = MergeTree PARTITION BY toDate(time) ORDER BY time SETTINGS index_granularity = 1
      AS SELECT CAST(toDateTime64(1700000000.42, 9) + number, '${type}') AS time FROM numbers(100)`),
      );
      for (const second of [0n, 1n, 50n, 99n]) {
        const from = (1_700_000_000n + second) * 10n ** 9n;
        const query = sql`SELECT time FROM timed WHERE ${within(sql`time`, { from, to: from + 10n ** 9n })} SETTINGS max_rows_to_read = 4`;
        expect(await engine.query(query)).toHaveLength(1);
      }
    },
  );

  it('keeps all 64 bits of an integer, gives NaN as null, and reads times in UTC', async () => {
    const instant = at(fromNanos('1700000000123456789'));
    const rows = await engine.query(
      sql`SELECT ${2n ** 63n - 1n} AS big, nan AS none, toString(${instant}) AS time`,
    );
    expect(rows).toEqual([{ big: '9223372036854775807', none: null, time: '2023-11-14 22:13:20.123456789' }]);
  });

  it('reports a query that fails midway, and lets none of its output into a later answer', async () => {
    const failing = sql`SELECT number, throwIf(number = 300000) FROM numbers(400000)`;
    for (let round = 0; round < 3; round++) {
      await expect(engine.query(failing)).rejects.toMatchObject({ failure: 'refused' });
      expect(await engine.query(sql`SELECT 1 AS only`)).toEqual([{ only: 1 }]);
    }
  });

  it('refuses an answer past the limits instead of cutting it', async () => {
    await expect(engine.query(sql`SELECT 1 AS a FROM numbers(3000000)`)).rejects.toMatchObject({
      failure: 'exhausted',
    });
  });

  it('keeps the parameters of queries that run side by side apart', async () => {
    const values = Array.from({ length: 200 }, (_, index) => `value ${index}`);
    const answers = await Promise.all(values.map((value) => engine.query(sql`SELECT ${value} AS value`)));
    expect(answers.flat().map(({ value }) => value)).toEqual(values);
  });

  it('writes files and rows while slow reads run, and stops those when their callers go', async () => {
    const caller = new AbortController();
    const reads = Array.from({ length: 4 }, () =>
      engine.query(slow, caller.signal).catch((error) => error.type),
    );
    await expect.poll(() => running('slow'), { timeout: 20_000 }).toBe(4);
    const directory = await temporaryDirectory();
    await writeFile(join(directory, 'file'), 'synced', { flush: true });
    await rm(directory, { recursive: true });
    await engine.execute(sql`CREATE TABLE meanwhile ENGINE = Memory AS SELECT ${'bound'} AS value`);
    expect(await running('slow')).toBe(4);

    caller.abort();
    expect(await Promise.all(reads)).toEqual(Array(4).fill('QUERY_WAS_CANCELLED'));
    await expect.poll(() => running('slow')).toBe(0);
  });

  it('loads many Native blocks as one part, and the same rows again as another', async () => {
    await engine.execute(sql`
      CREATE TABLE loaded (n UInt32) ENGINE = MergeTree ORDER BY n
      SETTINGS non_replicated_deduplication_window = 100, max_bytes_to_merge_at_max_space_in_pool = 1`);
    const values = Array.from({ length: 500 }, (_, index) => index);
    const insert = (source) => sql`INSERT INTO loaded SELECT n FROM ${source}`;
    await engine.load(numbersLoad('first', values, insert));
    await engine.load(numbersLoad('second', values, insert));
    const parts = await engine.query(sql`SELECT toUInt32(sum(n)) AS total FROM loaded GROUP BY _part`);
    expect(parts).toEqual([{ total: 124_750 }, { total: 124_750 }]);
  });

  it.runIf(kind === 'server')('ends a load that its caller has lost sight of', async () => {
    await engine.execute(sql`CREATE TABLE abandoned (n UInt32) ENGINE = MergeTree ORDER BY n`);
    const insert = (source) =>
      sql`INSERT INTO abandoned SELECT n + sleepEachRow(0.5) AS stuck_one FROM ${source}`;
    const lost = engine.load(numbersLoad('lost', Array(100).fill(1), insert)).catch((error) => error.failure);
    await expect.poll(() => running('stuck'), { timeout: 20_000 }).toBe(1);
    await engine.settle('lost');
    expect(await running('stuck')).toBe(0);
    expect(await lost).toBe('unavailable');
  });

  it('opens again with a long cascade of views', async () => {
    await engine.execute(sql`CREATE TABLE step_0 (n UInt32) ENGINE = MergeTree ORDER BY n`);
    for (let step = 1; step <= 25; step++) {
      await engine.execute(trusted(`CREATE TABLE step_${step} (n UInt32) ENGINE = MergeTree ORDER BY n`));
      await engine.execute(
        trusted(
          `CREATE MATERIALIZED VIEW view_${step} TO step_${step} AS SELECT n + 1 AS n FROM step_${step - 1}`,
        ),
      );
    }
    await engine.close();
    engine = await place.open();
    await engine.execute(sql`INSERT INTO step_0 SELECT 0`);
    expect(await engine.query(sql`SELECT n FROM step_25`)).toEqual([{ n: 25 }]);
  });

  it.runIf(kind === 'embedded')(
    'deletes the parts that a merge has replaced within seconds, not minutes',
    async () => {
      await engine.execute(sql`INSERT INTO step_25 SELECT 1`);
      await engine.execute(sql`OPTIMIZE TABLE step_25 FINAL`);
      const replaced = async () =>
        (await engine.query(sql`SELECT 1 FROM system.parts WHERE table = 'step_25' AND NOT active`)).length;
      expect(await replaced()).toBeGreaterThan(0);
      await expect.poll(replaced, { timeout: 100_000, interval: 500 }).toBe(0);
    },
  );
});

it('takes a full disk for an outage, whichever file met it, but not text that speaks of one', () => {
  const failure = (type) => new EngineError('errno: 28, strerror: No space left on device', type).failure;
  expect(['CANNOT_OPEN_FILE', 'STD_EXCEPTION', 'SYNTAX_ERROR'].map(failure)).toEqual([
    'unavailable',
    'unavailable',
    'refused',
  ]);
});

it('tells a server that is away from one that refuses the credentials', async () => {
  const node = await startClickHouseNode();
  const stranger = connectToServer(node.url.replace('//', '//nobody:secret@'));
  await expect(stranger.query(sql`SELECT 1`)).rejects.toMatchObject({ failure: 'denied' });
  await node.stop();
  const error = await stranger.query(sql`SELECT 1`).catch((error) => error);
  expect(error).toMatchObject({
    failure: 'unavailable',
    message: expect.stringContaining('does not answer'),
  });
  expect(error.message).not.toContain('secret');
  await stranger.close();
});
