import { join } from 'node:path';
import type { Command } from 'commander';
import { measureIngest } from '../ingest.ts';
import { count, onlyOption, prepare, type WorkloadOptions, withWorkloadOptions } from '../options.ts';
import { amount, attempt, print } from '../output.ts';
import { type IngestRow, ingestTable, PLURALS } from '../report.ts';
import type { SideName } from '../side.ts';
import { scratchFolder, startSide, using } from '../stores.ts';
import { subjects } from '../subjects.ts';
import { captureContents } from '../tour/captures.ts';
import { type Shop, shopContents, shopRecipes } from '../tour/shop.ts';
import type { Contents } from '../tour/store.ts';
import { growthTable, timingTable } from '../tour/tables.ts';
import { type Part, type Result, type TourOptions, tour, withTourOptions } from '../tour/tour.ts';

type ShopOptions = TourOptions & WorkloadOptions & Shop;

/** The suites that time every read of one store. */
export function tourSuites(program: Command): void {
  const ofShop = (name: string, description: string, records: number, parts: Part[]): Command =>
    withTourOptions(withWorkloadOptions(program.command(name), records, 'spans in the store'), parts)
      .description(description)
      .option('--others <count>', 'log records, and metric points, beside them', count, 200_000);

  ofShop('shop', 'each route, page and command, slowest first', 1_000_000, [
    'routes',
    'pages',
    'commands',
  ]).action((options) => oneShop('shop', options));
  ofShop('fleet', 'the same, with many services', 1_000_000, ['routes', 'pages'])
    .option('--services <count>', 'about how many', count, 1000)
    .action((options) => oneShop('fleet', options));
  ofShop('scale', 'how much slower each read is with many more spans', 20_000_000, ['routes', 'pages'])
    .option('--small <count>', 'spans in the store to compare with', count, 1_000_000)
    .option(
      '--repeats <count>',
      'each store has its traffic so many times in a row, which is quicker to make',
      count,
      2,
    )
    .action(scale);
  withTourOptions(program.command('captures'), ['routes', 'pages'])
    .description('ingest beside the peer, and each read, on public captures')
    .argument('<directory>', 'laid out as docs/contributing.md says')
    .addOption(onlyOption(['truespan', 'peer']))
    .action(captures);
}

async function folderOf(name: string, { keep }: TourOptions): Promise<string> {
  return join(keep ?? (await scratchFolder()), name);
}

async function oneShop(name: string, options: ShopOptions): Promise<void> {
  if (!(await prepare(shopRecipes(options), options))) return;
  print(`### Reads of the ${name}`);
  await tour(
    await folderOf(name, options),
    () => shopContents(options),
    options,
    (part, result) => print(timingTable(part, result)),
  );
}

async function scale(options: ShopOptions & { small: number }): Promise<void> {
  const [small, large] = [{ ...options, records: options.small }, options];
  if (!(await prepare([small, large].flatMap(shopRecipes), options))) return;
  const before = new Map<Part, Result>();
  print('### Reads as the store grows');
  await tour(
    await folderOf('scale-small', options),
    () => shopContents(small),
    options,
    (part, result) => before.set(part, result),
  );
  await tour(
    await folderOf('scale-large', options),
    () => shopContents(large),
    options,
    (part, result) => print(growthTable(part, before.get(part) as Result, result)),
  );
}

async function captures(directory: string, options: TourOptions & { only: SideName[] }): Promise<void> {
  const contents = await captureContents(directory);
  print('### Public captures');
  if (!options.reuse) print(ingestTable(await compareIngest(contents, options.only), 'peer'));
  if (!options.only.includes('truespan')) return;
  await tour(
    await folderOf('captures', options),
    async () => contents,
    options,
    (part, result) => print(timingTable(part, result)),
  );
}

async function compareIngest({ workloads }: Contents, sides: SideName[]): Promise<IngestRow[]> {
  const rows: IngestRow[] = [];
  for (const subject of Object.values(subjects)) {
    const { signal } = subject;
    const row: IngestRow = {
      label: `${amount(workloads[signal].dataset.records)} ${PLURALS[signal]}`,
      signal,
    };
    for (const name of sides) {
      row[name] = await attempt(`${row.label}, to ${name}`, async () =>
        using(startSide(name, await scratchFolder(), subject), (side) =>
          measureIngest(side, workloads[signal], { signal, transport: 'protobuf', concurrency: 10 }, 1000),
        ),
      );
    }
    rows.push(row);
  }
  return rows;
}
