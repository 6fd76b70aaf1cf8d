import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import Fastify from 'fastify';
import { expect, it, onTestFinished } from 'vitest';
import { dropStalledReaders } from './stalled-readers.ts';

it('waits for an answer that is slow to come, and not for a client that stops taking it', async () => {
  const app = Fastify({ forceCloseConnections: true });
  onTestFinished(() => app.close());
  dropStalledReaders(app, 200);
  app.get('/', () => sleep(600, Buffer.alloc(64 * 2 ** 20)));
  const url = await app.listen({ host: '127.0.0.1', port: 0 });

  const request = get(url);
  const [[socket], [response]] = await Promise.all([
    once(app.server, 'connection'),
    once(request, 'response'),
  ]);
  expect(response.statusCode).toBe(200);
  await expect.poll(() => socket.destroyed, { timeout: 60_000 }).toBe(true);
  await expect(once(response.resume(), 'end')).rejects.toThrow('aborted');
});
