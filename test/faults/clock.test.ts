import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startTruespan, temporaryDirectory } from '../support/truespan.ts';
import { Witness } from '../support/witness.ts';

const PATIENCE = { timeout: 300_000, interval: 500 };

/** Gives the product, its engine included, a wall clock that can be set. Timers go on as they would. */
async function settableClock() {
  const directory = await temporaryDirectory();
  const file = join(directory, 'offset');
  async function set(offset: string): Promise<void> {
    await writeFile(`${file}.new`, offset);
    await rename(`${file}.new`, file);
  }
  await set('+0');
  onTestFinished(() => rm(directory, { recursive: true }));

  async function start() {
    const variables = {
      LD_PRELOAD: '/usr/$LIB/faketime/libfaketimeMT.so.1',
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_CACHE_DURATION: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      NO_FAKE_STAT: '1',
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    const truespan = await startTruespan({ dataDir: join(directory, 'data') }).finally(vi.unstubAllEnvs);
    onTestFinished(async () => void (await truespan.kill()));
    const daysAhead = async () => {
      const { meta } = await truespan.get('/api/services');
      return Math.round((Date.parse(meta.to) - Date.now()) / 86_400_000) + 0;
    };
    async function leap(days: number): Promise<void> {
      await set(`${days < 0 ? '' : '+'}${days}d`);
      await expect.poll(daysAhead, PATIENCE).toBe(days);
    }
    return { ...truespan, leap };
  }
  return { start };
}

it('drops nothing when the clock leaps past every lifetime, nor when it restarts so', async () => {
  const clock = await settableClock();
  const first = await clock.start();
  const witness = new Witness();
  await witness.send(first);
  await first.flush();
  await witness.send(first);

  await first.leap(800);
  expect(await witness.send(first)).toEqual(
    Array(3).fill({ status: 200, message: expect.stringContaining('retention') }),
  );
  await first.flush();
  await expect.poll(first.output, PATIENCE).toContain('The clock has leapt');
  await first.stop();
  const second = await clock.start();
  await second.flush();
  await second.leap(0);
  await witness.expectAllStored(second);
});

it('keeps its counts when the clock is set back', async () => {
  const truespan = await (await settableClock()).start();
  const witness = new Witness();
  await witness.send(truespan);
  await truespan.flush();
  await witness.send(truespan);

  await truespan.leap(-400);
  expect(await witness.send(truespan)).toEqual(
    Array(3).fill({ status: 200, message: expect.stringMatching(/future|from now/) }),
  );
  await truespan.flush();
  await truespan.leap(0);
  await witness.expectAllStored(truespan);
});
