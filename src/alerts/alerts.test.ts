import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { counter, fromService, gauge } from '../../test/support/metrics.ts';
import { requestSpans, steadily } from '../../test/support/requests.ts';
import { MINUTE, text } from '../../test/support/spans.ts';
import { trusted } from '../clickhouse/sql.ts';
import { findProblems } from '../problems/problems.ts';
import { EPOCH, fromMillis, now } from '../time/time.ts';
import { evaluateRules } from './evaluate.ts';
import { ruleSchema } from './rule.ts';

// The tests choose the time of each evaluation, so the process must not evaluate by its own clock.
vi.mock('../server/jobs.ts', () => ({ startJobs: () => async () => {} }));

const ORIGIN = Math.floor(Date.now() / (60 * MINUTE)) * 60 * MINUTE - 180 * MINUTE;
const timeOf = (minute: number) => new Date(ORIGIN + minute * MINUTE).toISOString();
const minuteOf = (time: string | null) => time && (Date.parse(time) - ORIGIN) / MINUTE;
const within = (minute: number, ...stretches: number[][]) =>
  stretches.some(([from, to]) => minute >= from && minute < to);

const random = fc.sample(
  fc.record({
    service: fc.constantFrom('a', "b'\\"),
    at: fc.integer({ min: ORIGIN - 10 * MINUTE, max: ORIGIN + 10 * MINUTE }),
    ms: fc.integer({ min: 1, max: 900 }),
    failed: fc.boolean(),
    weight: fc.constantFrom(1, 4),
    attributes: fc.record({ items: fc.nat(99).map(String), zone: fc.constantFrom('x', 'y') }),
  }),
  { seed: 2, numRuns: 300, unbiased: true },
);

// pay fails briefly at 2 and for long from 6 to 11; mail falls silent from 5 to 12; rare fails its few requests.
const planted = [
  ...steadily(ORIGIN, [-20, 20], 10, (index, minute) => ({
    service: 'pay',
    failed: index < 5 && within(minute, [2, 3], [6, 11]),
  })),
  ...steadily(ORIGIN, [-20, 5], 4, (_, minute) => ({ service: 'mail', failed: minute >= 3 })),
  ...steadily(ORIGIN, [12, 20], 4, () => ({ service: 'mail' })),
  ...steadily(ORIGIN, [0, 20], 1, () => ({ service: 'rare', failed: true })),
].map((request) => ({ ...request, env: 'planted' }));

const logRecords = steadily(ORIGIN, [4, 7], 3, () => ({ service: 'pay' })).map(({ at }) => ({
  timeUnixNano: `${at}000000`,
  severityNumber: 17,
  body: { stringValue: 'card declined' },
}));

// Every 20 seconds. The queue is deep from 5 to 9 on one pod, and jobs stall from 6 to 10.
const ticks = Array.from({ length: 90 }, (_, tick) => (tick - 29.5) / 3);
const secondOf = (minute: number) => ORIGIN / 1000 + minute * 60;
const metrics = [
  gauge(
    'queue.depth',
    ['one', 'two'].flatMap((pod) =>
      ticks.map((minute) => ({
        time: secondOf(minute),
        labels: { pod },
        value: pod === 'one' && within(minute, [5, 9]) ? 100 : 0,
      })),
    ),
  ),
  counter(
    'jobs',
    ticks.map((minute) => ({
      time: secondOf(minute),
      start: secondOf(-10),
      value: 20 * ticks.filter((each) => each <= minute && !within(each, [6, 10])).length,
    })),
  ),
];

let truespan;
beforeAll(async () => {
  truespan = await startInProcess({ rules: [{ name: 'from the file', above: 1e9 }] });
  const resource = { attributes: [text('service.name', 'pay')] };
  await truespan.sendJson('logs', { resourceLogs: [{ resource, scopeLogs: [{ logRecords }] }] });
  await truespan.sendJson('metrics', { resourceMetrics: [fromService('pay', metrics)] });
  await truespan.send(requestSpans([...random, ...planted]));
});
afterAll(() => truespan.stop());

const replay = (rule, to = 16) =>
  truespan.post('/api/alerts/replay', { from: timeOf(0), to: timeOf(to) }, { name: 'r', ...rule });

const evaluateAt = (minute: number, rules, context = truespan.core) =>
  evaluateRules(
    context,
    rules.map((rule) => ruleSchema.parse(rule)),
    fromMillis(ORIGIN + (minute + 0.5) * MINUTE),
  );

/** The product, but with readings that `change` has altered. */
const altered = (change) => ({
  ...truespan.core,
  async begin(...given) {
    const reading = await truespan.core.begin(...given);
    return { ...reading, ...change(reading) };
  },
});

const openProblems = () => findProblems(truespan.core.storage, now(), { from: EPOCH, to: EPOCH });

test.each([
  ...['count', 'rate', 'errorRate', 'avg', 'sum', 'min', 'max', 'p0', 'p50', 'p99.9'].map((each) => [
    each,
    undefined,
  ]),
  ...['avg', 'sum', 'max', 'p90'].map((each) => [each, 'items']),
])('%s of %s over a sliding window equals a plain computation', async (measure, of) => {
  const groupBy = measure.length % 2 ? 'service' : 'zone';
  const { series } = await replay({ measure, of, groupBy, env: 'production', window: '3m', above: 0.5 }, 9);
  expect(series).toHaveLength(2);
  for (const { group, values } of series) {
    expect(values).toHaveLength(10);
    for (const [minute, value] of values.entries()) {
      const each = random
        .filter(({ service, attributes }) => [service, attributes.zone].includes(group[groupBy]))
        .filter(({ at }) => within((at - ORIGIN) / MINUTE, [minute - 3, minute]))
        .flatMap((request) => Array(request.weight).fill(request));
      const numbers = each
        .map(({ ms, attributes }) => (of ? Number(attributes.items) : ms))
        .sort((a, b) => a - b);
      const [count, sum] = [each.length, numbers.reduce((a, b) => a + b)];
      const expected =
        {
          ...{ count, sum, rate: count / 180, avg: sum / count, min: numbers[0], max: numbers.at(-1) },
          errorRate: each.filter(({ failed }) => failed).length / count,
        }[measure] ?? numbers[Math.max(0, Math.ceil((count * Number(measure.slice(1))) / 100) - 1)];
      expect(Math.abs(value - expected)).toBeLessThanOrEqual(
        expected * (measure[0] === 'p' && !of ? 0.011 : 1e-9),
      );
    }
  }
});

const errors = { measure: 'errorRate', above: '10%', window: '1m', env: 'planted' };
const depth = { signal: 'metrics', metric: 'queue.depth', service: 'pay', window: '2m', above: 60 };
const jobs = { signal: 'metrics', metric: 'jobs', service: 'pay', window: '3m' };
const cases = [
  [{ name: 'deepest', ...depth, measure: 'max', groupBy: 'pod', minSamples: 6 }, ['pay 6-11']],
  [{ name: 'too few', ...depth, measure: 'max', groupBy: 'pod', minSamples: 7 }, []],
  [{ name: 'mean', ...depth, measure: 'avg', label: 'pod=one' }, ['pay 8-10']],
  [{ name: 'stalled', ...jobs, measure: 'rate', below: 0.5 }, ['pay 8-12']],
  [{ name: 'few jobs', ...jobs, measure: 'increase', below: 1 }, ['pay 9-11']],

  [{ name: 'at once', ...errors, service: 'pay' }, ['pay 3-4', 'pay 7-12']],
  [{ name: 'patient', ...errors, service: 'pay', for: '2m' }, ['pay 9-12']],
  [{ name: 'sliding', ...errors, q: 'service:pay', window: '4m', above: 0.2 }, ['pay 8-14']],
  [{ name: 'grouped', ...errors, groupBy: 'service', minSamples: 2, for: '1m' }, ['mail 5-6', 'pay 8-12']],
  [{ name: 'keeping', ...errors, service: 'mail', noData: 'keep' }, ['mail 4-13']],
  [{ name: 'missing', ...errors, above: 1, groupBy: 'service', noData: 'alert', for: '2m' }, ['mail 8-13']],
  [{ name: 'quiet', window: '2m', below: 1, env: 'planted', groupBy: 'service' }, ['mail 7-13']],
  [{ name: 'never seen', service: 'nobody', below: 1 }, ['nobody 0-null']],
  [
    { name: 'logs', signal: 'logs', q: 'service:pay level:error declined', window: '2m', above: 3 },
    ['pay 6-8'],
  ],
] as const;

test.each(cases)('the replay of $name fires when the data says', async (rule, expected) => {
  const { firings } = await replay(rule);
  expect(firings.map(({ group, from, to }) => `${group.service} ${minuteOf(from)}-${minuteOf(to)}`)).toEqual(
    expected,
  );
});

test('the worker opens and ends just the problems that the replay shows', async () => {
  for (let minute = 0; minute <= 14; minute++)
    await evaluateAt(
      minute,
      cases.map(([rule]) => rule),
    );
  const { problems } = await truespan.get('/api/problems', { from: timeOf(0) });
  const floor = (time) => (time ? Math.floor(minuteOf(time)) : null);
  expect(
    problems
      .map(
        ({ title, service, openedAt, resolved }) =>
          `${title.split(':')[0]} ${service} ${floor(openedAt)}-${floor(resolved?.at)}`,
      )
      .sort(),
  ).toEqual(cases.flatMap(([{ name }, firings]) => firings.map((firing) => `${name} ${firing}`)).sort());

  const patient = problems.find(({ title }) => title === 'patient');
  expect(patient).toMatchObject({
    startedAt: timeOf(6),
    reason: 'The error rate was 50% over 1m, from 10 spans. That is above 10%.',
  });
  const window = { from: timeOf(6), to: timeOf(11) };
  const chart = await truespan.get('/api/explore', { ...patient.chart.parameters, ...window });
  expect(chart.series[0].total).toBe(0.5);
  const { spans } = await truespan.get('/api/spans', { ...patient.evidence[0].link.parameters, ...window });
  expect(spans).toHaveLength(25);
});

test('a failed query or a stuck spool is reported, and resolves nothing', async () => {
  const rule = { name: 'held', ...errors, service: 'rare' };
  await truespan.post('/api/alerts', {}, rule);
  const state = async () => (await truespan.get('/api/alerts')).rules.map(({ state }) => state);
  await evaluateAt(20, [rule]);
  const [{ id }] = await openProblems();
  expect(await state()).toEqual(['quiet', 'firing']);

  await evaluateAt(
    25,
    [rule],
    altered((reading) => ({ query: () => reading.query(trusted("SELECT throwIf(1, 'oops')")) })),
  );
  expect(await openProblems()).toMatchObject([
    { title: 'The rule held cannot be evaluated', reason: expect.stringMatching(/oops/) },
    { id },
  ]);
  expect(await state()).toEqual(['quiet', 'failing']);

  const absent = { name: 'absent', service: 'pay', below: 1 };
  await evaluateAt(
    30,
    [rule, absent],
    altered(() => ({ loadedUntil: fromMillis(ORIGIN) })),
  );
  expect(await openProblems()).toMatchObject([{ title: 'Rules on spans lack data' }, { id }]);

  await evaluateAt(31, [rule]);
  expect([await openProblems(), await state()]).toEqual([[], ['quiet', 'quiet']]);
});

test('a rule waits for what is still in the spool', async () => {
  const rule = { name: 'waiting', service: 'pay', window: '1m', below: 1 };
  const later = fromMillis(ORIGIN + 20.6 * MINUTE);
  await evaluateAt(
    24,
    [rule],
    altered(() => ({ loadedUntil: later })),
  );
  expect(await openProblems()).toEqual([]);
  await evaluateAt(32, [rule]);
  expect(await openProblems()).toMatchObject([{ title: 'waiting' }]);
  await evaluateAt(33, [{ ...rule, service: 'mail' }]);
  expect(await openProblems()).toMatchObject([{ service: 'mail' }]);
  await evaluateAt(34, [{ ...rule, service: 'mail', enabled: false }]);
  expect(await openProblems()).toEqual([]);
});

test('a rule on a metric decides nothing while its tiers are too far behind to be made up for', async () => {
  const rule = {
    name: 'deep',
    signal: 'metrics',
    metric: 'queue.depth',
    measure: 'max',
    window: '1m',
    below: 1e9,
  };
  const flooded = altered(({ query }) => ({
    unmarkedMinutes: async () => [secondOf(6)],
    query: (asked) =>
      /AS minute, toFloat64\(count/.test(asked.render().text) ? [{ minute: 0, total: 1e9 }] : query(asked),
  }));
  await evaluateAt(7, [rule], flooded);
  expect(await openProblems()).toMatchObject([{ title: 'The rule deep cannot be evaluated' }]);
  await evaluateAt(35, []);
});

test('the number of queries does not grow with the number of services', async () => {
  const queries = vi.spyOn(truespan.core.storage.engine, 'query');
  async function queriesFor(services: number, minute: number) {
    const rules = Array.from({ length: services }, (_, n) => [
      { name: `errors ${n}`, service: `s${n}`, measure: 'errorRate', above: n / 1000 },
      { name: `logs ${n}`, signal: 'logs', q: `level:error service:s${n}`, above: n },
      { name: `silent ${services} ${n}`, service: `s${n}`, below: 1 },
    ]).flat();
    queries.mockClear();
    await evaluateAt(minute, rules);
    return queries.mock.calls.length;
  }
  expect(await queriesFor(300, 40)).toBeLessThanOrEqual(await queriesFor(2, 41));
  expect(await openProblems()).toHaveLength(2);
  queries.mockRestore();
});

test('a question that means nothing for a metric is refused', async () => {
  await expect(replay({ ...jobs, measure: 'avg', above: 1 })).rejects.toThrow(/400: avg means nothing/);
});

test('a replay that is too large or too recent is refused', async () => {
  const detail = async (query, more = {}) =>
    (await truespan.call('POST', '/api/alerts/replay', query, { name: 'r', above: 1, ...more })).body.detail;
  expect(await detail({ from: 'now-15d' })).toMatch(/at most 14 days/);
  expect(await detail({ from: 'now-7d' }, { window: '1d' })).toMatch(/shorter time/);
  expect(await detail({ from: 'now-5s' })).toMatch(/No evaluation/);
});

const promql = (expression: string, more = {}) => ({ name: 'deep', signal: 'promql', expression, ...more });

// The last point before minute 6 is the first deep one that an evaluation sees, and that before 10 is shallow again.
test.each([
  [promql('queue_depth > 50'), [['one', 6, 10, 100]]],
  [promql('queue_depth', { above: 50, for: '2m' }), [['one', 8, 10, 100]]],
  [promql('queue_depth{pod="one"} > 50 < 0'), []],
  [promql('(queue_depth > 50) * 0'), [['one', 6, 10, 0]]],
  [promql('(queue_depth > 50) / 0'), [['one', 6, 10, null]]],
  [
    promql('queue_depth{pod="one"} / queue_depth', { above: 2, noData: 'alert' }),
    [
      ['one', 0, 6, null],
      ['one', 10, null, null],
    ],
  ],
  [promql('absent(nothing)'), [[undefined, 0, null, 1]]],
  [promql('scalar(max(queue_depth))', { above: 50 }), [[undefined, 6, 10, 100]]],
])('the PromQL rule %j is replayed', async (rule, expected) => {
  const { firings } = await replay(rule);
  expect(
    firings.map(({ group, from, to, worst }) => [group.pod, minuteOf(from), minuteOf(to), worst]),
  ).toEqual(expected);
});

test('each series of a PromQL rule has a problem, which a failed evaluation leaves open', async () => {
  const rule = promql('sum by (job, pod) (queue_depth) >= 0 and on () max(queue_depth) > 50');
  await evaluateAt(42, []);
  await evaluateAt(7, [rule]);
  const problems = (await openProblems()).sort((a, b) => a.title.localeCompare(b.title));
  expect(problems).toMatchObject([
    { title: 'deep: job pay, pod one', service: 'pay', reason: expect.stringContaining('gave 100.') },
    { title: 'deep: job pay, pod two', chart: { parameters: { label: ['job=pay', 'pod=two'] } } },
  ]);
  await evaluateAt(8, [promql('queue_depth + on (job) queue_depth')]);
  expect(await openProblems()).toHaveLength(3);
  await evaluateAt(9, [rule]);
  expect((await openProblems()).map(({ id }) => id).sort()).toEqual(problems.map(({ id }) => id).sort());
  await evaluateAt(10, [rule]);
  expect(await openProblems()).toEqual([]);
});

test.each([
  [promql('sum('), /expression.*parse error/],
  [promql('up[5m]'), /instant vector/],
  [{ signal: 'promql' }, /needs it/],
  [promql('up', { window: '1h' }), /window.*does not take it/],
  [promql('up', { noData: 'alert' }), /absent/],
  [promql('up', { above: 1, below: 2 }), /either above or below/],
  [{ expression: 'up', above: 1 }, /expression.*does not take it/],
])('the rule %j is refused', (rule, reason) => expect(replay(rule)).rejects.toThrow(reason));

test('a PromQL rule can be saved again as it is listed', async () => {
  await truespan.post('/api/alerts', {}, promql('up\n  == 0', { for: '5m' }));
  const { rule, condition } = (await truespan.get('/api/alerts')).rules.find(
    ({ rule }) => rule.name === 'deep',
  );
  expect(condition).toBe('up == 0 for 5m');
  expect((await truespan.call('PUT', '/api/alerts/deep', {}, rule)).status).toBeLessThan(300);
});
