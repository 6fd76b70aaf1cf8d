import { rm } from 'node:fs/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { openEmbedded } from '../clickhouse/embedded.ts';
import { sql, trusted } from '../clickhouse/sql.ts';
import { days, EPOCH, hours, now } from '../time/time.ts';
import { count32, count64, label, sumOf, text } from './columns.ts';
import { migrate } from './migrate.ts';
import { prepareSchema } from './start-up.ts';
import { aggregate, rawTable, shape } from './tables.ts';

let directory;
let engine;
let statements: string[];

beforeEach(async () => {
  directory = await temporaryDirectory();
  const opened = await openEmbedded(directory);
  statements = [];
  const execute = (statement) => statements.push(statement.render().text) && opened.execute(statement);
  engine = { ...opened, execute };
});

afterEach(async () => {
  await engine.close();
  await rm(directory, { recursive: true });
});

/** The tables of a made-up release. */
function release({
  columns = { size: count32 },
  total = 'toInt64(size)',
  lifetime = days(90),
  ...more
} = {}) {
  const raw = rawTable({
    name: 'events',
    signal: 'logs',
    comment: "It's (a test), TTL 1",
    shardBy: 'service',
    columns: { service: label, ...columns },
    identity: ['service'],
    fields: {},
    ...more,
  });
  const measures = { total: { column: sumOf('Int64'), from: total } };
  const totals = shape(raw, { dimensions: ['service'], measures });
  const tier = { comment: '', shape: totals, step: hours(1), partition: 'day', lifetime };
  return [raw, aggregate({ name: 'events_1h', ...tier })];
}

const ddl = () => statements.splice(0).filter((text) => !text.startsWith('INSERT'));
const pending = async (schema) => (await schema.plan()).steps.map(({ id }) => id);
const applyAll = (schema) => migrate(schema, { retention: schema.retention, takes: () => true });
const insert = () => engine.execute(sql`INSERT INTO events (time, size) SELECT now64(9), 7`);

it('sends only the difference for a new release, and leaves what rewrites or drops to the operator', async () => {
  await prepareSchema(engine, release({ columns: { size: count32, old: text } }));
  await insert();
  ddl();
  const next = release({
    columns: { size: count64, note: text },
    indexes: { sizes: 'size TYPE minmax GRANULARITY 1' },
  });
  const schema = await prepareSchema(engine, next);
  expect(ddl()).toEqual([
    'ALTER TABLE events ADD COLUMN IF NOT EXISTS `note` String CODEC(ZSTD(1)) AFTER size',
    'ALTER TABLE events ADD INDEX IF NOT EXISTS sizes size TYPE minmax GRANULARITY 1',
  ]);
  expect(await pending(schema)).toEqual(['change type events.size', 'drop column events.old']);
  expect(schema.notices).toHaveLength(2);
  await prepareSchema(engine, next);
  expect(statements).toEqual([]);
});

it('changes a view in place for a new release, which the older one then leaves alone', async () => {
  await prepareSchema(engine, release());
  await insert();
  ddl();
  const next = release({ total: 'toInt64(size * 2)' });
  const { coverage } = await prepareSchema(engine, next);
  expect(ddl()).toEqual([expect.stringMatching(/^ALTER TABLE events_1h_view MODIFY QUERY/)]);
  expect(coverage.completeFrom(next[1], now())).toBeGreaterThan(now());
  expect((await prepareSchema(engine, release())).notices[0]).toMatch(/by hand, or by another release/);
  expect(ddl()).toEqual([]);
});

it('leaves a shorter lifetime of a new release to the operator, and takes a longer one', async () => {
  await prepareSchema(engine, release());
  await engine.execute(sql`INSERT INTO events_1h (time, total) SELECT now() - toIntervalDay(60), 7`);
  const ttl = async () =>
    (await engine.query(sql`SHOW CREATE TABLE events_1h`))[0].statement.match(/TTL to.*/)[0];
  const before = await ttl();
  const next = release({ lifetime: days(10), columns: { size: count32, note: text } });
  // Neither the release's other steps nor a change of retention bring it along.
  const schema = await prepareSchema(engine, next, days(40));
  expect(schema.notices).toEqual([expect.stringMatching(/for 90d.*older than 10d.*migrate plan/)]);
  expect((await schema.plan()).steps).toMatchObject([{ id: 'set lifetime events_1h', effect: 'drops' }]);
  expect([await ttl(), schema.coverage.lifetime(next[1])]).toEqual([before, days(90)]);
  statements.length = 0;
  await prepareSchema(engine, next, days(40));
  expect(statements).toEqual([]);

  await applyAll(schema);
  expect([await pending(schema), schema.coverage.lifetime(next[1])]).toEqual([[], days(10)]);
  expect(await ttl()).not.toBe(before);
  await prepareSchema(engine, release());
  expect(await ttl()).toBe(before);
});

it('keeps a new view out of the insert path if it fails on real rows', async () => {
  const [raw, tier] = release({ total: 'toInt64(throwIf(size = 7))' });
  await prepareSchema(engine, [raw]);
  await insert();
  const schema = await prepareSchema(engine, [raw, tier]);
  expect(schema.notices[0]).toMatch(/events_1h_view failed its trial.*throwIf/s);
  expect(await pending(schema)).toEqual(['create view events_1h_view']);
  await insert();
  expect(schema.coverage.completeFrom(tier, now())).toBeGreaterThan(now() + days(1000));
});

it('offers to drop the tables of an earlier release, and no others', async () => {
  const [raw] = release();
  await prepareSchema(engine, release());
  await engine.execute(sql`CREATE TABLE mine (id String) ENGINE = Memory`);
  const schema = await prepareSchema(engine, [raw]);
  expect(await pending(schema)).toEqual(['drop view events_1h_view', 'drop table events_1h']);
  await applyAll(schema);
  expect(await pending(schema)).toEqual([]);
});

it('reports a table with another key, and sends nothing for it', async () => {
  await prepareSchema(engine, release());
  ddl();
  const schema = await prepareSchema(engine, release({ identity: [] }));
  await applyAll(schema);
  expect([await pending(schema), ddl()]).toEqual([['rebuild events.ORDER BY'], []]);
});

it('puts back a raw table that was dropped by hand, and claims none of its past', async () => {
  const tables = release();
  await prepareSchema(engine, tables, 'forever');
  await insert();
  await engine.execute(sql`DROP TABLE events`);
  const { coverage, notices } = await prepareSchema(engine, tables);
  expect(notices).toEqual([expect.stringMatching(/^events is missing.*put back/)]);
  expect(coverage.completeFrom(tables[0], now())).toBeGreaterThan(now() - hours(1));
  expect(coverage.completeFrom(tables[1], now())).toBe(EPOCH);
  await insert();
  expect(await engine.query(sql`SELECT toUInt32(sum(total)) AS n FROM events_1h`)).toEqual([{ n: 14 }]);
});

it('lets one of two starts make the schema', async () => {
  await Promise.all([prepareSchema(engine, release()), prepareSchema(engine, release())]);
  const sent = ddl();
  expect(sent).toEqual([...new Set(sent)]);
});

it('comes back to the declared table from any changes by hand', async () => {
  const tables = release({
    columns: { size: count32, note: text, more: text },
    aliases: { twice: 'size * 2' },
    indexes: { sizes: 'service TYPE set(3) GRANULARITY 1' },
  });
  const schema = await prepareSchema(engine, tables);
  // An index that is added again comes last, which changes nothing.
  const shown = async () =>
    (await engine.query(sql`SHOW CREATE TABLE events`))[0].statement.split(/,?\n/).sort();
  const declared = await shown();
  const changes = [
    'DROP COLUMN note',
    'MODIFY COLUMN more LowCardinality(String)',
    "MODIFY COLUMN size DEFAULT length('a, b)')",
    'MODIFY COLUMN time CODEC(DoubleDelta, ZSTD(3))',
    'MODIFY COLUMN twice UInt64 ALIAS size * 3',
    "ADD COLUMN `a\\`b` Map(String, Enum8('x(' = 1))",
    'DROP INDEX sizes, ADD INDEX sizes service TYPE minmax GRANULARITY 4',
    'ADD PROJECTION by_service (SELECT service, count() GROUP BY service)',
    'ADD CONSTRAINT sane CHECK size < 5',
    'MODIFY TTL toDate(time) + 999',
    'MODIFY SETTING ttl_only_drop_parts = 0',
  ];
  const property = fc.asyncProperty(fc.shuffledSubarray(changes, { minLength: 1 }), async (chosen) => {
    for (const change of chosen) await engine.execute(trusted(`ALTER TABLE events ${change}`));
    expect(await pending(schema)).toHaveLength(chosen.length);
    await applyAll(schema);
    expect(await shown()).toEqual(declared);
  });
  await fc.assert(property, { seed: 1, numRuns: 6, examples: [[changes]], endOnFailure: true });
});
