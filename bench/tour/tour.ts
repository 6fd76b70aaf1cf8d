import type { Command } from 'commander';
import { type StoreOptions, someOf, withStoreOptions } from '../options.ts';
import { amount, attempt } from '../output.ts';
import { settle } from '../side.ts';
import { using } from '../stores.ts';
import { timeCommands } from './commands.ts';
import { findExamples } from './examples.ts';
import { timePages } from './pages.ts';
import { timeRoutes } from './routes.ts';
import { type Contents, fillStore, openStore } from './store.ts';
import type { Timing } from './timing.ts';

const PARTS = { routes: timeRoutes, pages: timePages, commands: timeCommands };
export type Part = keyof typeof PARTS;

export interface Result {
  timings: Timing[];
  /** In the store, which a run that reuses it was not told. */
  spans: number;
}

export interface TourOptions extends StoreOptions {
  parts: Part[];
}

export function withTourOptions(command: Command, parts: Part[]): Command {
  return withStoreOptions(
    command.addOption(someOf('--parts <names>', 'what to time', Object.keys(PARTS), parts)),
  );
}

/** Fills a store, starts Truespan on it anew, and times each of its reads. */
export async function tour(
  folder: string,
  contents: () => Promise<Contents>,
  { reuse, reads, parts, match }: TourOptions,
  onPart: (part: Part, result: Result) => void,
): Promise<void> {
  if (!reuse) await fillStore(folder, await contents());
  if (!reads) return;
  await using(openStore(folder), async (store) => {
    await settle(store);
    const examples = await findExamples(store);
    for (const part of parts) {
      console.error(`Timing ${part}`);
      const timings: Timing[] = [];
      await attempt(`Timing ${part}`, async () => {
        for await (const timing of PARTS[part](store, examples, match)) {
          console.error(`  ${timing.name}: ${amount(timing.ms, ' ms')}`);
          timings.push(timing);
        }
      });
      onPart(part, { timings, spans: store.datasets.traces.records });
    }
  });
}
