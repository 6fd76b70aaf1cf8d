import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { EngineError } from '../../src/clickhouse/errors.ts';
import { at, sql, trusted } from '../../src/clickhouse/sql.ts';
import { verify } from '../../src/rollup/verify.ts';
import { label, sumOf } from '../../src/schema/columns.ts';
import { createStorage } from '../../src/schema/storage.ts';
import { aggregate, rawTable, shape } from '../../src/schema/tables.ts';
import { Batch } from '../../src/spool/batch.ts';
import { insertRows } from '../../src/spool/insert-rows.ts';
import { days, EPOCH, hours, now, subtract } from '../../src/time/time.ts';
import { openTarget } from './target.ts';

const rawOf = (name) =>
  rawTable({
    name,
    signal: 'logs',
    comment: '',
    shardBy: 'name',
    columns: { name: label },
    identity: ['name'],
    fields: {},
  });
const [events, others] = [rawOf('events'), rawOf('others')];
const totals = aggregate({
  name: 'events_1h',
  comment: '',
  shape: shape(events, {
    dimensions: ['name'],
    measures: { total: { column: sumOf('Int64'), from: 'toInt64(1)' } },
  }),
  step: hours(1),
  partition: 'day',
  lifetime: days(90),
});
const tables = [events, others, totals];
const sent = subtract(now(), hours(3));

let target, storage, engine, nodes;

beforeAll(async () => {
  target = await openTarget();
  ({ engine } = await target.newStore());
  nodes = engine.cluster.nodes;
  storage = createStorage(engine, tables, 'forever');
  await storage.schema();
});
afterAll(() => target?.stop());

const needsFanout = ({ skip }) => skip(engine.cluster.replication !== 'fanout');
const countOn = async (on, what) => (await on.query(trusted(`SELECT toUInt32(${what}`)))[0].n;
const rawRows = (on) => countOn(on, 'count()) AS n FROM events');
const counted = (on) => countOn(on, 'sum(total)) AS n FROM events_1h');

it('gives a batch to no replica before the one that is read has it', async (context) => {
  needsFanout(context);
  const blocks = await engine.queryNative(sql`
    SELECT CAST(${at(sent)}, ${events.columns.time.type}) AS time, CAST(toString(number), ${label.type}) AS name FROM numbers(40)`);
  const header = {
    blocks: [['events', blocks.length]],
    digests: [],
    ranges: [],
    rawRows: 40,
    atMs: 0,
    minutes: [],
  };
  const load = { batch: new Batch('unused'), frames: [{ header, blocks }], span: { from: EPOCH, to: now() } };
  const insert = () => insertRows({ storage, sides: [], raw: events }, nodes, load);

  vi.spyOn(nodes[0].engine, 'load').mockRejectedValueOnce(new EngineError('It has died.', undefined));
  await expect(insert()).rejects.toThrow('died');
  expect([await rawRows(nodes[0].engine), await rawRows(nodes[1].engine)]).toEqual([0, 0]);
  await insert();
  expect([await rawRows(engine), await counted(engine)]).toEqual([40, 40]);
  expect(await rawRows(nodes[1].engine)).toBe(await rawRows(nodes[0].engine));
});

it('lets no repair take the raw rows that a replica has lost out of its rollups', async (context) => {
  needsFanout(context);
  await nodes[0].engine.execute(sql`TRUNCATE TABLE events`);
  const { differences } = await verify(storage, [totals], { repair: true });
  expect(differences).toMatchObject(
    ['events', 'events_1h'].map((table) => ({ table, node: nodes[0].name, repaired: false })),
  );
  expect(await counted(engine)).toBe(40);
});

it('trusts no past of a raw table that a shard or a replica has lost, and erases no rollup for it', async (context) => {
  needsFanout(context);
  for (const node of nodes.filter(({ shard }) => shard === 0))
    await node.engine.execute(sql`DROP TABLE events SYNC`);
  await nodes[0].engine.execute(sql`DROP TABLE others SYNC`);
  const restarted = createStorage(engine, tables);
  const { coverage } = await restarted.schema();
  expect(tables.map((table) => coverage.completeFrom(table, now()) > sent)).toEqual([true, true, false]);
  expect((await verify(restarted, [totals], { repair: true })).differences).toEqual([]);
  expect(await counted(engine)).toBe(40);
});
