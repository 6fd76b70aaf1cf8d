import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startProgress } from './progress.ts';

test('without a terminal, writes a plain line for each tenth reached', async () => {
  const output = new PassThrough();
  const progress = startProgress('Loading', 200, output);
  for (const done of [1, 20, 25, 150, 300]) progress.update(done);
  progress.stop();
  expect(await text(output.end())).toBe('Loading\nLoading: 10%\nLoading: 75%\nLoading: 100%\n');
});
