import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { readText } from '../http.ts';
import { deliver } from '../ingest.ts';
import { count, prepare, type WorkloadOptions, withWorkloadOptions } from '../options.ts';
import { amount, attempt, print, table } from '../output.ts';
import type { ReadRow } from '../rows/row.ts';
import { type Sending, sendAll } from '../send.ts';
import { type Side, settle } from '../side.ts';
import { scratchFolder, startSide, using } from '../stores.ts';
import { quantile, timed } from '../timing.ts';
import { tracesSubject } from '../traces.ts';
import { type Dataset, loadWorkload } from '../workload.ts';

interface Options extends WorkloadOptions {
  pace: number;
}

interface Phase {
  title: string;
  /** Milliseconds, for each row. */
  times: number[][];
  spansPerSecond: number;
}

const requestSize = 8192;
const sending: Sending = { signal: 'traces', transport: 'protobuf', concurrency: 10 };
const { rows } = tracesSubject;
const LEAST_ROUNDS = 3;

export function busySuite(program: Command): void {
  const command = program
    .command('busy')
    .description('reads of spans at rest, during steady ingest, and while ingest runs as fast as it can')
    .option('--pace <count>', 'spans a second in the steady part', count, 10_000);
  withWorkloadOptions(
    command,
    2_000_000,
    'spans: a third come first, a tenth at that pace, then the rest',
  ).action(run);
}

async function run(options: Options): Promise<void> {
  const recipe = { subject: tracesSubject, records: options.records, requestSize };
  if (!(await prepare([recipe], options))) return;
  const { dataset, requests } = await loadWorkload(recipe, true);
  const waiting = [...requests];
  const [first, steady] = [1 / 3, 1 / 10].map((share) =>
    waiting.splice(0, Math.ceil(requests.length * share)),
  ) as [Buffer[], Buffer[]];
  // The windows take in all that will come, as a window that ends now does. The traces are among the first.
  const asked = { ...dataset, traceIds: dataset.traceIds.slice(0, dataset.traceIds.length >> 2) };

  const phases = await using(startSide('truespan', await scratchFolder(), tracesSubject), async (side) => {
    await deliver(side, first, sending, first.length * requestSize);
    await settle(side, 2000);
    const read = readerOf(side, asked);
    await read('Warming up', 0, async () => {});
    return [
      await read('At rest', 0, async () => {}),
      await read('Steady ingest', steady.length, () => sendSteadily(side, steady, options.pace)),
      await read('Ingest at its limit', waiting.length, () =>
        deliver(side, waiting, sending, dataset.records),
      ),
    ];
  });
  const cellOf = (times: number[] = []): string =>
    [0.5, 1].map((q) => amount(quantile(times, q))).join(' / ');
  print(
    '### Reads during ingest',
    'The median and the slowest answer, in milliseconds, with one reader that never pauses.',
    table(
      ['Question', ...phases.map(({ title }) => title)],
      [
        ...rows.map(({ name }, index) => [name, ...phases.map(({ times }) => cellOf(times[index]))]),
        ['Spans a second meanwhile', ...phases.map(({ spansPerSecond }) => amount(spansPerSecond))],
      ],
    ),
  );
}

async function sendSteadily(side: Side, requests: Buffer[], pace: number): Promise<void> {
  for (const request of requests)
    await Promise.all([sendAll(side, [request], sending), sleep((requestSize / pace) * 1000)]);
}

/** Asks the rows in rounds for as long as `ingest` runs, or a few rounds if it sends no requests. */
function readerOf(side: Side, dataset: Dataset) {
  let turn = 0;
  async function ask(row: ReadRow): Promise<number | undefined> {
    const questions = row.questions(dataset);
    const path = row.path(questions[turn % questions.length] as (typeof questions)[number]);
    return (await attempt(row.name, () => timed(() => readText(side.readUrl + path))))?.ms;
  }

  return async (title: string, requests: number, ingest: () => Promise<unknown>): Promise<Phase> => {
    console.error(title);
    const times = rows.map((): number[] => []);
    let isSending = requests > 0;
    const sent = timed(ingest).finally(() => {
      isSending = false;
    });
    const reading = async (): Promise<void> => {
      for (let round = 0; isSending || (requests === 0 && round < LEAST_ROUNDS); round++, turn++) {
        for (const [index, row] of rows.entries()) {
          const ms = isSending || requests === 0 ? await ask(row) : undefined;
          if (ms !== undefined) times[index]?.push(ms);
        }
      }
    };
    const [{ ms }] = await Promise.all([sent, reading()]);
    return { title, times, spansPerSecond: requests && (requests * requestSize * 1000) / ms };
  };
}
