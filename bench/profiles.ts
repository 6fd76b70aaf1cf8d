/** Times the reads of profiles. The peer stores none, so this stands alone: `npm run bench:profiles [PROFILES]`. */
import { mkdir, rm } from 'node:fs/promises';
import { encodeProfile } from '../src/demo/profiles-encode.ts';
import { createRandom } from '../src/demo/random.ts';
import { readText } from './http.ts';
import { describeHardware } from './output.ts';
import { inProject } from './paths.ts';
import { settle } from './side.ts';
import { timeEach } from './timing.ts';
import { startTruespan } from './truespan.ts';

const SAMPLES = 2000;
const STACKS = 50_000;
const FUNCTIONS = 5000;

const count = Number(process.argv[2] ?? 1440);
if (!Number.isInteger(count) || count < 1) throw new Error('Give the number of profiles, one a minute.');

/** Each stack branches off an earlier one near its end, as in a real call tree. */
const random = createRandom(1, 'profiles');
const stacks = [['main']];
while (stacks.length < STACKS) {
  const trunk = random.pick(stacks);
  const branch = Array.from(
    { length: random.integer(2, 6) },
    () => `shop/pkg.function${random.popular(FUNCTIONS)}`,
  );
  stacks.push([...trunk.slice(0, Math.max(1, trunk.length - random.integer(0, 3))), ...branch]);
}

const directory = inProject(`.cache/profiles-${process.pid}`);
await mkdir(directory, { recursive: true });
const truespan = await startTruespan(directory, 'profiles');
try {
  const endMs = Date.now();
  for (let index = count; index > 0; index--) {
    const samples = Array.from({ length: SAMPLES }, () => ({
      stack: stacks[random.popular(STACKS)] as string[],
      values: [random.integer(1, 5) * 1e7],
    }));
    const body = encodeProfile({
      timeMs: endMs - index * 60_000,
      seconds: 30,
      measures: [['cpu', 'nanoseconds']],
      samples,
    });
    const response = await fetch(`${truespan.otlpUrl}/v1/pprof?service=shop`, { method: 'POST', body });
    if (!response.ok) throw new Error(await response.text());
  }
  await truespan.flush();
  const { records, bytes } = await settle(truespan);
  if (records !== count) throw new Error(`The store has ${records} profiles, not ${count}.`);

  const before = (minutes: number, index: number): string =>
    new Date(endMs - minutes * 60_000 - index * 137).toISOString();
  const rows: [string, (index: number) => string][] = [
    ['Flame graph of an hour', (index) => `flame?from=${before(60, index)}`],
    ['Flame graph of all', (index) => `flame?from=${before(count, index)}`],
    ['Top functions of all', (index) => `functions?from=${before(count, index)}`],
    [
      'Difference of two hours',
      (index) => `flame?from=${before(60, index)}&baseFrom=${before(120, index)}&baseTo=${before(60, index)}`,
    ],
  ];
  console.log(`${count} profiles of ${SAMPLES} samples, on ${describeHardware()}.\n`);
  console.log(
    `| Measure | Truespan |\n| --- | --- |\n| Bytes on disk per profile | ${Math.round(bytes / count)} |`,
  );
  for (const [name, path] of rows) {
    const { medianMs } = await timeEach([...Array(8).keys()], (index) =>
      readText(`${truespan.readUrl}/api/profiles/${path(index)}&service=shop&type=cpu`),
    );
    console.log(`| ${name} | ${Math.round(medianMs)} ms |`);
  }
} finally {
  await truespan.stop();
  await rm(directory, { recursive: true, force: true });
}
