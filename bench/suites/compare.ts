import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { OtlpSignalName } from '../../src/otlp/signals.ts';
import { measureIngest } from '../ingest.ts';
import {
  count,
  counts,
  onlyOption,
  positive,
  prepare,
  type StoreOptions,
  type WorkloadOptions,
  withStoreOptions,
  withWorkloadOptions,
} from '../options.ts';
import { amount, attempt, print } from '../output.ts';
import { measureRead, type ReadFigures } from '../reads.ts';
import { type IngestRow, ingestTable, PLURALS, readsTable } from '../report.ts';
import { type Side, type SideName, settle } from '../side.ts';
import { scratchFolder, startSide, using } from '../stores.ts';
import { subjects } from '../subjects.ts';
import { victoriaFor } from '../victoria.ts';
import { type Dataset, loadWorkload, type Recipe } from '../workload.ts';

interface Options extends WorkloadOptions, StoreOptions {
  signal: OtlpSignalName;
  requestSizes: number[];
  hours?: number;
  only: SideName[];
  concurrency: number;
  peerBatch: number;
  quiet: number;
}

export function compareSuite(program: Command): void {
  const command = program
    .command('compare', { isDefault: true })
    .description("one signal's ingest and reads, beside the peer and VictoriaMetrics or VictoriaLogs")
    .addOption(new Option('--signal <name>', 'what to send').choices(Object.keys(subjects)).default('traces'))
    .option(
      '--request-sizes <counts>',
      'records in a request; the reads run on what the first stored',
      counts,
      [8192],
    )
    .option('--hours <number>', 'the length of the traffic (default: 3, or 24 for metrics)', positive)
    .addOption(onlyOption())
    .option('--concurrency <count>', "requests in flight; a Collector's exporter has 10", count, 10)
    .option('--peer-batch <count>', "the peer's smallest insert, in records, up to 200000", count, 5000)
    // ClickHouse rests for some seconds between looks for parts to merge.
    .option('--quiet <seconds>', 'a load is over when this time passes with no merge', positive, 10);
  withStoreOptions(withWorkloadOptions(command, 5_000_000, 'records to send')).action(compare);
}

async function compare(options: Options): Promise<void> {
  const { signal, records, hours, requestSizes } = options;
  const recipes = requestSizes.map((requestSize) => ({
    subject: subjects[signal],
    records,
    requestSize,
    hours,
  }));
  if (!(await prepare(recipes, options))) return;
  const victoria = options.only.includes('victoria') ? victoriaFor(signal) : undefined;
  const sides = options.only.filter((name) => name !== 'victoria' || victoria);
  const kept = join(options.keep ?? (await scratchFolder()), signal);

  if (!options.reuse) {
    const rows: IngestRow[] = [];
    for (const recipe of recipes)
      rows.push(await load(recipe, sides, rows.length === 0 ? kept : await scratchFolder(), options));
    print(`### Ingest of ${amount(records)} ${PLURALS[signal]}`, ingestTable(rows, 'peer'));
    if (victoria) print(`Beside ${victoria.title} ${victoria.version}:`, ingestTable(rows, 'victoria'));
  }
  if (options.reads) {
    const rows = await read(sides, kept, options);
    print(`### Reads of ${PLURALS[signal]}`, readsTable(rows, 'peer', 'Peer'));
    if (victoria) print(readsTable(rows, 'victoria', victoria.title));
  }
}

async function load(recipe: Recipe, sides: SideName[], folder: string, options: Options): Promise<IngestRow> {
  const { signal, concurrency, peerBatch, quiet } = options;
  const workload = await loadWorkload(recipe, true);
  const row: IngestRow = { label: `${amount(recipe.requestSize)} a request`, signal };
  await mkdir(folder, { recursive: true });
  for (const name of sides) {
    const store = join(folder, name);
    console.error(`Sending ${workload.requests.length} requests to ${name}`);
    for (const path of [`${store}.json`, store]) await rm(path, { recursive: true, force: true });
    row[name] = await attempt(`Loading ${name}`, () =>
      using(startSide(name, store, recipe.subject, peerBatch), (side) =>
        measureIngest(side, workload, { signal, transport: 'protobuf', concurrency }, quiet * 1000),
      ),
    );
    if (row[name]) await writeFile(`${store}.json`, JSON.stringify(workload.dataset));
    console.error(JSON.stringify(row[name]));
  }
  return row;
}

/** Each store has a note of what it was sent, since the sides may have been loaded by different runs. */
async function read(sides: SideName[], folder: string, { signal, match }: Options): Promise<ReadFigures[]> {
  const running: Side[] = [];
  const urls: Partial<Record<SideName, string>> = {};
  let firstNote: string | undefined;
  for (const name of sides) {
    await attempt(`Reading ${name}`, async () => {
      const note = await readFile(join(folder, `${name}.json`), 'utf8');
      firstNote ??= note;
      if (note !== firstNote) throw new Error('Its store holds another workload. Load it again.');
      const side = await startSide(name, join(folder, name), subjects[signal]);
      running.push(side);
      urls[name] = side.readUrl;
    });
  }
  if (firstNote === undefined) return [];
  const dataset: Dataset = JSON.parse(firstNote);
  try {
    await Promise.all(running.map((side) => settle(side)));
    const rows: ReadFigures[] = [];
    for (const row of subjects[signal].rows.filter(({ name }) => match.test(name))) {
      rows.push(await measureRead(row, dataset, urls));
      console.error(
        row.name,
        JSON.stringify(rows.at(-1)?.ms, (_, value) => value.toFixed?.(1) ?? value),
      );
    }
    return rows;
  } finally {
    await Promise.all(running.map((side) => side.stop()));
  }
}
