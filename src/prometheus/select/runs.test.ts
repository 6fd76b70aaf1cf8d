import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startInProcess } from '../../../test/support/in-process.ts';
import { memorySelect } from '../../../test/support/memory-select.ts';
import { counter, fromService, histogram, hoursAgo } from '../../../test/support/metrics.ts';
import { remoteWrite, type WrittenSeries } from '../../../test/support/remote-write.ts';
import { readNative } from '../../clickhouse/native-reader.ts';
import { evaluate } from '../../promql/evaluate.ts';
import type { Query, Result } from '../../promql/query.ts';
import type { StoredSeries } from '../../promql/select.ts';
import { evaluatePromql } from '../evaluate.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const FROM = hoursAgo(20) * 1000;
const OLD = hoursAgo(24 * 5) * 1000;

type Samples = NonNullable<WrittenSeries['samples']>;

/** Sixteen hours of a counter with resets. Each shape adds one thing that the tiers see differently from PromQL. */
function history(shape: string, seed: number): Samples {
  const length = 16 * 60;
  const gains = fc.sample(fc.integer({ min: 0, max: 200 }), { seed, numRuns: length, unbiased: true });
  let total = 1000;
  return gains.flatMap((gain, index): Samples => {
    total = gain === 0 ? 3 : total + gain / 4;
    const time = FROM + index * MINUTE + (shape === 'aligned' ? 0 : 7000 + gain);
    if (shape === 'sparse' && index % 17 !== 0) return [];
    if (shape === 'brief' && (index < 250 || index > 520)) return [];
    if (shape === 'gaps' && Math.floor(index / 70) % 3 === 1)
      return index % 70 === 0 ? [[time, 'stale']] : [];
    if (shape === 'infinite' && index === 400) return [[time, Number.POSITIVE_INFINITY]];
    return [[time, total]];
  });
}

const written = ['steady', 'aligned', 'sparse', 'brief', 'gaps', 'infinite'].flatMap((shape, seed) =>
  ['work_total', 'depth'].map((name) => ({
    labels: { __name__: name, shape },
    samples: history(shape, seed),
  })),
);

/** It restarts unseen: the first value after the new start time is higher than the last before it. */
const restarted = {
  labels: { __name__: 'work_total', job: 'otlp', otel_scope_name: 'test' },
  samples: Array.from({ length: 900 }, (_, index): [number, number] => [FROM + index * MINUTE + 1000, index]),
};

/** Counts below a bound, and above it. One shape loses some of a bucket, and another moves its bound. */
const histograms = ['steady', 'dip', 'moved'].flatMap((shape) =>
  Array.from({ length: 450 }, (_, index) => {
    const bucketCounts = [shape === 'dip' && index > 200 ? index - 150 : index, 3 * index];
    const bound = shape === 'moved' && index > 200 ? 2 : 1;
    const count = bucketCounts[0] + bucketCounts[1];
    const time = FROM / 1000 + index * 120 + 5;
    return {
      time,
      start: FROM / 1000,
      labels: { shape },
      explicitBounds: [bound],
      bucketCounts,
      count,
      sum: index * 1.5,
    };
  }),
);

const classic = new Map<string, { labels: Record<string, string>; samples: Samples }>();
for (const { time, labels, explicitBounds, bucketCounts, count, sum } of histograms) {
  const parts: [object, number][] = [
    [{ __name__: 'wait_bucket', le: String(explicitBounds[0]) }, bucketCounts[0]],
    [{ __name__: 'wait_bucket', le: '+Inf' }, count],
    [{ __name__: 'wait_sum' }, sum],
  ];
  for (const [own, value] of parts) {
    const key = JSON.stringify([own, labels]);
    if (!classic.has(key)) classic.set(key, { labels: { ...own, ...labels }, samples: [] });
    classic.get(key)?.samples.push([time * 1000, value]);
  }
}

const reference = memorySelect(
  [...written, restarted, ...classic.values()].map(
    ({ labels, samples }): StoredSeries => ({
      labels,
      times: Float64Array.from(samples, ([time]) => time),
      values: Float64Array.from(samples, ([, value]) => (value === 'stale' ? 0 : value)),
      stale: Uint8Array.from(samples, ([, value]) => Number(value === 'stale')),
    }),
  ),
);

let truespan: Awaited<ReturnType<typeof startInProcess>>;

beforeAll(async () => {
  truespan = await startInProcess();
  const old = ['old_total', 'old_level'].map((name) => ({
    labels: { __name__: name },
    samples: Array.from({ length: 240 }, (_, index): [number, number] => [
      OLD + index * 30_000 + 1000,
      index * 60,
    ]),
  }));
  expect(
    (await remoteWrite(`${truespan.url}/prometheus`, [...written, ...written.slice(0, 2), ...old])).status,
  ).toBe(204);
  const points = restarted.samples.map(([ms, value]) => ({
    time: ms / 1000,
    value,
    start: FROM / 1000 + (value < 450 ? 0 : 450 * 60),
  }));
  await truespan.sendJson('metrics', {
    resourceMetrics: [fromService('otlp', [counter('work', points), histogram('wait', histograms)])],
  });
}, 180_000);

afterAll(() => truespan.stop());

function rounded(result: Result) {
  if (!('series' in result)) throw new Error('Expected series.');
  const entries = result.series.map(({ labels, times, values }) => [
    `${labels.shape ?? labels.job} ${labels.le}`,
    [...times].map((time, index) => [time, Number(values[index]?.toPrecision(10))]),
  ]);
  return Object.fromEntries(entries);
}

async function compare(query: Query): Promise<void> {
  expect(rounded(await evaluatePromql(truespan.core, query))).toEqual(
    rounded(await evaluate(query, { select: reference })),
  );
}

test('answers from tiers and edges equal those from every point', async () => {
  const overTime = ['sum', 'count', 'avg', 'min', 'max'].map((name) => `${name}_over_time(depth`);
  const call = fc.oneof(
    fc.constantFrom('rate(work_total', 'increase(work_total', 'increase(wait_bucket', 'rate(wait_sum'),
    fc.constantFrom(...overTime, 'rate(depth', 'max_over_time(work_total'),
  );
  const span = fc
    .tuple(fc.constantFrom(1, 5, 7, 13), fc.constantFrom(0, 0, 1, 15_000, -20 * MINUTE))
    .map(([hours, more]) => hours * HOUR + more);
  await fc.assert(
    fc.asyncProperty(call, span, span, span, fc.nat(4), (start, lengthMs, afterMs, stepMs, steps) => {
      const startMs = FROM + afterMs;
      return compare({
        expression: `${start}[${lengthMs}ms])`,
        startMs,
        endMs: startMs + steps * stepMs,
        stepMs,
      });
    }),
    { seed: 7, numRuns: 30, endOnFailure: true },
  );
}, 240_000);

test('series that are thinned or folded give the answers of all their points', async () => {
  const expression = fc.constantFrom(
    'depth',
    'timestamp(work_total)',
    'wait_bucket',
    'rate(work_total[25m])',
    'max_over_time(work_total[29m])',
    'avg_over_time(depth[20m])',
  );
  await fc.assert(
    fc.asyncProperty(
      expression,
      fc.nat(HOUR),
      fc.integer({ min: 17, max: 29 }),
      async (expression, afterMs, minutes) => {
        const query = {
          expression,
          startMs: FROM + afterMs,
          endMs: FROM + 15 * HOUR,
          stepMs: minutes * MINUTE,
        };
        const options = { lookbackMs: 20 * MINUTE };
        expect(rounded(await evaluatePromql(truespan.core, query, options))).toEqual(
          rounded(await evaluate(query, { ...options, select: reference })),
        );
      },
    ),
    { seed: 3, numRuns: 20, endOnFailure: true },
  );
}, 120_000);

test('a selector that was asked before finds a new series, and a point that came late', async () => {
  const send = async (name: string, minutes: number[]) => {
    const samples: Samples = minutes.map((minute) => [FROM + minute * MINUTE, minute]);
    await remoteWrite(`${truespan.url}/prometheus`, [
      { labels: { __name__: 'arrivals', job: name }, samples },
    ]);
    await truespan.core.flush();
    const result = await evaluatePromql(truespan.core, {
      expression: 'arrivals[10m]',
      timeMs: FROM + 9 * MINUTE,
    });
    return 'series' in result && result.series.map(({ values }) => [...values]);
  };
  expect(await send('first', [1, 3])).toEqual([[1, 3]]);
  expect(await send('second', [5])).toEqual([[1, 3], [5]]);
  expect(await send('first', [2, 4])).toEqual([[1, 2, 3, 4], [5]]);
}, 60_000);

test.each([
  'increase(work_total{shape="steady"}[13h])',
  'avg_over_time(depth{shape="aligned"}[13h])',
  'rate(wait_bucket{shape="steady"}[13h])',
])(
  '%s reads the hourly tier, and few raw points',
  async (expression) => {
    const query = vi.spyOn(truespan.core.storage.engine, 'queryNative');
    await compare({ expression, timeMs: FROM + 14 * HOUR });
    const answers = await Promise.all(query.mock.results.map(({ value }) => value));
    const blocks = answers.flatMap((bytes) => [...readNative(bytes)]);
    expect(query.mock.calls.some(([statement]) => statement.render().text.includes('metric_1h'))).toBe(true);
    expect(blocks.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan((13 * 60) / 4);
    query.mockRestore();
  },
  60_000,
);

test(
  'a histogram that dips, or changes its bounds, is read from its points',
  () => compare({ expression: 'increase(wait_bucket[13h])', timeMs: FROM + 14 * HOUR }),
  60_000,
);

test('past raw retention an answer is approximate and says so, or is refused', async () => {
  const { confirmation } = await truespan.get('/api/retention/metrics/plan', { retention: '2d' });
  expect(
    (await truespan.call('PUT', '/api/retention/metrics', {}, { retention: '2d', confirm: confirmation }))
      .status,
  ).toBeLessThan(300);
  expect(OLD).toBeLessThan(Date.now() - 4 * DAY);
  const at = async (expression: string) => {
    const result = await evaluatePromql(truespan.core, { expression, timeMs: OLD + HOUR });
    expect(result.warnings).toEqual([expect.stringContaining('no longer kept')]);
    return 'series' in result ? result.series[0]?.values[0] : undefined;
  };
  expect(await at('rate(old_total[30m])')).toBeCloseTo(2, 1);
  expect(await at('old_level')).toBe(119 * 60);
  expect(await at('old_total')).toBeUndefined();
  await expect(at('count_over_time(old_level[30m])')).rejects.toThrow('count_over_time needs them');
}, 120_000);
