import { execFileSync } from 'node:child_process';
import { mkdir, rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startTruespan, temporaryDirectory } from '../support/truespan.ts';
import { Witness } from '../support/witness.ts';

const PATIENCE = { timeout: 120_000, interval: 200 };

/** A disk of its own, which only this suite's mount namespace sees. */
async function smallDisk() {
  const directory = await temporaryDirectory();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', directory]);
  onTestFinished(async () => {
    execFileSync('umount', ['--lazy', directory]);
    await rm(directory, { recursive: true });
  });
  const ballast = join(directory, 'ballast');
  let files = 0;
  return {
    dataDir: join(directory, 'data'),
    async fill(leaveBytes = 0) {
      const { bavail, bsize } = await statfs(directory);
      await mkdir(ballast, { recursive: true });
      // The engine may write meanwhile, and then the disk is full a little sooner.
      await writeFile(
        join(ballast, `${files++}`),
        Buffer.alloc(Math.max(0, bavail * bsize - leaveBytes)),
      ).catch((error) => expect(error.code).toBe('ENOSPC'));
    },
    empty: () => rm(ballast, { recursive: true }),
  };
}

async function start(dataDir: string) {
  const truespan = await startTruespan({ dataDir });
  onTestFinished(async () => void (await truespan.kill()));
  return truespan;
}

async function recovered(truespan): Promise<void> {
  const spool = async () => (await truespan.get('/api/status')).spool;
  await expect.poll(spool, PATIENCE).toMatchObject({ batches: 0, problem: null });
}

it('turns senders away and goes on reading while the disk is full, and recovers by itself', async () => {
  const disk = await smallDisk();
  const truespan = await start(disk.dataDir);
  const witness = new Witness();
  await witness.send(truespan);
  await truespan.flush();
  await witness.send(truespan);

  await disk.fill();
  await expect.poll(async () => (await truespan.call('GET', '/readyz')).status, PATIENCE).toBe(503);
  const full = expect.stringMatching(/disk is (nearly )?full/);
  await expect
    .poll(() => witness.send(truespan), PATIENCE)
    .toEqual(Array(3).fill({ status: 503, message: full }));
  expect((await truespan.get('/api/status')).spool).toMatchObject({ problem: full, refusedBatches: [] });
  expect((await truespan.get('/api/services')).services).toHaveLength(2);

  await disk.empty();
  await recovered(truespan);
  await witness.expectAllStored(truespan);
});

it('counts each record once, wherever in a load the space runs out', async () => {
  const disk = await smallDisk();
  const truespan = await start(disk.dataDir);
  const witness = new Witness();
  const failures: string[] = [];
  for (const kilobytes of [0, 40, 200, 1200]) {
    await witness.send(truespan);
    await disk.fill(kilobytes * 1024);
    const { status, body } = await truespan.call('POST', '/api/flush');
    if (status !== 200) failures.push(`${status} ${body.detail}`);
    expect((await truespan.get('/api/status')).spool.refusedBatches).toEqual([]);
    await disk.empty();
    await recovered(truespan);
  }
  expect(failures).not.toEqual([]);
  for (const failure of failures) expect(failure).toMatch(/^503 .*disk is full/);
  await witness.expectAllStored(truespan);
});

it('says so when it cannot start on a full disk, and has lost nothing once it can', async () => {
  const disk = await smallDisk();
  const first = await start(disk.dataDir);
  const witness = new Witness();
  await witness.send(first);
  await first.flush();
  await witness.send(first);
  await first.kill();

  await disk.fill();
  // It may find room in files of its own that it replaces.
  const said = await start(disk.dataDir).then(
    async (started) => {
      const [answer] = await witness.send(started);
      await started.kill();
      return answer.message;
    },
    (error) => error.message,
  );
  expect(said).toMatch(/disk is (nearly )?full|no space left/i);

  await disk.empty();
  await witness.expectAllStored(await start(disk.dataDir));
});
