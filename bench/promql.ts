// Times dashboard queries on Truespan and on the `prometheus` on the PATH, after writing the same samples to both.
// npm run bench:promql [--series 10000] [--hours 168] [--interval 60] [--repeats 5] [--keep DIR]
// A folder that was kept is not filled again.
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { startPrometheus } from '../test/support/prometheus.ts';
import { askPrometheus, remoteWrite, type WrittenSeries } from '../test/support/remote-write.ts';
import { startTruespan } from './truespan.ts';

const HOUR_MS = 3_600_000;
const SAMPLES_A_REQUEST = 50_000;
const POINTS_A_CHART = 1000;

/** Prometheus refuses samples that are over an hour older than its newest, so time advances for all series together. */
const MS_A_ROUND = HOUR_MS / 2;

const text = { type: 'string' } as const;
const count = (fallback: number) => z.coerce.number().int().positive().default(fallback);
const options = z
  .object({
    series: count(10_000),
    hours: count(168),
    interval: count(60),
    repeats: count(5),
    keep: z.string().optional(),
  })
  .parse(
    parseArgs({ options: { series: text, hours: text, interval: text, repeats: text, keep: text } }).values,
  );

interface Source {
  labels: Record<string, string>;
  value(second: number): number;
}

/** Twenty series: six counters, a histogram of ten, and four gauges. Ten jobs share the instances. */
function instance(number: number): Source[] {
  const target = { job: `job-${number % 10}`, instance: `host-${number}` };
  const counter = (name: string, labels: object, rate: number): Source => ({
    labels: { __name__: name, ...target, ...labels },
    value: (second) => 1e6 + Math.floor(rate * (second + 500 * Math.sin(second / 900 + number))),
  });
  const bounds = ['0.01', '0.05', '0.1', '0.25', '0.5', '1', '5', '+Inf'];
  return [
    ...['/a', '/b', '/c'].flatMap((path) => [
      counter('http_requests_total', { path, code: '200' }, 5 + (number % 7)),
      counter('http_requests_total', { path, code: '500' }, 0.1),
    ]),
    ...bounds.map((le, index) => counter('latency_seconds_bucket', { le }, index + 1)),
    counter('latency_seconds_count', {}, bounds.length),
    counter('latency_seconds_sum', {}, 2),
    ...['heap', 'stack', 'cache', 'code'].map((area, index) => ({
      labels: { __name__: 'memory_bytes', ...target, area },
      value: (second: number) => Math.round(1e8 * (2 + Math.sin(second / 700 + number + index))),
    })),
  ];
}

/** `range` is what Grafana would put for its rate interval. */
const queriesFor = (range: string): string[] => [
  `sum by (code) (rate(http_requests_total{job="job-0"}[${range}]))`,
  `sum by (job) (rate(http_requests_total{code="500"}[${range}]))`,
  `histogram_quantile(0.8, sum by (le) (rate(latency_seconds_bucket{job="job-0"}[${range}])))`,
  'sum by (area) (memory_bytes{job="job-0"})',
  `max(max_over_time(memory_bytes{area="heap"}[${range}]))`,
];

async function load(urls: string[], fromMs: number, toMs: number): Promise<void> {
  const sources = Array.from({ length: Math.ceil(options.series / 20) }, (_, number) =>
    instance(number),
  ).flat();
  const intervalMs = options.interval * 1000;
  const each = Math.ceil(MS_A_ROUND / intervalMs);
  const size = Math.ceil(SAMPLES_A_REQUEST / each);
  for (let roundMs = fromMs; roundMs < toMs; roundMs += each * intervalMs) {
    // The odd milliseconds keep samples off the start of any range, which only Prometheus 2 includes.
    const times = Array.from({ length: each }, (_, index) => roundMs + index * intervalMs + 137).filter(
      (ms) => ms < toMs,
    );
    for (let first = 0; first < sources.length; first += size) {
      const series = sources.slice(first, first + size).map(
        ({ labels, value }): WrittenSeries => ({
          labels,
          samples: times.map((ms) => [ms, value((ms - fromMs) / 1000)]),
        }),
      );
      await Promise.all(urls.map((url) => write(url, series)));
    }
  }
}

async function write(url: string, series: WrittenSeries[]): Promise<void> {
  const response = await remoteWrite(url, series);
  const body = await response.text();
  if (response.status === 503)
    return new Promise((resolve) => setTimeout(resolve, 1000)).then(() => write(url, series));
  if (!response.ok) throw new Error(`${url} refused samples: ${body}`);
}

/** The median time after one run to warm up, and the sum of all values, by which the two answers are compared. */
async function measure(
  url: string,
  path: string,
  form: Record<string, string | number>,
): Promise<{ ms: number; sum: number }> {
  const times: number[] = [];
  let sum = 0;
  for (let run = 0; run <= options.repeats; run++) {
    const began = performance.now();
    const { data, error, warnings } = await askPrometheus(url, path, form);
    if (error ?? warnings) throw new Error(`${url} answered ${form.query} with: ${error ?? warnings}`);
    if (run > 0) times.push(performance.now() - began);
    const result: { value: [number, string]; values?: [number, string][] }[] = data.result;
    sum = result
      .flatMap(({ value, values = [value] }) => values)
      .reduce((total, [, value]) => total + Number(value), 0);
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1] as number, sum };
}

async function compare(ours: string, theirs: string, end: number): Promise<void> {
  console.log(
    '| Hours | Query | Truespan, ms | Prometheus, ms | Ratio | Answers |\n| --- | --- | --- | --- | --- | --- |',
  );
  for (const hours of new Set([1, options.hours])) {
    // The oldest hour is left for the first range to reach back into.
    const length = Math.max(hours - 1, 1) * 3600;
    const step = Math.max(options.interval, Math.round(length / POINTS_A_CHART / 60) * 60);
    const range = `${Math.max(step + options.interval, 4 * options.interval)}s`;
    const asked: [string, Record<string, string | number>][] = [
      ...queriesFor(range).map((query): (typeof asked)[number] => [
        'query_range',
        { query, start: end - length, end, step },
      ]),
      ['query', { query: `sum(increase(http_requests_total{code="500"}[${length}s]))`, time: end }],
    ];
    for (const [path, form] of asked) {
      const [own, peer] = [await measure(ours, path, form), await measure(theirs, path, form)];
      const agree = Math.abs(own.sum - peer.sum) <= 1e-9 * Math.abs(peer.sum);
      if (!agree) process.exitCode = 1;
      const figures = [
        own.ms.toFixed(0),
        peer.ms.toFixed(0),
        (own.ms / peer.ms).toFixed(2),
        agree ? 'agree' : 'DIFFER',
      ];
      console.log(`| ${[hours, `\`${form.query}\``, ...figures].join(' | ')} |`);
    }
  }
}

// By default the oldest samples would expire while they are written.
process.env.TRUESPAN_RETENTION = '15d';

const directory = options.keep ?? (await mkdtemp(join(tmpdir(), 'truespan-promql-')));
const truespan = await startTruespan(join(directory, 'truespan'), 'metric_points');
const prometheus = await startPrometheus(join(directory, 'prometheus'));
try {
  const filledUntil = join(directory, 'filled-until');
  const ours = `${truespan.readUrl}/prometheus`;
  if (!existsSync(filledUntil)) {
    const nowMs = Math.floor(Date.now() / 600_000) * 600_000;
    await load([ours, prometheus.url], nowMs - options.hours * HOUR_MS, nowMs);
    await writeFile(filledUntil, String(nowMs));
  }
  const toMs = Number(await readFile(filledUntil, 'utf8'));
  await truespan.flush();
  console.log(`${options.series} series, a sample every ${options.interval} s for ${options.hours} h.\n`);
  await compare(ours, prometheus.url, toMs / 1000);
} finally {
  await Promise.all([truespan.stop(), prometheus.stop()]);
  if (!options.keep) await rm(directory, { recursive: true, force: true });
}
