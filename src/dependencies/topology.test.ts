import { rm } from 'node:fs/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { startInProcess } from '../../test/support/in-process.ts';
import { MINUTE, service, span, spanId, text, traceId } from '../../test/support/spans.ts';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { topologyAnswerSchema } from './answers.ts';

const [INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER] = [1, 2, 3, 4, 5];
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 5, numRuns, unbiased: true });
const startMs = (record) => Number(BigInt(record.otlp.startTimeUnixNano) / 1_000_000n);

/** Traces of twelve spans. A span starts seconds, minutes or hours from its parent, on either side of it. */
const fleet = sample(
  fc.record({
    service: fc.constantFrom('web', 'cart', "o'hara", 'søk', 'mail'),
    kind: fc.constantFrom(INTERNAL, SERVER, SERVER, CLIENT, PRODUCER, CONSUMER),
    parent: fc.nat(11),
    links: fc.array(fc.nat(1199), { maxLength: 3 }),
    offset: fc.oneof(fc.nat(2000), fc.nat(2000), fc.nat(3 * MINUTE), fc.nat(130 * MINUTE)),
    failed: fc.boolean(),
    fate: fc.nat(99),
  }),
  1200,
).flatMap(({ service: name, kind, parent, links, offset, failed, fate }, index) => {
  const [trace, id] = [Math.floor(index / 12) + 1, (index % 12) + 1];
  const weight = fate % 7 === 0 ? 4 : 1;
  const otlp = span({
    trace: 0,
    traceId: traceOf(trace),
    id,
    parent: id === 1 ? undefined : (parent % (id - 1)) + 1,
    ago: 135 * MINUTE + trace * 97_003 - offset,
    kind,
    name: `op-${fate % 3}`,
    traceState: weight === 4 ? 'ot=th:c' : '',
    status: { code: failed ? 2 : 0 },
    links: links.map((to) => ({ traceId: traceOf(Math.floor(to / 12) + 1), spanId: spanId((to % 12) + 1) })),
  });
  const record = { name, env: trace % 4 ? 'production' : 'staging', otlp, weight, failed, late: fate >= 80 };
  if (fate < 5) return [];
  return fate < 10 ? [record, { ...record, late: true }] : [record];
});

function traceOf(number) {
  return number.toString(16).padStart(16, '0') + 'f'.repeat(16);
}

function plainJoin(records, { from, to, env }) {
  const byId = new Map(records.map((record) => [record.otlp.traceId + record.otlp.spanId, record]));
  const [edges, flows] = [{}, {}];
  const count = (into, key, { weight, failed }) => {
    into[key] = [(into[key]?.[0] ?? 0) + weight, (into[key]?.[1] ?? 0) + (failed ? weight : 0)];
  };
  for (const record of records) {
    const { kind, traceId: trace, parentSpanId, links } = record.otlp;
    if (kind !== SERVER && kind !== CONSUMER) continue;
    if (startMs(record) < from || startMs(record) >= to || (env && record.env !== env)) continue;
    const references = [
      trace + parentSpanId,
      ...(kind === CONSUMER ? links : []).map((link) => link.traceId + link.spanId),
    ];
    for (const caller of new Set(references.map((id) => byId.get(id)?.name))) {
      if (caller !== undefined && caller !== record.name) count(edges, `${caller}>${record.name}`, record);
    }
    const root = byId.get(trace + spanId(1));
    count(flows, `${root?.name ?? ''} ${root?.otlp.name ?? ''}>${record.name}`, record);
  }
  return { edges, flows };
}

const newest = Math.max(...fleet.map(startMs));
const everything = { from: newest - 420 * MINUTE, to: newest + 1 };
const instant = fc.oneof(
  fc.integer({ min: everything.from, max: newest }),
  fc.constantFrom(...fleet.map(startMs)),
);
const questions = sample(fc.tuple(instant, instant, fc.constantFrom(undefined, 'production')), 3).map(
  ([a, b, env]) => ({ from: Math.min(a, b), to: Math.max(a, b) + 1, env }),
);

describe.each(['embedded', 'server'])('on the %s engine', (engine) => {
  let [truespan, node, flags] = [undefined, undefined, undefined];
  beforeAll(async () => {
    node = engine === 'server' ? await startClickHouseNode() : undefined;
    flags = { dataDir: await temporaryDirectory(), clickhouseUrl: node?.url };
    truespan = await startInProcess(flags);
  });
  afterAll(async () => {
    await truespan?.stop();
    await node?.stop();
    await rm(flags.dataDir, { recursive: true, force: true });
  });

  async function load(records, batches) {
    const [shuffled] = sample(fc.shuffledSubarray(records, { minLength: records.length }), 1);
    for (let batch = 0; batch < batches; batch++) {
      const some = shuffled.filter((_, index) => index % batches === batch);
      await truespan.accept(some.map(({ name, otlp, env }) => service(name, [otlp], env)));
      await truespan.core.spools.get('traces').flush();
    }
  }

  async function expectJoin(records, question) {
    const query = {
      ...question,
      from: new Date(question.from).toISOString(),
      to: new Date(question.to).toISOString(),
    };
    const { edges, meta } = topologyAnswerSchema.parse(await truespan.get('/api/topology', query));
    const { flows } = await truespan.get('/api/topology/flows', query);
    const byKey = (rows, key) => Object.fromEntries(rows.map((row) => [key(row), [row.calls, row.errors]]));
    expect({
      edges: byKey(edges, ({ from, to }) => `${from}>${to}`),
      flows: byKey(flows, (flow) => `${flow.rootService} ${flow.rootOperation}>${flow.service}`),
    }).toEqual(plainJoin(records, question));
    return meta;
  }

  it('counts as a plain join does, with spans shuffled, late, repeated and lost, across a restart', async () => {
    const [early, late] = [fleet.filter((record) => !record.late), fleet.filter((record) => record.late)];
    await load(early, 5);
    await expectJoin(early, everything);
    await truespan.flush();
    expect((await expectJoin(early, everything)).tables).toContain('dependencies_1h');

    await load(late, 3);
    await truespan.stop();
    truespan = await startInProcess(flags);
    await truespan.flush();
    for (const question of [everything, ...questions])
      expect((await expectJoin(fleet, question)).warnings).toEqual([]);
    expect((await truespan.post('/api/verify')).differences).toEqual([]);
  });

  it('lets verify find and mend edges that are wrong, in any tier', async () => {
    for (const tier of ['1m', '1h'])
      await truespan.execute(`DELETE FROM dependencies_${tier} WHERE relation = 'call' AND service = 'cart'`);
    const { differences } = await truespan.post('/api/verify', { repair: true });
    expect(new Set(differences.map(({ table }) => table))).toEqual(
      new Set(['dependencies_1m', 'dependencies_1h']),
    );
    await expectJoin(fleet, everything);
  });

  it('lets no repair erase an edge whose caller has expired since', async () => {
    const links = [{ traceId: traceId(900), spanId: spanId(1) }];
    await truespan.send([
      service('sender', [span({ trace: 900, kind: PRODUCER, ago: 10 * 1440 * MINUTE })], 'slow'),
      service('nightly', [span({ trace: 901, kind: CONSUMER, links })], 'slow'),
    ]);
    const { confirmation } = await truespan.get('/api/retention/traces/plan', { retention: '5d' });
    await truespan.call('PUT', '/api/retention/traces', {}, { retention: '5d', confirm: confirmation });
    expect((await truespan.post('/api/verify', { from: 'now-1h', repair: true })).differences).toEqual([]);
    expect(await edgesOf({ env: 'slow' })).toEqual([expect.stringMatching(/sender .*nightly 1$/)]);
  });

  const messaging = [text('messaging.system', 'kafka'), text('messaging.destination.name', 'orders')];
  const shop = { env: 'shop' };
  const edgesOf = async (query) =>
    (await truespan.get('/api/topology', query)).edges
      .map(({ fromId, toId, calls }) => `${fromId} ${toId} ${calls}`)
      .sort();

  it('makes nodes of databases, queues and outside hosts, and counts a message once', async () => {
    const call = (id, host) =>
      span({ trace: 1, id, parent: 1, kind: CLIENT, attributes: [text('server.address', host)] });
    const links = [{ traceId: traceId(1), spanId: spanId(2) }];
    const database = [text('db.system', 'redis'), text('server.address', 'orders')];
    const front = service(
      'front',
      [
        span({ trace: 1, id: 1, attributes: [text('client.address', '203.0.113.9')] }),
        span({ trace: 1, id: 2, parent: 1, kind: PRODUCER, attributes: messaging }),
        span({ trace: 1, id: 3, parent: 1, kind: CLIENT, attributes: database }),
        ...[
          call(4, '10.0.0.7'),
          call(5, '10.0.0.7'),
          call(6, 'orders.shop.svc'),
          call(7, 'orders.example.com'),
        ],
      ],
      'shop',
    );
    front.resource.attributes.push(text('k8s.pod.name', 'front-1'));
    await truespan.send([
      front,
      service(
        'orders',
        [
          span({ trace: 1, id: 10, parent: 2, kind: CONSUMER, links, attributes: messaging }),
          span({ trace: 2, id: 11, kind: CONSUMER, links }),
          span({ trace: 1, id: 12, parent: 4, name: 'GET /orders', ms: 100 }),
        ],
        'shop',
      ),
    ]);
    expect(await edgesOf(shop)).toEqual([
      'queue:kafka/orders service:orders 2',
      'service:front database:redis/orders/ 1',
      'service:front external:orders.example.com 1',
      'service:front queue:kafka/orders 1',
      'service:front service:orders 3',
    ]);
    expect(await edgesOf({ ...shop, service: 'orders' })).toHaveLength(3);
    const callers = async (name) => (await truespan.get('/api/topology/callers', { service: name })).callers;
    expect(await callers('front')).toMatchObject([{ service: '', address: '203.0.113.9', calls: 1 }]);
    expect(await callers('orders')).toMatchObject([{ service: 'front', instance: 'front-1', calls: 3 }]);
    const { operations } = await truespan.get('/api/topology/operations', { service: 'front' });
    expect(operations[1]).toMatchObject({
      to: 'orders',
      toOperation: 'GET /orders',
      p95Ms: expect.closeTo(100, -0.4),
    });
  });

  it('folds the callers past the limit, and keeps their total', async () => {
    const visits = Array.from({ length: 260 }, (_, n) =>
      span({ trace: 1000 + n, attributes: [text('client.address', `a${n}`)] }),
    );
    await truespan.send([service('public', visits, 'edge')]);
    const { callers, meta } = await truespan.get('/api/topology/callers', { service: 'public' });
    expect([callers.length, callers[0].address, callers[0].calls, meta.partial]).toEqual([
      201,
      '(other)',
      60,
      true,
    ]);
  });

  it('goes on storing while the worker fails, says so, and catches up', async () => {
    const pair = [
      service('a', [span({ trace: 5000 })], 'broken'),
      service('b', [span({ trace: 5000, id: 2, parent: 1 })], 'broken'),
    ];
    await truespan.execute("ALTER TABLE dependencies_1m ADD CONSTRAINT broken CHECK env != 'broken'");
    await expect(truespan.send(pair)).rejects.toThrow('broken');
    const { edges, meta } = await truespan.get('/api/topology', { env: 'broken' });
    expect([edges.length, meta.warnings]).toEqual([
      1,
      [expect.stringContaining('could not be brought up to date')],
    ]);
    await truespan.execute('ALTER TABLE dependencies_1m DROP CONSTRAINT broken');
    await truespan.flush();
    expect((await truespan.get('/api/topology', { env: 'broken' })).meta.warnings).toEqual([]);
  });
});
