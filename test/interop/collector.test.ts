import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { temporaryDirectory } from '../support/truespan.ts';
import { startCollector, startGuardedTruespan, startService } from './programs.ts';
import { startRelay } from './relay.ts';

const SIGNALS = ['traces', 'logs', 'metrics'];
const LOGS_AN_ORDER = 3;
const patiently = { timeout: 240_000, interval: 1000 };

const portFor = (truespan, protocol) => (protocol === 'grpc' ? truespan.grpcPort : truespan.httpPort);

/** The Go service, sending through a Collector and then a relay. */
async function startPipeline(service, { protocol, compression = 'gzip' }, truespan) {
  const relay = await startRelay(portFor(truespan, protocol));
  onTestFinished(relay.stop);
  const { port } = relay;
  const collector = await startCollector(
    port,
    protocol === 'grpc'
      ? { type: 'otlp_grpc', settings: { compression } }
      : {
          type: 'otlp_http',
          settings: {
            endpoint: `http://127.0.0.1:${port}`,
            encoding: protocol === 'http/json' ? 'json' : 'proto',
            compression,
          },
        },
  );
  const program = await startService('go', {
    endpoint: `http://127.0.0.1:${collector.httpPort}`,
    env: { OTEL_SERVICE_NAME: service, OTEL_BSP_SCHEDULE_DELAY: '100', OTEL_BLRP_SCHEDULE_DELAY: '100' },
  });
  const stop = () => program.stop().then(collector.stop);
  onTestFinished(stop);
  let orders = 0;
  return {
    collector,
    relay,
    stop,
    async order(count) {
      for (let left = count; left > 0; left--)
        await (await fetch(`${program.url}/orders/${++orders}`)).text();
    },
    stopService: program.stop,
    /** What `stored` should give. */
    sent: () => ({
      calls: orders,
      spans: orders,
      logs: orders * LOGS_AN_ORDER,
      counted: orders,
      timed: orders,
    }),
  };
}

async function stored(truespan, service) {
  await truespan.flush();
  const get = (path, query) => truespan.get(path, { service, ...query });
  const total = async (metric, agg) => (await get('/api/metrics/query', { metric, agg })).series[0]?.total;
  return {
    calls: (await get('/api/rollup/red')).series[0]?.total.calls,
    spans: (await get('/api/spans', { limit: 1000 })).spans.length,
    logs: (await get('/api/logs', { limit: 1000 })).logs.length,
    counted: await total('shop.orders', 'increase'),
    timed: await total('http.server.request.duration', 'count'),
  };
}

describe('the Collector', () => {
  let truespan;
  beforeAll(async () => {
    truespan = await startGuardedTruespan();
  });
  afterAll(() => truespan?.stop());

  const over = (protocol, ...compressions) => compressions.map((compression) => ({ protocol, compression }));

  test.each([
    ...over('grpc', 'none', 'gzip', 'snappy', 'zstd'),
    ...over('http/protobuf', 'none', 'gzip', 'zlib', 'deflate', 'snappy', 'x-snappy-framed', 'zstd', 'lz4'),
    ...over('http/json', 'none', 'gzip'),
  ])('delivers each signal over $protocol with $compression', async (format) => {
    const service = `${format.protocol} ${format.compression}`;
    const pipeline = await startPipeline(service, format, truespan);
    await pipeline.order(50);
    await pipeline.stop();
    expect(await stored(truespan, service)).toEqual(pipeline.sent());
    expect(pipeline.relay.formats()).toEqual([service]);
    expect(pipeline.collector.errors()).not.toMatch(/\t(warn|error)\t/);
  });

  test.each(['grpc', 'http/protobuf'])('doubles nothing when answers are lost over %s', async (protocol) => {
    const service = `unanswered ${protocol}`;
    const pipeline = await startPipeline(service, { protocol }, truespan);
    const caughtUp = () => expect.poll(() => stored(truespan, service), patiently).toEqual(pipeline.sent());
    /** Resolves when this count has risen for every signal since `work` began. */
    async function untilMore(outcome, work) {
      const counts = async () => (await truespan.get('/api/status')).ingest;
      const before = await counts();
      await work();
      const behind = (now) => SIGNALS.filter((signal) => now[signal][outcome] === before[signal][outcome]);
      await expect.poll(() => counts().then(behind), patiently).toEqual([]);
    }
    await pipeline.order(20);
    await caughtUp();

    await untilMore('repeated', () =>
      pipeline.relay.loseAnswers(() => untilMore('accepted', () => pipeline.order(20))),
    );
    await caughtUp();
    await pipeline.stop();
    expect(await stored(truespan, service)).toEqual(pipeline.sent());
  });
});

test.each([
  { protocol: 'grpc', ending: 'stop' },
  { protocol: 'grpc', ending: 'kill' },
  { protocol: 'http/protobuf', ending: 'stop' },
  { protocol: 'http/protobuf', ending: 'kill' },
])(
  'a $ending of Truespan in mid-run loses and doubles nothing, over $protocol',
  async ({ protocol, ending }) => {
    const dataDir = await temporaryDirectory();
    let truespan = await startGuardedTruespan({ dataDir });
    onTestFinished(() => truespan.stop().then(() => rm(dataDir, { recursive: true })));
    const pipeline = await startPipeline('shop', { protocol }, truespan);
    await pipeline.order(50);
    await expect.poll(() => stored(truespan, 'shop'), patiently).toEqual(pipeline.sent());

    await pipeline.order(50);
    pipeline.relay.leadTo(undefined);
    await Promise.all([truespan[ending](), pipeline.order(100)]);
    await pipeline.order(50);
    for (const signal of SIGNALS) {
      const retry = new RegExp(`Will retry.*"otelcol.signal": "${signal}"`);
      await expect.poll(pipeline.collector.errors, patiently).toMatch(retry);
    }

    truespan = await startGuardedTruespan({ dataDir });
    pipeline.relay.leadTo(portFor(truespan, protocol));
    await pipeline.order(50);
    await pipeline.stopService();
    await expect.poll(() => stored(truespan, 'shop'), patiently).toEqual(pipeline.sent());
    await pipeline.stop();
    expect(await stored(truespan, 'shop')).toEqual(pipeline.sent());
  },
);
