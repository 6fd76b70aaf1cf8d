import { rm } from 'node:fs/promises';
import type { Command } from 'commander';
import type { OtlpSignalName } from '../../src/otlp/signals.ts';
import { deliver, type IngestFigures, measureIngest } from '../ingest.ts';
import {
  counts,
  onlyOption,
  prepare,
  someOf,
  type WorkloadOptions,
  withWorkloadOptions,
} from '../options.ts';
import { amount, attempt, print } from '../output.ts';
import { type IngestRow, ingestTable, MEASURES, PLURALS } from '../report.ts';
import { type Transport, transports } from '../send.ts';
import type { Side, SideName } from '../side.ts';
import { scratchFolder, startSide, using } from '../stores.ts';
import { subjects } from '../subjects.ts';
import { loadWorkload, type Recipe, type Workload } from '../workload.ts';

interface Options extends WorkloadOptions {
  signal: OtlpSignalName[];
  transport: Transport[];
  requestSizes: number[];
  only: SideName[];
}

interface Cell {
  transport: Transport;
  recipe: Recipe;
  /** The number of requests that come first and are not counted. */
  warmUps: number;
}

/** The pace of the records' own times. Spread thin, a short load would cost the worker as much as a long one. */
const RECORDS_AN_HOUR = 2_000_000;
const WARM_UP_SHARE = 0.2;
const QUIET_MS = 500;

export function transportsSuite(program: Command): void {
  const command = program
    .command('transports')
    .description('each signal through each transport, in small and large requests, beside the peer')
    .addOption(someOf('--signal <names>', 'what to send', Object.keys(subjects)))
    .addOption(someOf('--transport <names>', 'how to send it', transports))
    .option('--request-sizes <counts>', 'records in a request', counts, [1, 100, 8192])
    .addOption(onlyOption(['truespan', 'peer']));
  withWorkloadOptions(
    command,
    300_000,
    'records in a load of large requests; loads of small ones have fewer',
  ).action(run);
}

function cellsOf(options: Options): Cell[] {
  return options.signal.flatMap((signal) =>
    options.requestSizes.flatMap((requestSize) => {
      // So that each cell takes a few seconds.
      const share = requestSize < 10 ? 1 / 20 : requestSize < 1000 ? 1 / 2 : 1;
      const counted = Math.ceil((options.records * share) / requestSize);
      const warmUps = Math.ceil(counted * WARM_UP_SHARE);
      const records = (warmUps + counted) * requestSize;
      const recipe = { subject: subjects[signal], records, requestSize, hours: records / RECORDS_AN_HOUR };
      return options.transport.map(
        (transport): Cell => ({
          transport,
          warmUps,
          recipe: { ...recipe, encoding: transport === 'json' ? 'json' : 'protobuf' },
        }),
      );
    }),
  );
}

async function run(options: Options): Promise<void> {
  const cells = cellsOf(options);
  if (
    !(await prepare(
      cells.map(({ recipe }) => recipe),
      options,
    ))
  )
    return;
  const rows: IngestRow[] = [];
  for (const cell of cells) {
    const { subject, requestSize } = cell.recipe;
    const label = `${PLURALS[subject.signal]}, ${amount(requestSize)} a request, ${cell.transport}`;
    const row: IngestRow = { label, signal: subject.signal };
    const workload = await loadWorkload(cell.recipe, true);
    for (const name of options.only) {
      const store = await scratchFolder();
      row[name] = await attempt(`${label}, to ${name}`, () =>
        using(startSide(name, store, subject), (side) => measureWarm(side, cell, workload)),
      );
      await rm(store, { recursive: true });
      console.error(`${label}, to ${name}:`, JSON.stringify(row[name]));
    }
    rows.push(row);
  }
  print('### Transports', ingestTable(rows, 'peer', [MEASURES.cpu, MEASURES.rate]));
}

/** Leaves out the start, the compiler's first work and the first inserts, which would swamp so short a load. */
async function measureWarm(side: Side, cell: Cell, { requests }: Workload): Promise<IngestFigures> {
  const { transport, warmUps, recipe } = cell;
  const sending = { signal: recipe.subject.signal, transport, concurrency: 10 };
  const warmUpRecords = warmUps * recipe.requestSize;
  await deliver(side, requests.slice(0, warmUps), sending, warmUpRecords);
  const load = {
    requests: requests.slice(warmUps, recipe.records / recipe.requestSize),
    dataset: { records: recipe.records - warmUpRecords },
  };
  return measureIngest(side, load, sending, QUIET_MS);
}
