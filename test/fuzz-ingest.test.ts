import fc from 'fast-check';
import { afterAll, expect, it, vi } from 'vitest';
import { objectToProtobuf } from '../src/otlp/from-json.ts';
import { signals } from '../src/otlp/signals.ts';
import { anyMessage, FUZZ_TIMEOUT_MS, fuzzRuns, MARKUP } from './support/fuzz.ts';
import { PPROF, postBytes, REMOTE_WRITE } from './support/ingest-routes.ts';
import { mutated } from './support/otlp-bytes.ts';
import { encodeProfile } from './support/pprof.ts';
import { encodeWrite } from './support/remote-write.ts';
import { startTruespan } from './support/truespan.ts';

vi.setConfig({ testTimeout: FUZZ_TIMEOUT_MS });

const truespan = await startTruespan();
afterAll(() => truespan.stop());
const nowMs = Date.now();

const RAW_TABLES = { traces: 'spans', logs: 'logs', metrics: 'metric_points', profiles: 'profiles' };

const orMutated = (bytes: fc.Arbitrary<Buffer>) => fc.oneof(bytes, mutated(bytes));

/** A 503 would be an error that nobody foresaw. Afterwards the store holds the accepted records, and no others. */
async function fuzz(signal: string, path: string, bodies: fc.Arbitrary<Buffer>, headers = {}): Promise<void> {
  const counts = async () => (await truespan.get('/api/status')).ingest[signal];
  const before = await counts();
  for (const [run, body] of fc.sample(orMutated(bodies), fuzzRuns(150)).entries()) {
    const { status, text } = await postBytes(truespan.url, path, body, headers);
    expect([200, 204, 400, 413], `Run ${run}: ${text} ${truespan.output()}`).toContain(status);
  }
  await truespan.flush();
  const { accepted } = await counts();
  expect(accepted).toBeGreaterThan(before.accepted);
  const { storage, spool } = await truespan.get('/api/status');
  expect(storage.tables.find(({ name }) => name === RAW_TABLES[signal]).rows).toBe(accepted);
  expect(spool).toMatchObject({ batches: 0, refusedBatches: [] });
  expect(truespan.output()).not.toContain('"level":"error"');
}

it.each(Object.values(signals))('stores or refuses any $name in protobuf', ({ name, request }) =>
  fuzz(
    name,
    `/v1/${name}`,
    anyMessage(request, nowMs).map((message) => Buffer.from(objectToProtobuf(message, request))),
  ),
);

it.each(Object.values(signals))('stores or refuses any $name in JSON', ({ name, request }) =>
  fuzz(
    name,
    `/v1/${name}`,
    anyMessage(request, nowMs - 1).map((message) => Buffer.from(JSON.stringify(message))),
    {
      'content-type': 'application/json',
    },
  ),
);

const word = fc.constantFrom('a', 'b_total', '', ...MARKUP);
const small = fc.oneof(fc.nat(3), fc.integer());
const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });

it('stores or refuses any remote write', () => {
  const timestamp = fc.oneof(fc.integer({ min: nowMs - 900_000, max: nowMs }), fc.maxSafeInteger());
  const labels = fc.record({ __name__: word, job: word, le: word, trace_id: word });
  const spans = some(fc.record({ offset: small, length: fc.nat(2) }));
  const series = fc.record({
    labels,
    samples: some(fc.tuple(timestamp, fc.oneof(fc.double(), fc.constant('stale' as const)))),
    exemplars: some(fc.record({ labels, value: fc.double(), timestamp })),
    histograms: some(
      fc.record({
        timestamp,
        count: fc.nat(3),
        sum: fc.double(),
        schema: small,
        positiveSpans: spans,
        positiveDeltas: some(small),
      }),
    ),
  });
  return fuzz('metrics', REMOTE_WRITE, some(series).map(encodeWrite), { 'content-encoding': 'identity' });
});

it('stores or refuses any pprof', () => {
  const value = fc.oneof(fc.nat(), fc.maxSafeInteger());
  const profile = fc.record({
    timeMs: fc.integer({ min: nowMs - 900_000, max: nowMs }),
    seconds: fc.nat(60),
    measures: fc.array(fc.tuple(word, word), { minLength: 1, maxLength: 1 }),
    samples: some(fc.record({ stack: some(word), values: fc.tuple(value) })),
  });
  return fuzz('profiles', PPROF, profile.map(encodeProfile));
});

it('then answers questions about all of that, and its rollups agree', async () => {
  const window = { from: 'now-1d', to: 'now+1d' };
  async function ask(path: string, query = {}) {
    const { status, body } = await truespan.call('GET', path, query);
    expect
      .soft(status, `${path} ${JSON.stringify(query)}: ${JSON.stringify(body).slice(0, 500)}`)
      .toBeLessThan(500);
    return body;
  }
  const listed = async (path: string) =>
    Object.values(await truespan.get(path, window))
      .find(Array.isArray)
      .slice(0, fuzzRuns(10).numRuns);

  const { paths } = await truespan.get('/api/openapi.json');
  for (const [path, { get }] of Object.entries(paths)) {
    const names = get?.parameters?.map(({ name }) => name) ?? [];
    if (!names.includes('from') || path.includes('{')) continue;
    await ask(path, window);
    const texts = names.filter((name) =>
      ['service', 'env', 'endpoint', 'key', 'metric', 'type'].includes(name),
    );
    for (const text of texts.length > 0 ? MARKUP.slice(0, 2) : [])
      await ask(path, { ...window, ...Object.fromEntries(texts.map((name) => [name, text])) });
  }
  for (const { traceId } of await listed('/api/traces')) await ask(`/api/traces/${traceId}`);
  for (const kind of ['logs', 'statements', 'exceptions'])
    for (const { id } of await listed(`/api/${kind}`))
      await ask(`/api/${kind}/${id}`, kind === 'logs' ? {} : window);
  for (const { name } of await listed('/api/metrics'))
    for (const agg of ['avg', 'rate', 'p95'])
      await ask('/api/metrics/query', { ...window, metric: name, agg });
  await ask('/prometheus/api/v1/query', { query: 'count_over_time({__name__=~".+"}[1h])' });
  // Mutants share span ids, so a span has several parents, of which the dependencies may take any.
  const { differences } = await truespan.post('/api/verify');
  expect(differences.filter(({ table }) => table !== 'dependencies_1m')).toEqual([]);
});
