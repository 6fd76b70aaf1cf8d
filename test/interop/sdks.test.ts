import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { LANGUAGES, startChain } from './chain.ts';
import { startCollector, startGuardedTruespan, TOKEN } from './programs.ts';

const ORDERS = [1, 2, 3];

/** Only Python has deflate, and only over HTTP. */
const hasDeflate = (language, protocol) => language === 'python' && protocol !== 'grpc';

/** Logs go plain and the rest compressed, so that one run tries both. */
const compressed = (language, protocol) => ({
  OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: 'gzip',
  OTEL_EXPORTER_OTLP_METRICS_COMPRESSION: hasDeflate(language, protocol) ? 'deflate' : 'gzip',
});

const deltasAndExponentialBuckets = () => ({
  OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: 'delta',
  OTEL_EXPORTER_OTLP_METRICS_DEFAULT_HISTOGRAM_AGGREGATION: 'base2_exponential_bucket_histogram',
});

const each = (make) => Object.fromEntries(LANGUAGES.map((language) => [language, make(language)]));
const allIn = (protocol) =>
  each((language) =>
    [...(hasDeflate(language, protocol) ? ['deflate'] : []), 'gzip', 'none'].map(
      (name) => `${protocol} ${name}`,
    ),
  );

const RUNS = {
  protobuf: { protocol: 'http/protobuf', env: compressed, formats: allIn('http/protobuf') },
  gRPC: { protocol: 'grpc', env: compressed, formats: allIn('grpc') },
  JSON: {
    protocol: 'http/json',
    env: compressed,
    formats: {
      ...allIn('http/json'),
      go: ['http/json gzip', 'http/protobuf gzip', 'http/protobuf none'],
      java: allIn('http/protobuf').java,
    },
  },
  'a Collector, with deltas and exponential histograms': {
    protocol: 'http/protobuf',
    env: deltasAndExponentialBuckets,
    formats: each(() => ['http/protobuf none']),
    viaCollector: true,
  },
};

/** How each framework writes the route of an order, and the endpoint where that differs. */
const ROUTES = { node: '/orders/:id', python: '/orders/<int:number>', go: '/orders/{id}', java: '/orders' };
const ENDPOINTS = { ...ROUTES, go: 'GET /orders/{id}' };

const EXCEPTION_TYPES = {
  node: 'RangeError',
  python: 'ValueError',
  go: '*errors.errorString',
  java: 'java.lang.IllegalStateException',
};

const spansOf = ({ resourceSpans }) =>
  resourceSpans.flatMap(({ resource, scopeSpans }) => {
    const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
    return scopeSpans.flatMap(({ spans }) => spans.map((span) => ({ ...span, service })));
  });

describe.each(Object.entries(RUNS))('the SDKs, over %s', (_, { protocol, env, formats, viaCollector }) => {
  let truespan;
  let browser;
  let chain;
  const get = (path, query = {}) => truespan.get(path, { env: 'production', ...query });
  const metric = async (query) => (await get('/api/metrics/query', query)).series;
  const traceIdOf = async (order) =>
    (await get('/api/logs', { service: 'java', q: `"order ${order} received"` })).logs[0].traceId;

  beforeAll(async () => {
    truespan = await startGuardedTruespan({ args: ['--cors-origins', '*'] });
    const collector = viaCollector && (await startCollector(truespan.grpcPort));
    const receiver = collector || truespan;
    const port = protocol === 'grpc' ? receiver.grpcPort : receiver.httpPort;
    chain = await startChain({ protocol, port, env });
    browser = await launchChromium();

    const page = await browser.newPage();
    await page.goto(chain.urls[0], { timeout: 0 });
    for (const id of ORDERS) {
      const answer = await page.evaluate((options) => order(options), {
        url: truespan.url,
        token: TOKEN,
        id,
      });
      expect(answer).toBe('node python go java');
      for (const url of chain.urls) expect((await fetch(`${url}/refunds/${id}`)).status).toBe(500);
    }
    // The instrumentation ends a span some time after its answer. On a slow machine, an export outlasts its flush.
    const browserHasSent = async () => {
      await page.evaluate(() => provider.forceFlush().catch(() => {}));
      const { senders } = await truespan.get('/api/status/senders');
      return senders.find(({ agent }) => agent.includes('Chrome'))?.accepted.traces >= ORDERS.length;
    };
    await vi.waitUntil(browserHasSent, { timeout: 300_000, interval: 500 });
    await browser.close();

    await chain.stop();
    if (collector) await collector.stop();
    await truespan.flush();
  }, 900_000);
  afterAll(() => Promise.all([browser?.close(), truespan?.stop()]));

  test('send in the format that was asked for, and have nothing refused', async () => {
    expect(chain.formats(), chain.errors()).toEqual(formats);
    const { senders } = await truespan.get('/api/status/senders');
    expect(senders.filter(({ lastProblem }) => lastProblem !== null)).toEqual([]);
  });

  test('show a request from the browser as one whole trace', async () => {
    const spans = spansOf(await truespan.get(`/api/traces/${await traceIdOf(2)}`));
    const byId = new Map(spans.map((span) => [span.spanId, span]));
    expect(byId.size).toBe(spans.length);
    expect(spans.filter((span) => !byId.has(span.parentSpanId))).toMatchObject([{ service: 'browser' }]);

    const services = [];
    let span = spans.find(({ service, name }) => service === 'java' && name.startsWith('SELECT'));
    for (; span; span = byId.get(span.parentSpanId)) services.unshift(span.service);
    expect([...new Set(services)]).toEqual(['browser', ...LANGUAGES]);
  });

  test('tie the logs of that request to its spans, at their levels', async () => {
    const traceId = await traceIdOf(2);
    const spans = spansOf(await truespan.get(`/api/traces/${traceId}`));
    const { logs } = await get('/api/logs', { q: `trace_id:${traceId}` });
    const linesOf = (language) =>
      logs.flatMap(({ service, level, body }) => (service === language ? [`${level}: ${body}`] : [])).sort();
    const lines = ['error: order 2 has no address', 'info: order 2 received', 'warn: order 2 is late'];
    expect(each(linesOf)).toEqual(each(() => lines));
    for (const { service, spanId } of logs)
      expect(spans).toContainEqual(expect.objectContaining({ service, spanId }));
  });

  test('count calls and errors by endpoint', async () => {
    const { series } = await get('/api/rollup/red', { groupBy: ['service', 'endpoint'] });
    const totalOf = (service, endpoint) =>
      series.find(({ group }) => group.service === service && group.endpoint === endpoint)?.total;
    const [calls, ofRefunds] = [ORDERS.length, (name) => ENDPOINTS[name].replace('orders', 'refunds')];
    expect(each((name) => totalOf(name, ENDPOINTS[name]))).toMatchObject(each(() => ({ calls, errors: 0 })));
    expect(each((name) => totalOf(name, ofRefunds(name)))).toMatchObject(
      each(() => ({ calls, errors: calls })),
    );
  });

  test('draw each call on the map, and no other', async () => {
    const { edges } = await truespan.get('/api/topology');
    expect(edges.map(({ from, to, type, calls }) => `${from} > ${type} ${to}: ${calls}`).sort()).toEqual(
      [
        'browser > service node',
        'go > service java',
        'java > database h2database/ledger',
        'node > service python',
        'python > database sqlite',
        'python > service go',
      ].map((edge) => `${edge}: ${ORDERS.length}`),
    );
  });

  test('group statements, whether or not the client took their values out', async () => {
    const { statements } = await get('/api/statements');
    expect(statements.map(({ text, calls, callers }) => [text, calls, callers]).sort()).toEqual([
      ['select ? as balance', ORDERS.length, ['java']],
      ['select ? as price', ORDERS.length, ['python']],
    ]);
  });

  test("put each language's exceptions in one group, with its stack", async () => {
    const { groups } = await get('/api/exceptions');
    expect(groups.map(({ service, type }) => [service, type]).sort()).toEqual(
      Object.entries(EXCEPTION_TYPES).sort(),
    );
    for (const { id, service } of groups) {
      const { group, samples } = await get(`/api/exceptions/${id}`);
      expect(group.stack).toContain('refund');
      expect(new Set(samples.map(({ traceId }) => traceId)).size).toBe(ORDERS.length);
      // Flask also logs each one, which must not count again. Express records each on three nested spans.
      expect(group.count).toBe(ORDERS.length * (service === 'node' ? 3 : 1));
    }
  });

  test('add up their counters, and lead from them to the trace', async () => {
    const series = await metric({ metric: 'shop.orders', agg: 'increase', groupBy: 'service' });
    expect(Object.fromEntries(series.map(({ group, total }) => [group.service, total]))).toEqual(
      each(() => ORDERS.length),
    );
    // The JavaScript SDK sends no exemplars.
    const { exemplars } = await get('/api/metrics/exemplars', { metric: 'shop.orders' });
    expect(new Set(exemplars.map(({ service }) => service))).toEqual(new Set(['python', 'go', 'java']));
    expect(await Promise.all(ORDERS.map(traceIdOf))).toEqual(
      expect.arrayContaining(exemplars.map(({ traceId }) => traceId)),
    );
  });

  test.each(LANGUAGES)("give %s's request durations", async (service) => {
    // Python still uses the older name, in milliseconds.
    const name = service === 'python' ? 'http.server.duration' : 'http.server.request.duration';
    const ofOrders = { metric: name, route: ROUTES[service] };
    const [{ total: count }] = await metric({ ...ofOrders, service, agg: 'count' });
    expect(count).toBe(ORDERS.length);

    const [{ total: meanMs }] = await metric({ ...ofOrders, service, agg: 'avg', unit: 'ms' });
    const [{ total: bySpans }] = (await get('/api/rollup/red', { service, endpoint: ENDPOINTS[service] }))
      .series;
    // A span and a measurement begin and end at slightly different times. A wrong unit is off by 1,000.
    expect(Math.abs(Math.log10(meanMs / bySpans.avgMs))).toBeLessThan(1);
  });

  test.each([
    { id: 'jvm', service: 'java', panels: 7 },
    { id: 'node', service: 'node', panels: 5 },
    { id: 'go', service: 'go', panels: 5 },
  ])('fill each panel of the $id dashboard', async ({ id, service, panels }) => {
    const { definition } = await truespan.get(`/api/dashboards/built-in-${id}`);
    expect(definition.panels).toHaveLength(panels);
    for (const { title, question } of definition.panels) {
      const { metric: name, agg, label, groupBy } = question;
      const series = await metric({ metric: name, agg, label, groupBy, service });
      expect(series[0]?.total, title).toBeGreaterThan(0);
    }
  });
});
