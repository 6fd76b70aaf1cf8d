import { afterAll, beforeAll, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { setRetention } from '../../test/support/retention.ts';
import { MINUTE, service, span } from '../../test/support/spans.ts';
import { applyPlan, DAY } from '../../test/support/tenants.ts';
import { days, now } from '../time/time.ts';
import { schemaWatch } from './watch.ts';

let truespan;
const ages: number[] = [];

beforeAll(async () => {
  truespan = await startInProcess({ retention: '60d' });
  await send(40 * DAY, 20 * DAY, 10 * DAY, 130 * MINUTE, 5 * MINUTE);
  await setRetention(truespan.core.storage, 'traces', days(30));
});
afterAll(() => truespan.stop());

const send = (...agos: number[]) =>
  truespan.send([
    service(
      'shop',
      agos.map((ago) => span({ trace: ages.push(ago), ago })),
    ),
  ]);
const status = () => truespan.get('/api/migrations');
const due = async () => {
  const { steps, backfills } = await status();
  return [...steps.map(({ id }) => id), ...backfills.map(({ table }) => `backfill ${table}`)];
};
const undo = (step) => truespan.call('POST', '/api/migrations/undo', {}, { step });

async function expectExact(within: number, groupBy?: string) {
  const { meta, series } = await truespan.get('/api/rollup/red', { from: `now-${within}d`, groupBy });
  expect(series[0].total.calls).toBe(ages.filter((ago) => ago < within * DAY).length);
  return meta;
}

async function watch(): Promise<string[]> {
  const said = [];
  await schemaWatch({ ...truespan.core, log: { warn: (text) => said.push(text) } }).run(now(), undefined);
  return said;
}

it('reports each change by hand, and undoes them all by the plan that was shown', async () => {
  expect(await due()).toEqual([]);
  const { checksum } = await status();
  for (const change of [
    "spans ADD COLUMN `odd, name` String DEFAULT 'x TTL y'",
    'spans DROP INDEX batch_range',
    'spans MODIFY COLUMN flags UInt64',
    'spans MODIFY COLUMN trace_state CODEC(LZ4)',
    'spans MODIFY SETTING fsync_after_insert = 0, max_parts_in_total = 99999',
    'saved_views ADD CONSTRAINT short CHECK length(name) < 5',
    'versions_1h REMOVE TTL',
  ])
    await truespan.execute(`ALTER TABLE ${change}`);
  await truespan.execute('CREATE TABLE notes (text String) ENGINE = Memory');

  const { steps } = await status();
  expect(steps.every(({ byHand }) => byHand)).toBe(true);
  expect(Object.fromEntries(steps.map(({ id, effect }) => [id, effect]))).toEqual({
    'drop constraint saved_views.short': 'drops',
    'change column spans.trace_state': 'redefines',
    'change type spans.flags': 'rewrites',
    'add index spans.batch_range': 'redefines',
    'change setting spans.fsync_after_insert': 'redefines',
    'set lifetime versions_1h': 'adds',
    'drop column spans.odd, name': 'drops',
  });
  expect(await watch()).toContainEqual(
    expect.stringMatching(/^spans has the undeclared column odd, name.*by hand/),
  );
  expect((await truespan.call('POST', '/api/migrations/apply', {}, { checksum })).status).toBe(409);

  expect((await applyPlan(truespan)).error).toBe(null);
  expect(await due()).toEqual([]);
  expect(
    (await status()).history
      .slice(0, 7)
      .map(({ step, state }) => `${state} ${step}`)
      .sort(),
  ).toEqual(steps.map(({ id }) => `done ${id}`).sort());
  expect(await truespan.select('SELECT * FROM notes')).toEqual([]);
  await expectExact(50);
});

it('undoes a step that has an undo, once, and no other', async () => {
  expect((await undo('add index spans.batch_range')).body.steps).toMatchObject([
    { id: 'add index spans.batch_range' },
  ]);
  for (const [step, code, reason] of [
    ['add index spans.batch_range', 409, /is undone/],
    ['drop column spans.odd, name', 409, /Nothing undoes/],
    ['create table spans', 409, /This release needs/],
    ['fly', 404, /no step "fly"/],
  ])
    expect(await undo(step)).toMatchObject({ status: code, body: { detail: expect.stringMatching(reason) } });
  await applyPlan(truespan);
  expect(await due()).toEqual([]);
});

it('goes on ingesting past a broken view, answers from other tables, and backfills exactly however often it is cut', async () => {
  await truespan.execute('ALTER TABLE spans_narrow_1m ADD CONSTRAINT broken CHECK calls < 0');
  await send(20 * DAY, 10 * DAY, MINUTE);
  await send(2 * MINUTE);
  expect((await truespan.get('/api/status')).spool.refusedBatches).toEqual([]);
  expect((await expectExact(25)).tables).toEqual(['spans_narrow_10s', 'spans']);
  expect(await due()).toEqual([
    'drop constraint spans_narrow_1m.broken',
    'create view spans_narrow_1m_view',
    ...['1m', '5m', '1h'].map((tier) => `backfill spans_narrow_${tier}`),
  ]);

  const { engine } = truespan.core.storage;
  const { execute } = engine;
  for (let allowed = 1; (await due()).length > 0; allowed += 3) {
    let left = allowed;
    engine.execute = (...given) => (left-- > 0 ? execute(...given) : Promise.reject(new Error('cut')));
    await applyPlan(truespan);
    engine.execute = execute;
    await expectExact(25);
  }
  expect(await expectExact(50)).toMatchObject({ tier: '1h', partial: false });
  expect((await truespan.post('/api/verify')).differences).toEqual([]);
});

it("detaches somebody else's view that fails inserts, and attaches it again on request", async () => {
  await truespan.execute(
    'CREATE MATERIALIZED VIEW `my view` ENGINE = Memory AS SELECT throwIf(weight > 0) AS failed FROM spans',
  );
  await send(3 * MINUTE);
  await expectExact(50);
  expect((await status()).history[0]).toMatchObject({
    step: 'set aside my view',
    reason: expect.stringContaining('throwIf'),
  });
  expect((await undo('set aside my view')).status).toBe(200);
  await truespan.execute('DROP VIEW `my view`');
});

it('changes an altered view in place, and mends what it counted wrong', async () => {
  const [{ query }] = await truespan.select(
    "SELECT as_select AS query FROM system.tables WHERE name = 'spans_wide_1m_view'",
  );
  await truespan.execute(
    `ALTER TABLE spans_wide_1m_view MODIFY QUERY ${query.replace('sum(weight)', 'sum(weight * 2)')}`,
  );
  await send(4 * MINUTE);
  expect((await status()).steps).toMatchObject([
    {
      id: 'change view spans_wide_1m_view',
      byHand: true,
      statement: expect.stringContaining('MODIFY QUERY'),
    },
  ]);
  await applyPlan(truespan);
  expect(await expectExact(50, 'endpoint')).toMatchObject({ tier: '1h', partial: false });
});

it('stops trusting an aggregate whose view was dropped by hand', async () => {
  await truespan.execute('DROP VIEW spans_wide_1h_view');
  await send(200 * MINUTE);
  expect(await watch()).toEqual([expect.stringContaining('spans_wide_1h_view is missing')]);
  expect((await expectExact(50, 'endpoint')).tier).toBe('5m');
  await applyPlan(truespan);
  expect((await expectExact(50, 'endpoint')).tier).toBe('1h');
});

it('fills a dropped tier from a finer one, where raw rows have expired', async () => {
  await truespan.execute('DROP TABLE spans_narrow_1h');
  await applyPlan(truespan);
  expect(await expectExact(50)).toMatchObject({ tier: '1h', partial: false });
});

it('leaves a gap open that was opened again during its backfill', async () => {
  await truespan.execute('DROP TABLE spans_narrow_1h');
  const { engine } = truespan.core.storage;
  const { execute } = engine;
  const { coverage, aggregates } = await truespan.core.storage.schema();
  const table = aggregates.find(({ name }) => name === 'spans_narrow_1h');
  engine.execute = async (statement, id) => {
    await execute(statement, id);
    if (!statement.render().text.startsWith('INSERT INTO spans_narrow_1h')) return;
    engine.execute = execute;
    await coverage.openGaps([[table, now()]]);
  };
  await applyPlan(truespan);
  expect((await status()).backfills).toMatchObject([{ table: 'spans_narrow_1h', before: null }]);
  await applyPlan(truespan);
  expect(await expectExact(50)).toMatchObject({ tier: '1h', partial: false });
});

it('fills a dropped tier as far back as sources reach, without erasing the history of coarser ones', async () => {
  await truespan.execute('DROP TABLE spans_wide_5m');
  await send(6 * MINUTE);
  await expectExact(25, 'endpoint');
  await applyPlan(truespan);
  expect(await due()).toEqual([]);
  await truespan.post('/api/verify', { repair: true });
  expect(await expectExact(50, 'endpoint')).toMatchObject({ partial: false });
  const { meta } = await truespan.get('/api/rollup/red', {
    from: 'now-50d',
    step: 5700,
    groupBy: 'endpoint',
  });
  expect(meta.warnings).toContainEqual(expect.stringContaining('no longer kept'));
});

it('stops trusting the days that a TTL set by hand has dropped, so that a repair spares their rollups', async () => {
  await truespan.execute('ALTER TABLE spans MODIFY TTL toDate(time) + 15');
  await truespan.execute('OPTIMIZE TABLE spans FINAL');
  expect(await watch()).toEqual([expect.stringContaining('spans has the TTL toDate(time) + 15')]);
  const { meta } = await truespan.get('/api/rollup/red', { from: 'now-25d', q: 'duration:>1ms' });
  expect(meta.partial).toBe(true);
  await applyPlan(truespan);
  expect((await truespan.post('/api/verify', { repair: true })).differences).toEqual([]);
  await expectExact(50);
});
