import { afterAll, beforeAll, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';

let truespan: Awaited<ReturnType<typeof startInProcess>>;

const attributes = (values) =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const ago = (minutes: number) => `${Date.now() - minutes * 60_000}000000`;
const production = { 'deployment.environment.name': 'production' };

function reported(name: string, resource, points: [minutesAgo: number, value: number, labels?: object][]) {
  const dataPoints = points.map(([minutes, asInt, labels = {}]) => ({
    timeUnixNano: ago(minutes),
    asInt,
    attributes: attributes(labels),
  }));
  const metrics = [{ name, sum: { dataPoints, aggregationTemporality: 2 } }];
  return { resource: { attributes: attributes(resource) }, scopeMetrics: [{ metrics }] };
}

beforeAll(async () => {
  truespan = await startInProcess();
  const span = {
    traceId: '1'.repeat(32),
    spanId: '2'.repeat(16),
    kind: 3,
    startTimeUnixNano: ago(30),
    endTimeUnixNano: ago(29),
    attributes: attributes({ 'db.system': 'postgresql', 'server.address': 'Traced' }),
  };
  await truespan.sendJson('traces', {
    resourceSpans: [
      {
        resource: { attributes: attributes({ 'service.name': 'shop', ...production }) },
        scopeSpans: [{ spans: [span] }],
      },
    ],
  });
  await truespan.sendJson('metrics', {
    resourceMetrics: [
      reported('postgresql.backends', { 'server.address': 'traced', 'server.port': '5432', ...production }, [
        [1, 9],
      ]),
      reported('postgresql.backends', { 'service.instance.id': 'reports:5432', ...production }, [
        [2, 50, { 'db.namespace': 'a' }],
        [1, 3, { 'db.namespace': 'a' }],
        [1, 4, { 'db.namespace': 'b' }],
      ]),
      reported('mysql.threads', { 'mysql.instance.endpoint': 'legacy:3306' }, [
        [1, 6, { kind: 'connected' }],
        [1, 99, { kind: 'created' }],
      ]),
      reported(
        'mongodb.connection.count',
        { 'server.address': 'docs', ...production },
        ['a', 'b'].map((database) => [40, 5, { database, type: 'current' }]),
      ),
      reported('redis.clients.connected', { 'server.address': 'gone', ...production }, [[20, 2]]),
      // As the receiver sends it by default.
      reported('redis.clients.connected', { 'redis.version': '7.4.0' }, [[10, 8]]),
    ],
  });
});
afterAll(() => truespan.stop());

async function ask(query = {}) {
  const { instances, skipped, meta } = await truespan.get('/api/databases/monitored', query);
  expect(meta.pipeline).toBe('metrics');
  return [
    instances.map(({ system, address, connections }) => `${system} ${address} ${connections}`),
    skipped,
    meta.warnings,
  ];
}

it('lists the fresh instances that no span names', async () => {
  expect(await ask()).toEqual([['postgresql reports:5432 7', 'mysql legacy:3306 6'], 0, []]);
  expect(await ask({ to: 'now-38m' })).toEqual([['mongodb docs 5'], 0, []]);
  expect(await ask({ to: 'now-18m' })).toEqual([['redis gone 2'], 0, []]);
});

it('says so where servers cannot be told apart', async () => {
  expect(await ask({ to: 'now-8m' })).toEqual([['redis  8'], 0, [expect.stringContaining('server.address')]]);
});

it('leaves out, and declares, those that a filter cannot be tested on', async () => {
  expect(await ask({ env: 'production' })).toEqual([
    ['postgresql reports:5432 7'],
    1,
    [expect.stringContaining('no environment')],
  ]);
  expect(await ask({ env: 'staging' })).toEqual([[], 1, [expect.stringContaining('no environment')]]);
  expect(await ask({ service: 'other' })).toEqual([[], 2, [expect.stringContaining('which service')]]);
});
