import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { count, positive, prepare, type WorkloadOptions, withWorkloadOptions } from '../options.ts';
import { amount, attempt, judged, print, table } from '../output.ts';
import { cpuSeconds, residentBytes } from '../processes.ts';
import type { Side } from '../side.ts';
import { scratchFolder, using } from '../stores.ts';
import { quantile, timed } from '../timing.ts';
import { startVisitor } from '../tour/browser.ts';
import { windowOf } from '../tour/examples.ts';
import { type Shop, shopContents, shopRecipes } from '../tour/shop.ts';
import { fillStore, type OpenStore, openStore } from '../tour/store.ts';
import { startTruespan } from '../truespan.ts';

interface Options extends WorkloadOptions, Shop {
  store?: string;
  idle: number;
}

const STARTS = 3;

export function budgetsSuite(program: Command): void {
  const command = program
    .command('budgets')
    .description('time to ready, idle CPU and memory, and the script of the first page')
    .option(
      '--store <directory>',
      'a store that another suite kept, such as KEPT/scale-large, in place of a new one',
    )
    .option('--others <count>', 'log records, and metric points, in the new store', count, 200_000)
    .option(
      '--idle <seconds>',
      "how long to watch; a minute takes in each of the worker's frequent jobs",
      positive,
      60,
    );
  withWorkloadOptions(command, 1_000_000, 'spans in the new store').action(run);
}

async function run(options: Options): Promise<void> {
  if (!(await prepare(options.store ? [] : shopRecipes(options), options))) return;
  const folder = options.store ?? join(await scratchFolder(), 'shop');
  if (!options.store) await fillStore(folder, await shopContents(options));
  const startEmpty = async (): Promise<Side> => startTruespan(await scratchFolder(), 'spans');
  const ready = [await secondsToStart(startEmpty), await secondsToStart(() => openStore(folder))];

  await using(startEmpty(), (empty) =>
    using(openStore(folder), async (filled) => {
      // Both at once, since an idle process does not disturb another.
      const idle = await Promise.all([empty, filled].map((side) => watchIdle(side, options.idle)));
      const script = await attempt('The first page', () => scriptKilobytes(empty, filled));
      const row = (name: string, figures: number[], unit: string, budget: number): string[] => [
        name,
        ...figures.map((figure) => judged(amount(figure, unit), figure <= budget)),
        amount(budget, unit),
      ];
      print(
        '### Budgets',
        table(
          ['Measure', 'A new store', `${amount(filled.datasets.traces.records)} spans`, 'Budget'],
          [
            row('From the command until ready', ready, ' s', 2),
            row(
              'Idle CPU, of one core',
              idle.map(({ percent }) => percent),
              '%',
              1,
            ),
            row(
              'Idle memory',
              idle.map(({ megabytes }) => megabytes),
              ' MB',
              400,
            ),
            ...(script ? [row('Compressed script on the first page', script, ' kB', 300)] : []),
          ],
        ),
      );
    }),
  );
}

async function secondsToStart(start: () => Promise<Side>): Promise<number> {
  const times: number[] = [];
  while (times.length < STARTS) {
    const { result: side, ms } = await timed(start);
    await side.stop();
    times.push(ms / 1000);
  }
  return quantile(times, 0.5);
}

async function watchIdle({ pids }: Side, seconds: number): Promise<{ percent: number; megabytes: number }> {
  // What follows the start is not idling.
  await sleep(Math.min(seconds, 10) * 1000);
  const before = cpuSeconds(pids);
  await sleep(seconds * 1000);
  return {
    percent: ((cpuSeconds(pids) - before) / seconds) * 100,
    megabytes: pids.reduce((sum, pid) => sum + residentBytes(pid), 0) / 1e6,
  };
}

function scriptKilobytes(empty: Side, filled: OpenStore): Promise<number[]> {
  const withData = `${filled.readUrl}/?${new URLSearchParams(windowOf(filled, 'traces'))}`;
  return using(startVisitor(), async ({ visit }) =>
    [await visit(empty.readUrl), await visit(withData)].map(({ scriptBytes }) => scriptBytes / 1000),
  );
}
