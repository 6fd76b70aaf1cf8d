import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { apiAt, temporaryDirectory } from './support/truespan.ts';

it('goes on when its log is on a full disk', async () => {
  const dataDir = await temporaryDirectory();
  const launcher = fileURLToPath(new URL('../bin/truespan.js', import.meta.url));
  const args = [launcher, 'serve', '--data-dir', dataDir, '--port', '0', '--grpc-port', '0'];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', openSync('/dev/full', 'w')] });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
    await rm(dataDir, { recursive: true });
  });
  const { call } = apiAt(/http:\S+/.exec(String(await once(child.stdout, 'data')))[0]);

  // The first refusal is logged.
  expect((await call('POST', '/v1/traces', {}, [])).status).toBe(400);
  expect((await call('GET', '/readyz')).status).toBe(200);
});
