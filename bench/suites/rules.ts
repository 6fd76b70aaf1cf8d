import type { Command } from 'commander';
import { pino } from 'pino';
import { evaluateRules } from '../../src/alerts/evaluate.ts';
import { type Rule, ruleSchema } from '../../src/alerts/rule.ts';
import { signals } from '../../src/otlp/signals.ts';
import { INTERVAL } from '../../src/problems/evaluation.ts';
import { findProblems } from '../../src/problems/problems.ts';
import { loadConfig } from '../../src/server/load-config.ts';
import type { Truespan } from '../../src/server/start.ts';
import { fromMillis, inSeconds } from '../../src/time/time.ts';
import { encode } from '../encode.ts';
import { count } from '../options.ts';
import { amount, fail, judged, print, table } from '../output.ts';
import { scratchFolder, using } from '../stores.ts';
import { quantile, timed } from '../timing.ts';

interface Options {
  services: number;
  perMinute: number;
}

const MINUTE_MS = 60_000;
const HISTORY_MINUTES = 30;
const RUNS = 5;

/** A tenth of the time between evaluations. */
const BUDGET_MS = inSeconds(INTERVAL) * 100;

export function rulesSuite(program: Command): void {
  program
    .command('rules')
    .description('one evaluation of an alert rule for each of many services')
    .option('--services <count>', 'how many', count, 1000)
    .option('--per-minute <count>', 'spans of each', count, 60)
    .action(run);
}

/** An unwell service crosses the threshold of each of these, and no other service does. */
const FORMS = [
  { measure: 'errorRate', above: '20%', for: '5m', minSamples: 5 },
  { measure: 'p95', above: '1s', for: '5m' },
  { measure: 'p99', above: '1s', window: '15m', groupBy: 'endpoint' },
  { measure: 'avg', above: '1s', for: '10m', noData: 'alert' },
];
const isUnwell = (service: number): boolean => service % 21 === 0;

function rulesFor(count: number): Rule[] {
  return Array.from({ length: count }, (_, index) =>
    ruleSchema.parse({ name: `rule ${index}`, service: `service-${index}`, ...FORMS[index % FORMS.length] }),
  );
}

let spanCount = 0;

function spansOf(service: number, minuteMs: number, perMinute: number): object {
  const spans = Array.from({ length: perMinute }, (_, index) => {
    const start = BigInt(minuteMs + Math.floor((index * MINUTE_MS) / perMinute)) * 1_000_000n;
    const id = (++spanCount).toString(16);
    const spread = 2 ** (((spanCount * 7919) % 701) / 100);
    return {
      traceId: id.padStart(32, '0'),
      spanId: id.padStart(16, '0'),
      name: `endpoint-${'abcde'[index % 5]}`,
      kind: 2,
      startTimeUnixNano: `${start}`,
      endTimeUnixNano: `${start + BigInt(Math.round((spread + (isUnwell(service) ? 2000 : 0)) * 1e6))}`,
      status: { code: isUnwell(service) && index % 2 === 0 ? 2 : 0 },
    };
  });
  const attributes = [{ key: 'service.name', value: { stringValue: `service-${service}` } }];
  return { resource: { attributes }, scopeSpans: [{ spans }] };
}

async function run({ services, perMinute }: Options): Promise<void> {
  // Only this suite runs the engine in the benchmark's own process.
  const { startTruespan } = await import('../../src/server/start.ts');
  const config = loadConfig({ dataDir: await scratchFolder(), port: 0, grpcPort: 0 }, {});
  await using(startTruespan(config, pino({ level: 'silent' })), async ({ core, receiver }) => {
    const endMs = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
    for (let ago = HISTORY_MINUTES; ago > 0; ago--) {
      for (let first = 0; first < services; first += 100) {
        const resourceSpans = Array.from({ length: Math.min(100, services - first) }, (_, index) =>
          spansOf(first + index, endMs - ago * MINUTE_MS, perMinute),
        );
        await receiver.export('traces', encode({ resourceSpans }, signals.traces.request));
      }
    }
    await core.flush();
    const rows: string[][] = [];
    for (const share of [0.01, 0.1, 1])
      rows.push(await measure(core, rulesFor(Math.ceil(services * share)), endMs));
    print(
      `### Rules over ${amount(spanCount)} spans of ${amount(services)} services`,
      table(['Rules', 'Queries of telemetry', 'Median', 'Slowest', 'Budget'], rows, 0),
    );
  });
}

async function measure(core: Truespan['core'], rules: Rule[], endMs: number): Promise<string[]> {
  // As of a moment at which the last minute of the history is due.
  const dueMs = endMs + 30_000;
  let queries = 0;
  const counting: typeof core = {
    ...core,
    async begin(signal) {
      const reading = await core.begin(signal, fromMillis(dueMs));
      return {
        ...reading,
        query(query) {
          queries++;
          return reading.query(query);
        },
      };
    },
  };
  const times: number[] = [];
  while (times.length < RUNS)
    times.push(
      (await timed(() => evaluateRules(counting, rules, fromMillis(Math.max(Date.now(), dueMs))))).ms,
    );

  const at = fromMillis(Date.now() + MINUTE_MS);
  const problems = await findProblems(core.storage, at, { from: at, to: at });
  const firing = new Set(problems.map(({ service }) => service)).size;
  const planted = rules.filter((_, index) => isUnwell(index)).length;
  if (firing !== planted)
    fail(`${rules.length} rules`, `${planted} services are unwell, but ${firing} have a problem.`);
  const slowestMs = Math.max(...times);
  return [
    amount(rules.length),
    amount(queries / RUNS),
    amount(quantile(times, 0.5), ' ms'),
    judged(amount(slowestMs, ' ms'), slowestMs < BUDGET_MS),
    amount(BUDGET_MS, ' ms'),
  ];
}
