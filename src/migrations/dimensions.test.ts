import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { startInProcess } from '../../test/support/in-process.ts';
import { setRetention } from '../../test/support/retention.ts';
import { MINUTE, service, span, text } from '../../test/support/spans.ts';
import { addDimension, DAY, tenantTraffic } from '../../test/support/tenants.ts';
import { days, now } from '../time/time.ts';
import { migrationsFeature } from './feature.ts';

describe.each(['embedded', 'server'])('on the %s engine', (kind) => {
  const traffic = tenantTraffic();
  let node;
  let truespan;
  const status = async (name) =>
    (await truespan.get('/api/dimensions')).dimensions.find((it) => it.name === name);
  const differences = async () => (await truespan.post('/api/verify', { from: 'now-22d' })).differences;

  /** With raw rows ahead of the rollup, verify is clean, and still finds rows that were counted twice. */
  async function expectOnlyRealDifferences() {
    const lacking = (table, count) =>
      truespan.select(
        `SELECT toInt32(${count}) AS n FROM ${table} WHERE time > now() - 86400 AND NOT mapContains(dimensions, 'tenant.id')`,
      );
    await vi.waitFor(async () => expect(await lacking('spans', 'count()')).toEqual([{ n: 0 }]), 60_000);
    expect(await lacking('spans_wide_1m', 'sum(spans)')).toEqual([{ n: 360 }]);
    const today = async () => (await truespan.post('/api/verify', { from: 'now-1d' })).differences;
    const plant = (calls) =>
      truespan.execute(`
        INSERT INTO spans_wide_1m (time, service, calls)
        SELECT toStartOfMinute(toDateTime(max(time))), 'planted', ${calls} FROM spans`);
    expect(await today()).toEqual([]);
    await plant(1);
    expect(await today()).toMatchObject([{ table: 'spans_wide_1m', rows: 1 }]);
    await plant(-1);
  }

  beforeAll(async () => {
    node = kind === 'server' ? await startClickHouseNode() : undefined;
    truespan = await startInProcess({
      clickhouseUrl: node?.url,
      retention: '60d',
      dimensions: 'zone',
      dimensionLimit: 100,
    });
    // Large parts keep each column in a file of its own, and a mutation treats those differently.
    await truespan.execute('ALTER TABLE spans MODIFY SETTING min_bytes_for_wide_part = 40000');
    await truespan.send([40 * DAY, 20 * DAY].flatMap((ago) => traffic.make(ago)));
    await truespan.send(traffic.make(5 * MINUTE, 60));
    await setRetention(truespan.core.storage, 'traces', days(30));
  });

  afterAll(async () => {
    await truespan.stop();
    await node?.stop();
  });

  it('answers right after a backfill is interrupted at any statement, and from rollups once it has run again', async () => {
    expect((await truespan.call('GET', '/api/rollup/red', { 'tenant.id': 't1' })).status).toBe(400);
    const { engine } = truespan.core.storage;
    const { execute } = engine;
    let failures = 0;
    for (let allowed = 1; ; allowed++) {
      let left = allowed;
      engine.execute = (statement, id) =>
        /spans_wide|ALTER TABLE spans/.test(statement.render().text) && left-- <= 0
          ? Promise.reject(new Error('cut'))
          : execute(statement, id);
      const task = await addDimension(truespan, 'tenant.id');
      engine.execute = execute;
      const meta = await traffic.expectCounts(truespan, 25);
      if (task.state === 'done') {
        expect([meta.family, task.done]).toEqual(['wide', task.total]);
        break;
      }
      expect(task.error).toBe('cut');
      if (++failures === 3) await expectOnlyRealDifferences();
    }
    expect(failures).toBeGreaterThan(3);
    expect(await differences()).toEqual([]);
    const { series } = await truespan.get('/api/rollup/red', { from: 'now-25d', 'tenant.id': "o'brien\\" });
    expect(series[0].total.calls).toBe(66);
  });

  it('declares the spans whose raw rows had expired, and keeps the total exact', async () => {
    expect(await status('tenant.id')).toMatchObject({ spans: 432, filled: 330, pending: 0, expired: 36 });
    const { meta, series } = await truespan.get('/api/rollup/red', {
      from: 'now-50d',
      groupBy: 'tenant.id',
      maxGroups: 100,
    });
    expect(meta).toMatchObject({
      partial: true,
      warnings: expect.arrayContaining([expect.stringContaining('lower bound')]),
    });
    expect(series.find(({ group }) => group['tenant.id'] === '(other)').total.calls).toBe(36);
    expect(series.reduce((sum, { total }) => sum + total.calls, 0)).toBe(432);
  });

  it('gives new spans the dimension without a restart', async () => {
    await truespan.send(traffic.make(4 * MINUTE));
    expect((await traffic.expectCounts(truespan, 25)).family).toBe('wide');
  });

  it('stays right when a process loads spans before it has seen the dimension, and then sweeps them in', async () => {
    const schema = await truespan.core.storage.schema();
    await schema.refresh();
    schema.dimensions = [];
    const accepted = truespan.accept(traffic.make(3 * MINUTE));
    await schema.reread();
    await accepted;
    await truespan.flush();
    expect((await traffic.expectCounts(truespan, 25)).family).toBe('raw');
    const sweep = migrationsFeature.jobs(truespan.core).find(({ name }) => name === 'dimension sweep');
    await sweep.run(now(), new AbortController().signal);
    expect((await traffic.expectCounts(truespan, 25)).family).toBe('wide');
  });

  it('refuses a removed dimension as a filter, and fills the time between when it is added again under load', async () => {
    expect((await truespan.call('DELETE', '/api/dimensions/TENANT.id')).status).toBe(200);
    expect((await truespan.call('GET', '/api/rollup/red', { 'tenant.id': 't1' })).status).toBe(400);
    let task;
    const load = (async () => {
      while (task === undefined) await truespan.send(traffic.make(2 * MINUTE, 2));
    })();
    task = await addDimension(truespan, 'tenant.id');
    await load;
    expect(task.state).toBe('done');
    expect((await traffic.expectCounts(truespan, 25)).family).toBe('wide');
    expect(await differences()).toEqual([]);
  });

  it('holds a backfill to the limit of a service, and keeps the true values of the rest', async () => {
    const users = [...Array.from({ length: 130 }, (_, index) => `u${index}`), 'x'.repeat(2000)];
    const spans = users.map((user, index) => span({ trace: 1e6 + index, attributes: [text('user', user)] }));
    await truespan.send([service('login', spans)]);
    expect((await addDimension(truespan, 'user')).error).toBe(null);
    const { filled, overflowed } = await status('user');
    expect([filled <= 100 && filled >= 99, filled + overflowed]).toEqual([true, 131]);
    const { series } = await truespan.get('/api/rollup/red', {
      service: 'login',
      groupBy: 'user',
      maxGroups: 200,
    });
    expect(series.map(({ group }) => group.user).sort()).toEqual(users.sort());
  });

  it('withdraws a mutation that fails, and then fills from more resources than one statement can list', async () => {
    const requests = Array.from({ length: 150 }, (_, index) => {
      const request = service(`pod-owner-${index % 3}`, [span({ trace: 2e6 + index })]);
      request.resource.attributes.push(text('pod', `${index}`.padEnd(900, '.')));
      return request;
    });
    await truespan.send(requests);
    await truespan.execute(
      "ALTER TABLE spans UPDATE dimensions = mapSort(dimensions) WHERE NOT throwIf(weight > 0, 'planted') SETTINGS mutations_sync = 0",
    );
    expect((await addDimension(truespan, 'pod')).error).toContain('planted');
    expect((await addDimension(truespan, 'pod')).error).toBe(null);
    const { values } = await truespan.get('/api/dimensions/pod/values', { limit: 200, search: '.' });
    expect(values.sort()).toEqual(
      requests.map(({ resource }) => resource.attributes.at(-1).value.stringValue).sort(),
    );
    expect(await status('pod')).toMatchObject({ filled: 150, pending: 0 });
  });

  it('says so when a dimension stays blank, and suggests the attribute that was meant', async () => {
    await addDimension(truespan, 'tenant_id');
    expect((await status('tenant_id')).warnings[0]).toMatch(/blank.*Did you mean .*"tenant\.id"/);
  });

  it.each([
    ['PUT', 'service', 400, /built-in/],
    ['PUT', 'groupBy', 400, /built-in/],
    ['PUT', 'constructor', 400, /built-in/],
    ['PUT', 'a,b', 400, /no comma/],
    ['PUT', 'x'.repeat(300), 400, /256 characters/],
    ['PUT', 'Tenant.ID', 409, /already, as "tenant.id"/],
    ['DELETE', 'zone', 409, /dimensions option/],
    ['DELETE', 'colour', 404, /Added: .*tenant.id/],
  ])('refuses a %s that it cannot do (%#)', async (method, name, code, reason) => {
    const { status, body } = await truespan.call(method, `/api/dimensions/${encodeURIComponent(name)}`);
    expect([status, body.detail]).toEqual([code, expect.stringMatching(reason)]);
  });
});
