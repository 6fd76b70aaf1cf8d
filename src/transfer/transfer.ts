import type { Chunk, Outline, Source, Target, Unsettled } from './answers.ts';

/** Told the name of each stage as it begins, and its size. */
export type Stages = (label: string, total: number) => { update(done: number): void; stop(): void };

export interface Moved {
  outline: Outline;
  chunks: Chunk[];
  unsettled: Unsettled;
  /** How many of the chunks the target lacked. */
  sent: number;
}

export interface Comparison {
  table: string;
  /** Rows, or for a rollup the records that it counts. What is past the target's retention is in neither. */
  source: number;
  target: number;
  expired: number;
  /** Whether any chunk is short, even if the target has other rows that make up for it. */
  short: boolean;
}

async function eachWithProgress<T>(
  stages: Stages,
  label: string,
  items: readonly T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const progress = stages(label, items.length);
  try {
    for (const [index, item] of items.entries()) {
      await work(item);
      progress.update(index + 1);
    }
  } finally {
    progress.stop();
  }
}

/** Gives the target all that it lacks of the source. After an interruption, the same call does what is left. */
export async function transfer(source: Source, target: Target, stages: Stages): Promise<Moved> {
  const outline = await source.outline();
  await target.begin(outline);
  const lists: Chunk[][] = [];
  await eachWithProgress(stages, 'Listing', [...outline.days, undefined], async (day) =>
    lists.push(await source.list(day)),
  );
  const chunks = lists.flat();
  let sent = 0;
  await eachWithProgress(stages, 'Moving', chunks, async (chunk) => {
    if (!(await target.inspect(chunk)).wanted) return;
    await target.write(chunk, await source.read(chunk));
    sent++;
  });
  const unsettled = await source.unsettled(outline.markSerial);
  await target.finish(outline, unsettled);
  return { outline, chunks, unsettled, sent };
}

/** Counts each table of the target anew, against what the source had when it was listed. */
export async function compare(
  { outline, chunks }: Moved,
  target: Target,
  stages: Stages,
): Promise<Comparison[]> {
  const tables = new Map(
    outline.tables.map(({ name }): [string, Comparison] => [
      name,
      { table: name, source: 0, target: 0, expired: 0, short: false },
    ]),
  );
  // Where a rollup awaits a backfill, its counts mean nothing on either side.
  const gapEnds = new Map(outline.tables.map(({ name, gap }) => [name, gap?.to ?? 0]));
  await eachWithProgress(stages, 'Comparing', chunks, async (chunk) => {
    const comparison = tables.get(chunk.table);
    if (comparison === undefined || (chunk.window && chunk.window.from < (gapEnds.get(chunk.table) ?? 0)))
      return;
    const { held } = await target.inspect(chunk);
    if (held === null) comparison.expired += chunk.count;
    else {
      comparison.source += chunk.count;
      comparison.target += held;
      comparison.short ||= held < chunk.count;
    }
  });
  return [...tables.values()];
}
