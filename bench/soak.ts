import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { TraceRequest } from '../src/otlp/model.ts';
import type { Verdict } from '../src/rollup/verify.ts';
import type { Status } from '../src/system/answers.ts';
import { exchange, readText } from './http.ts';
import { watchPeakMemory } from './processes.ts';
import type { Side } from './side.ts';
import { Load } from './soak-load.ts';
import { SPANS_A_REQUEST } from './soak-traffic.ts';
import { type Ending, having, judge, megabytes, quantileMs, type Sample } from './soak-verdict.ts';
import { startTruespan } from './truespan.ts';

const OVERLOAD = 2;
const READERS = 2;
const MAX_CALIBRATION_MS = 20_000;
const SHORTEST_STRETCH_MS = 10_000;
const MOST_STRETCHES = 21;
const LOOKUPS = 100;

const COLUMNS = [
  'second',
  'offered/s',
  'taken/s',
  '503s',
  'ack p99 ms',
  'read p50 ms',
  'memory MB',
  'spool MB',
  'parts',
];
const printRow = (cells: (string | number)[]): void =>
  console.log(cells.map((cell) => String(cell).padStart(12)).join(''));

async function watch(side: Side, load: Load, forMs: number): Promise<Sample[]> {
  const stretches = Math.max(3, Math.min(MOST_STRETCHES, Math.floor(forMs / SHORTEST_STRETCH_MS)));
  const samples: Sample[] = [];
  const startMs = performance.now();
  printRow(COLUMNS);
  for (let fromMs = startMs; samples.length < stretches; fromMs = performance.now()) {
    const peakMemory = watchPeakMemory(side.pids);
    await sleep(forMs / stretches);
    const { spool, storage }: Status = JSON.parse(await readText(`${side.readUrl}/api/status`));
    const [exports, reads] = [load.exports.splice(0), load.reads.splice(0)];
    const parts = Math.max(...storage.tables.map((table) => table.parts));
    const peakMemoryBytes = peakMemory();
    samples.push({ exports, reads, peakMemoryBytes, parts });

    const rate = (requests: unknown[]): number =>
      Math.round((requests.length * SPANS_A_REQUEST * 1000) / (performance.now() - fromMs));
    const taken = having('ok', exports);
    printRow([
      Math.round((performance.now() - startMs) / 1000),
      rate(exports),
      rate(taken),
      having('busy', exports).length,
      quantileMs(taken, 0.99),
      quantileMs(reads, 0.5),
      megabytes(peakMemoryBytes),
      megabytes(spool.bytes),
      parts,
    ]);
  }
  return samples;
}

async function countCopies(side: Side, { traceId, spanId }: Load['acknowledged'][number]): Promise<number> {
  const { text } = await exchange(`${side.readUrl}/api/traces/${traceId}`);
  const { resourceSpans = [] }: Partial<TraceRequest> = JSON.parse(text);
  const spans = resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scoped) => scoped.spans));
  return spans.filter((span) => span.spanId === spanId).length;
}

async function inspect(side: Side, { acknowledged }: Load): Promise<Ending> {
  const faults: string[] = [];
  const noteFault = ({ message }: Error): void => void faults.push(message);
  const startMs = performance.now();
  await side.flush().catch(noteFault);
  const drainSeconds = (performance.now() - startMs) / 1000;

  const copies: number[] = [];
  const every = Math.ceil(acknowledged.length / LOOKUPS);
  for (const request of acknowledged.filter((_, index) => index % every === 0))
    copies.push(await countCopies(side, request));
  await readText(`${side.readUrl}/api/verify`, '').then((text) => {
    const { differences }: Verdict = JSON.parse(text);
    faults.push(...differences.map(({ table, from }) => `${table} differs in the hour from ${from}`));
  }, noteFault);
  const { records: storedSpans } = await side.storage();
  return {
    drainSeconds,
    acknowledgedSpans: acknowledged.length * SPANS_A_REQUEST,
    storedSpans,
    copies,
    faults,
  };
}

const command = new Command('npm run bench:soak --')
  .description(
    'Offers Truespan twice the spans that it can take, with readers, and judges how it bears them.',
  )
  .option('--minutes <count>', 'how long the overload lasts', Number, 20)
  .parse();
const forMs = command.opts<{ minutes: number }>().minutes * 60_000;
if (!(forMs > 0)) command.error('error: --minutes needs a number above 0');

const directory = await mkdtemp(join(tmpdir(), 'truespan-soak-'));
process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
const side = await startTruespan(directory, 'spans');
const load = new Load(side);
const capacity = await load.capacity(Math.min(MAX_CALIBRATION_MS, forMs / 4));
console.log(
  `With no readers it took ${Math.round(capacity)} spans a second. Offering ${OVERLOAD} times that.`,
);

const end = new AbortController();
const running = [
  load.offer(OVERLOAD * capacity, end.signal),
  ...Array.from({ length: READERS }, () => load.read(end.signal)),
];
const samples = await watch(side, load, forMs);
end.abort();
await Promise.all(running);
samples.at(-1)?.exports.push(...load.exports);
samples.at(-1)?.reads.push(...load.reads);

const checks = judge(samples, await inspect(side, load));
await side.stop();
for (const { name, met, found } of checks) console.log(`${met ? 'met   ' : 'MISSED'}  ${name}: ${found}`);
if (checks.some(({ met }) => !met)) process.exitCode = 1;
