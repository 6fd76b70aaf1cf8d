import { type Command, InvalidArgumentError, Option } from 'commander';
import { SIDE_NAMES, type SideName } from './side.ts';
import { prepareWorkload, type Recipe } from './workload.ts';

export interface WorkloadOptions {
  records: number;
  stale?: boolean;
  prepare?: boolean;
}

export interface StoreOptions {
  keep?: string;
  reuse?: boolean;
  reads: boolean;
  match: RegExp;
}

export function count(text: string): number {
  if (!/^[1-9]\d*[kM]?$/.test(text))
    throw new InvalidArgumentError('Give a whole number above 0, such as 500, 20k or 5M.');
  return Number(text.replace('k', 'e3').replace('M', 'e6'));
}

export const counts = (text: string): number[] => text.split(',').map(count);

export function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

/** An option that takes some of the choices, with commas between them. */
export function someOf(
  flags: string,
  description: string,
  choices: readonly string[],
  fallback = choices,
): Option {
  return new Option(flags, `${description}: ${choices.join(', ')}`)
    .default(fallback, fallback.join())
    .argParser((text) => {
      const given = text.split(',');
      if (given.every((each) => choices.includes(each))) return given;
      throw new InvalidArgumentError(`Give some of ${choices.join()}.`);
    });
}

export const onlyOption = (sides: readonly SideName[] = SIDE_NAMES): Option =>
  someOf('--only <sides>', 'run only these', sides);

export function withWorkloadOptions(command: Command, records: number, meaning: string): Command {
  return command
    .option('--records <count>', meaning, count, records)
    .option('--prepare', 'only generate the workloads that the cache lacks')
    .option('--stale', 'use cached workloads even if they are old, or their generator has changed');
}

export function withStoreOptions(command: Command): Command {
  return command
    .option('--keep <directory>', 'keep the loaded stores here, replacing those of an earlier run')
    .option('--reuse', 'load nothing, and read the stores in the --keep directory')
    .option('--no-reads', 'only load')
    .addOption(
      new Option('--match <pattern>', 'only the reads whose names match this regular expression')
        .argParser((text) => new RegExp(text, 'i'))
        .default(/./, 'all'),
    )
    .hook('preAction', () => {
      const { reuse, keep } = command.opts<StoreOptions>();
      if (reuse && !keep) command.error('error: --reuse needs --keep to name the stores');
    });
}

/** Generates all that a suite will need before anything is timed. Returns whether the suite should then run. */
export async function prepare(
  recipes: Recipe[],
  options: WorkloadOptions & { reuse?: boolean },
): Promise<boolean> {
  for (const recipe of options.reuse ? [] : recipes) await prepareWorkload(recipe, options.stale);
  return !options.prepare;
}
