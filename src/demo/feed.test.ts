import { expect, it, vi } from 'vitest';
import { encodeRequest } from './encode.ts';
import { feedDemo } from './feed.ts';
import { createShop } from './shop.ts';

it('sends recent spans first, then older ones, newest first, then live traffic that outlasts a failed send, until it is aborted', async ({
  onTestFinished,
}) => {
  const anchorMs = Date.UTC(2026, 5, 1, 12);
  vi.setSystemTime(anchorMs);
  onTestFinished(() => vi.useRealTimers());
  const digest = (buffers) => Buffer.concat(buffers).toString('base64');
  const encoded = (fromMs, toMs) =>
    Array.from(createShop({ anchorMs }).requests({ fromMs, toMs }), encodeRequest);
  const expected = (fromMs, toMs) => digest(encoded(fromMs, toMs));
  const sent = [];
  const send = vi.fn(async (signal, protobuf) => signal === 'traces' && sent.push(protobuf));
  const [onProgress, onError] = [vi.fn(), vi.fn()];
  const controller = new AbortController();

  const feed = await feedDemo({ send, historyMs: 250_000, onError, signal: controller.signal });
  expect(digest(sent.splice(0))).toBe(expected(anchorMs - 180_000, anchorMs));
  await feed.sendHistory(onProgress);
  const older = [
    [190_000, 180_000],
    [250_000, 190_000],
  ].flatMap(([from, to]) => encoded(anchorMs - from, anchorMs - to));
  expect(digest(sent.splice(0))).toBe(digest(older));
  expect(send.mock.calls.filter(([signal]) => signal === 'metrics')).toHaveLength(5);
  expect(send).toHaveBeenCalledWith('logs', expect.any(Buffer));
  expect(onProgress).toHaveBeenLastCalledWith(1);

  send.mockRejectedValueOnce(new Error('spool is full'));
  vi.setSystemTime(anchorMs + 3000);
  await expect.poll(() => onError.mock.calls, { timeout: 30_000 }).toEqual([[new Error('spool is full')]]);

  vi.setSystemTime(anchorMs + 6000);
  await expect.poll(() => sent.length, { timeout: 30_000 }).toBe(1);
  controller.abort();
  await feed.stopped();
  expect(digest(sent)).toBe(expected(anchorMs + 3000, anchorMs + 6000));
});

it('stops in the middle of the history when aborted', async () => {
  const controller = new AbortController();
  const send = vi.fn(async () => controller.abort());
  const feed = await feedDemo({ send, signal: controller.signal });
  await feed.sendHistory();
  await feed.stopped();
  expect(send).toHaveBeenCalledTimes(1);
});
