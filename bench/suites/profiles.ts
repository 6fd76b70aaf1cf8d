import type { Command } from 'commander';
import { encodeProfile } from '../../src/demo/profiles-encode.ts';
import { createRandom, type Random } from '../../src/demo/random.ts';
import { readText } from '../http.ts';
import { count } from '../options.ts';
import { amount, print, table } from '../output.ts';
import { sendProfile } from '../send.ts';
import { type Side, settle } from '../side.ts';
import { scratchFolder, using } from '../stores.ts';
import { timeEach } from '../timing.ts';
import { startTruespan } from '../truespan.ts';

const SAMPLES = 2000;
const STACKS = 50_000;
const FUNCTIONS = 5000;

export function profilesSuite(program: Command): void {
  program
    .command('profiles')
    .description('the disk and reads of large profiles, of which the peer stores none')
    .option('--records <count>', 'profiles, one a minute', count, 1440)
    .action(async ({ records }) =>
      using(startTruespan(await scratchFolder(), 'profiles'), (side) => run(side, records)),
    );
}

/** Each stack branches off an earlier one near its end, as in a real call tree. */
function growStacks(random: Random): string[][] {
  const stacks = [['main']];
  while (stacks.length < STACKS) {
    const trunk = random.pick(stacks);
    const branch = Array.from(
      { length: random.integer(2, 6) },
      () => `shop/pkg.function${random.popular(FUNCTIONS)}`,
    );
    stacks.push([...trunk.slice(0, Math.max(1, trunk.length - random.integer(0, 3))), ...branch]);
  }
  return stacks;
}

async function run(side: Side, profiles: number): Promise<void> {
  const random = createRandom(1, 'profiles');
  const stacks = growStacks(random);
  const endMs = Date.now();
  for (let ago = profiles; ago > 0; ago--) {
    const samples = Array.from({ length: SAMPLES }, () => ({
      stack: stacks[random.popular(STACKS)] as string[],
      values: [random.integer(1, 5) * 1e7],
    }));
    const profile = encodeProfile({
      timeMs: endMs - ago * 60_000,
      seconds: 30,
      measures: [['cpu', 'nanoseconds']],
      samples,
    });
    await sendProfile(side, { service: 'shop' }, profile);
  }
  await side.flush();
  const { records, bytes } = await settle(side, 10_000);
  if (records !== profiles) throw new Error(`The store has ${records} profiles, not ${profiles}.`);

  const before = (minutes: number, turn: number): string =>
    new Date(endMs - minutes * 60_000 - turn * 137).toISOString();
  const reads: Record<string, (turn: number) => string> = {
    'Flame graph of an hour': (turn) => `flame?from=${before(60, turn)}`,
    'Flame graph of all': (turn) => `flame?from=${before(profiles, turn)}`,
    'Top functions of all': (turn) => `functions?from=${before(profiles, turn)}`,
    'Difference of two hours': (turn) =>
      `flame?from=${before(60, turn)}&baseFrom=${before(120, turn)}&baseTo=${before(60, turn)}`,
  };
  const rows = [['Bytes on disk a profile', amount(bytes / profiles)]];
  for (const [name, path] of Object.entries(reads)) {
    const { medianMs } = await timeEach([...Array(8).keys()], (turn) =>
      readText(`${side.readUrl}/api/profiles/${path(turn)}&service=shop&type=cpu`),
    );
    rows.push([name, amount(medianMs, ' ms')]);
  }
  print(
    `### ${amount(profiles)} profiles of ${amount(SAMPLES)} samples`,
    table(['Measure', 'Truespan'], rows),
  );
}
