import { appendFile, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startClickHouseNode } from './support/clickhouse-node.ts';
import { service, span } from './support/spans.ts';
import { startTruespan, temporaryDirectory } from './support/truespan.ts';

/** Leaves one segment of three frames, each a span of its own service, lets `harm` at it, and starts again. */
async function restartAfter(harm: (path: string, bytes: Buffer) => Promise<void>) {
  const dataDir = await temporaryDirectory();
  // With ClickHouse away nothing is loaded, however slow the machine.
  const away = await startClickHouseNode();
  await away.stop();
  const first = await startTruespan({ dataDir, args: ['--clickhouse-url', away.url] });
  for (const [index, name] of ['a', 'b', 'c'].entries())
    await first.post('/v1/traces', {}, { resourceSpans: [service(name, [span({ trace: index + 1 })])] });
  await first.kill();

  const folder = join(dataDir, 'spool', 'traces');
  const path = join(
    folder,
    (await readdir(folder)).sort().findLast((name) => name.endsWith('.segment')),
  );
  await harm(path, await readFile(path));
  const truespan = await startTruespan({ dataDir });
  onTestFinished(() => truespan.stop().then(() => rm(dataDir, { recursive: true })));
  await truespan.flush();
  expect((await truespan.post('/api/verify')).differences).toEqual([]);
  return {
    stored: (await truespan.get('/api/services')).services.map(({ name }) => name).sort(),
    damaged: (await truespan.get('/api/status')).spool.damagedFiles.length,
    log: truespan.output(),
  };
}

it('takes a last frame that is cut short for a write that was never acknowledged, and says so', async () => {
  expect(await restartAfter((path, bytes) => appendFile(path, bytes.subarray(0, 100)))).toEqual({
    stored: ['a', 'b', 'c'],
    damaged: 0,
    log: expect.stringContaining('ends in 100 bytes of an unfinished write'),
  });
});

it('loads all but the frame that has a changed byte, and reports the file', async () => {
  const harm = (path, bytes) =>
    writeFile(path, bytes.fill(~bytes.at(-9), bytes.length - 9, bytes.length - 8));
  expect(await restartAfter(harm)).toEqual({
    stored: ['a', 'b'],
    damaged: 1,
    log: expect.stringContaining('is damaged, and its records are lost'),
  });
});
