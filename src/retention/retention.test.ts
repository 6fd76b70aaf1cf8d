import { rm } from 'node:fs/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { MINUTE, service, span, traceId } from '../../test/support/spans.ts';
import { DAY } from '../../test/support/tenants.ts';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { nodesOf } from '../cluster/nodes.ts';
import { readPartitions } from '../schema/partitions.ts';
import { days, now } from '../time/time.ts';
import { spansTable } from '../traces/tables.ts';
import { fullestNodeBytes, keepWithinBudget, overBudget } from './budget.ts';
import { enforceRetention } from './enforce.ts';
import { retentionFeature } from './feature.ts';

const AGES = [25 * DAY, 20 * DAY, 12 * DAY, 8 * DAY, 5 * DAY, 3 * DAY, MINUTE];
let dataDir;
let truespan;

beforeAll(async () => {
  dataDir = await temporaryDirectory();
  truespan = await startInProcess({ dataDir, retention: '30d' });
  await truespan.send([
    service(
      'shop',
      AGES.map((ago, index) => span({ trace: index + 1, ago })),
    ),
  ]);
});

afterAll(async () => {
  await truespan.stop();
  await rm(dataDir, { recursive: true });
});

const put = (body, signal = 'traces') => truespan.call('PUT', `/api/retention/${signal}`, {}, body);
const plan = (retention) => truespan.get('/api/retention/traces/plan', { retention });
const rawSpans = async () => (await truespan.select('SELECT toUInt32(count()) AS n FROM spans'))[0].n;
const calls = async (query = {}) => {
  const { meta, series } = await truespan.get('/api/rollup/red', { from: 'now-28d', ...query });
  return { meta, calls: series[0].total.calls };
};
const retentions = async () =>
  Object.fromEntries((await truespan.get('/api/retention')).signals.map((it) => [it.signal, it.retention]));
async function partitions() {
  const { engine, timed } = await truespan.core.storage.schema();
  return readPartitions(nodesOf(engine), timed);
}

/** Runs `work` while `before` sees each statement and query first. */
async function intercepting(before, work) {
  const { engine } = truespan.core.storage;
  const { execute, query } = engine;
  const wrap = (run) => async (statement, more) => {
    await before(statement.render().text);
    return run(statement, more);
  };
  Object.assign(engine, { execute: wrap(execute), query: wrap(query) });
  return work().finally(() => Object.assign(engine, { execute, query }));
}

it('shows what a shorter retention would drop, and drops nothing without its confirmation', async () => {
  const shown = await plan('15d');
  expect(shown).toMatchObject({ from: '30d', to: '15d', records: 2 });
  expect(shown.drops[0]).toMatchObject({ table: 'spans', rows: 2 });
  expect(shown.drops.map(({ table }) => table).join()).not.toMatch(/narrow|wide/);
  expect(await put({ retention: '15d' })).toMatchObject({ status: 409, body: { plan: { records: 2 } } });
  expect((await put({ retention: '2d', confirm: shown.confirmation })).body.detail).toMatch(/has changed/);
  expect([await rawSpans(), (await retentions()).traces]).toEqual([7, '30d']);
});

it.each(['30', '0d', '1M', '9999d', ''])('refuses the retention %j', async (retention) => {
  expect(await put({ retention })).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining('such as 30d') },
  });
});

it('shortens one signal once confirmed, keeps its rollups, and declares what is gone', async () => {
  const before = await retentions();
  expect((await put({ retention: '15D', confirm: (await plan('15d')).confirmation })).status).toBe(200);
  expect([await rawSpans(), await retentions()]).toEqual([5, { ...before, traces: '15d' }]);
  expect(await calls()).toMatchObject({ calls: 7, meta: { partial: false } });
  expect(await calls({ q: 'duration:>1ms' })).toMatchObject({
    calls: 5,
    meta: { partial: true, warnings: expect.arrayContaining([expect.stringContaining('no longer kept')]) },
  });
  expect((await truespan.call('GET', `/api/traces/${traceId(1)}`)).status).toBe(404);
  expect(await truespan.send([service('shop', [span({ trace: 50, ago: 20 * DAY })])])).toMatchObject({
    rejected: 1,
  });
});

it('lengthens without asking, claims nothing that was dropped, and outlasts a restart with the old option', async () => {
  expect((await put({ retention: 'forever' })).body.drops).toEqual([]);
  await truespan.stop();
  truespan = await startInProcess({ dataDir, retention: '30d' });
  expect((await retentions()).traces).toBe('forever');
  expect((await calls({ q: 'duration:>1ms' })).meta.partial).toBe(true);
  expect((await truespan.post('/api/verify', { repair: true })).differences).toEqual([]);
  await put({ retention: '15d', confirm: (await plan('15d')).confirmation });
});

it('drops nothing if the enforcer cannot read the setting', async () => {
  const failing = (text) => {
    if (text.includes('table_lifetimes')) throw new Error('unreadable');
  };
  const enforce = () => enforceRetention(truespan.core.storage, now() + days(100));
  await expect(intercepting(failing, enforce)).rejects.toThrow('unreadable');
  expect(await rawSpans()).toBe(5);
});

it('drops expired partitions each hour with merges stopped, and nothing early by default', async () => {
  await truespan.execute('SYSTEM STOP MERGES');
  const jobs = retentionFeature.jobs(truespan.core);
  expect(jobs.map(({ name }) => name)).toEqual(['retention']);
  await jobs[0].run(now(), undefined);
  expect(await rawSpans()).toBe(5);
  // A leap of the clock is believed only a day later.
  await jobs[0].run(now() + days(4), undefined);
  expect(await rawSpans()).toBe(5);
  await jobs[0].run(now() + days(5), undefined);
  expect([await rawSpans(), (await calls()).calls]).toEqual([4, 7]);
  await truespan.execute('SYSTEM START MERGES');
});

it('meets any budget that can be met, with the oldest raw data first and rollups last', async () => {
  const all = await partitions();
  const today = all.filter(({ window }) => window.to > now() - days(1));
  const property = fc.property(fc.integer({ min: 1, max: fullestNodeBytes(all) + 100 }), (budget) => {
    const dropped = overBudget(all, budget, now());
    const kept = all.filter((partition) => !dropped.includes(partition));
    const isRaw = ({ table }) => table.lifetime === 'raw';
    if (budget >= fullestNodeBytes(today)) expect(fullestNodeBytes(kept)).toBeLessThanOrEqual(budget);
    if (budget >= fullestNodeBytes(all)) expect(dropped).toEqual([]);
    expect(dropped.every(({ window }) => window.to < now())).toBe(true);
    if (!dropped.every(isRaw)) expect(kept.filter(isRaw).every((it) => today.includes(it))).toBe(true);
    for (const gone of dropped)
      expect(
        kept.some(
          (it) =>
            it.table.lifetime === gone.table.lifetime &&
            it.table.partition === gone.table.partition &&
            it.window.to <= gone.window.to,
        ),
      ).toBe(false);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
  expect(overBudget(all, 1, now()).every(({ table }) => table.lifetime === 'raw')).toBe(true);
});

it('moves coverage before the budget drops anything, so that an interrupted drop erases no rollup', async () => {
  const { storage } = truespan.core;
  const { coverage } = await storage.schema();
  await truespan.execute('SYSTEM STOP MERGES');
  const budget = fullestNodeBytes(await partitions()) - 1;
  let drops = 0;
  const cutSecondDrop = (text) => {
    if (!text.includes('DROP PARTITION')) return;
    expect(coverage.completeFrom(spansTable, now())).toBeGreaterThan(now() - days(8));
    if (++drops === 2) throw new Error('cut');
  };
  await expect(intercepting(cutSecondDrop, () => keepWithinBudget(storage, budget, now()))).rejects.toThrow(
    'cut',
  );
  expect(await rawSpans()).toBe(3);
  expect((await truespan.post('/api/verify', { repair: true })).differences).toEqual([]);
  expect((await calls()).calls).toBe(7);
  expect(await calls({ from: 'now-9d', q: 'duration:>1ms' })).toMatchObject({
    calls: 3,
    meta: { partial: true },
  });

  const lasting = (await partitions()).filter(
    ({ table, window }) => table.lifetime !== 'raw' || window.to > now() - days(1),
  );
  const tight = fullestNodeBytes(lasting) - 1;
  const { dropped, bytes } = await keepWithinBudget(storage, tight, now());
  expect(bytes).toBeLessThanOrEqual(tight);
  // The enforcer has already emptied the past of the finest tier.
  const tiers = dropped.filter(({ table }) => table.lifetime !== 'raw').map(({ table }) => table.name);
  expect(tiers).toContain('spans_narrow_1m');
  expect(tiers.filter((name) => !name.endsWith('_1m'))).toEqual([]);
  expect([await rawSpans(), (await calls()).calls]).toEqual([1, 7]);
});
