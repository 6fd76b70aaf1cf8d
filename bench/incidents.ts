import { Command, InvalidArgumentError } from 'commander';
import { startProgress } from '../src/cli/progress.ts';
import { runInMemory } from './incidents/in-memory.ts';
import { formatResults } from './incidents/report.ts';
import type { Result } from './incidents/score.ts';
import { runThroughOtlp } from './incidents/through-otlp.ts';
import { parseShape } from './incidents/world.ts';

function numberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

function shape(text: string): string {
  try {
    parseShape(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

const whole = (least: number, most: number) => (text: string) => Math.round(numberFrom(least, most)(text));

const options = new Command('npm run bench:incidents --')
  .description(
    'Plants incidents in simulated traffic, and scores the problems and causes that Truespan finds.',
  )
  .option('--seeds <numbers>', 'one run for each', (text) => text.split(',').map(whole(0, 2 ** 31)), [1])
  .option(
    '--shape <trees>',
    'trees of services, each as requests a second x services',
    shape,
    '1x3,1x2,3x3,12x2',
  )
  .option(
    '--history-days <days>',
    'days of sampled traffic before those that are scored',
    numberFrom(0.05, 60),
    7,
  )
  .option('--days <days>', 'days that are scored', numberFrom(0.05, 365), 2)
  .option('--spacing <hours>', 'from one incident of a tree to its next', numberFrom(2.5, 10_000), 3)
  .option(
    '--every <minutes>',
    'between runs of the job, which judges every minute either way',
    whole(1, 120),
    60,
  )
  .option(
    '--causes-after <minutes>',
    'how long after a problem opens its causes are asked for',
    whole(0, 30),
    5,
  )
  .option('--in-memory', 'skip OTLP, the store, exceptions and causes, to score many more days')
  .parse()
  .opts<{
    seeds: number[];
    shape: string;
    historyDays: number;
    days: number;
    spacing: number;
    every: number;
    causesAfter: number;
    inMemory?: boolean;
  }>();

const results: Result[] = [];
for (const seed of options.seeds) {
  const setting = { ...options, seed };
  if (options.inMemory) {
    results.push(runInMemory(setting));
    continue;
  }
  const progress = startProgress(`Seed ${seed}`, 1);
  results.push(
    await runThroughOtlp(setting, { ...options, onProgress: progress.update }).finally(progress.stop),
  );
}
console.log(formatResults(results));
