import { readFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { afterAll, afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { WireWriter } from '../src/otlp/wire-writer.ts';
import { PPROF, postBytes, REMOTE_WRITE } from './support/ingest-routes.ts';
import { lengthPrefixed, zstdFrame } from './support/otlp-bytes.ts';
import { openGrpcCall } from './support/raw-grpc.ts';
import { runTruespan, startTruespan, temporaryDirectory } from './support/truespan.ts';
import { Witness } from './support/witness.ts';

const MIB = 2 ** 20;
/** Node aborts when its heap passes the first. The second is the whole process, engine and buffers included. */
const HEAP_CAP = '--max-old-space-size=512';
const MEMORY_CAP = 1536 * MIB;
const AT_ONCE = 12;

vi.stubEnv('NODE_OPTIONS', HEAP_CAP);
const truespan = await startTruespan();
const witness = new Witness();
afterAll(() => truespan.stop());
afterEach(async () => {
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${truespan.pid}/status`, 'utf8'))[1];
  expect(Number(peak) * 1024).toBeLessThan(MEMORY_CAP);
  await witness.send(truespan);
});

const repeated = (bytes: Buffer, times: number) => Buffer.alloc(bytes.length * times, bytes);
const zeroes = Buffer.alloc(65 * MIB);
const bombs = {
  gzip: repeated(gzipSync(zeroes), 64),
  deflate: deflateSync(zeroes),
  zstd: zstdFrame(Array(40_000).fill(128 * 1024)),
  snappy: compressSync(zeroes),
};

/** Those that had to wait too long are asked to come again. */
function expectRefused(answers: { status: number; text: string }[], [tooLarge, busy] = [413, 503]): void {
  const refusal = { status: tooLarge, text: expect.stringMatching(/(larger|more) than/) };
  expect(answers).toContainEqual(refusal);
  for (const answer of answers.filter(({ status }) => status !== busy)) expect(answer).toEqual(refusal);
}

const atOnce = <T>(count: number, send: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => send(index)));

it.each(Object.entries(bombs))('refuses many %s bombs at once, on each route', async (encoding, bomb) => {
  const paths = ['/v1/traces', '/v1/logs', '/v1/metrics', REMOTE_WRITE, PPROF];
  const headers = { 'content-encoding': encoding };
  expectRefused(
    await atOnce(AT_ONCE, (index) => postBytes(truespan.url, paths[index % paths.length], bomb, headers)),
  );
  expectRefused(await atOnce(AT_ONCE, () => openGrpcCall(truespan, { encoding }).finish(bomb)), [8, 14]);
});

it('refuses a profile that is a bomb inside a bomb', async () => {
  const body = gzipSync(bombs.gzip);
  expectRefused(
    await atOnce(AT_ONCE, () => postBytes(truespan.url, PPROF, body, { 'content-encoding': 'gzip' })),
  );
});

function field(number: number, ...content: Buffer[]): Buffer {
  const head = new WireWriter(16);
  head.varint(number * 8 + 2);
  head.varint(content.reduce((total, { length }) => total + length, 0));
  return Buffer.concat([head.finish(), ...content]);
}

const flood = (item: Buffer, bytes = 60 * MIB) => repeated(item, Math.floor(bytes / item.length));
/** Two empty spans, 16,000 buckets apart. */
const wideHistogram = field(4, field(11), field(11, Buffer.of(8, 0x80, 0xfa, 1)));

it.each([
  ['samples', REMOTE_WRITE, () => field(1, flood(field(2)))],
  ['labels', REMOTE_WRITE, () => field(1, flood(field(1)))],
  ["an exemplar's labels", REMOTE_WRITE, () => field(1, field(3, flood(field(1))))],
  ['gaps between buckets', REMOTE_WRITE, () => field(1, flood(wideHistogram, MIB))],
  [
    'samples of a long label',
    REMOTE_WRITE,
    () => field(1, field(1, field(2, zeroes.subarray(0, MIB))), flood(field(2), MIB)),
  ],
  ['samples in a profile', PPROF, () => flood(field(2), 15 * MIB)],
  ["a value's members", '/v1/logs', () => field(1, field(1, field(1, field(2, field(5, flood(field(1)))))))],
])('refuses a request within the size limit that is millions of %s', async (_name, path, build) => {
  const body = gzipSync(build(), { level: 1 });
  expectRefused(await atOnce(2, () => postBytes(truespan.url, path, body, { 'content-encoding': 'gzip' })));
});

it('names each file that is a bomb when importing', async () => {
  const directory = await temporaryDirectory();
  onTestFinished(() => rm(directory, { recursive: true }));
  const endless = (start: string, filler: string) =>
    Buffer.concat([
      gzipSync(Buffer.from(start, 'latin1')),
      repeated(gzipSync(Buffer.alloc(MIB, filler)), 100),
    ]);
  const files = {
    'line.json.gz': endless('{"resourceSpans":"', 'a'),
    'request.binpb.gz': endless('\n\x02\x12\x00', '\0'),
    'framed.binpb': lengthPrefixed(bombs.zstd),
    'zeroes.gz': bombs.gzip,
    'zeroes.zst': bombs.zstd,
  };
  for (const [name, bytes] of Object.entries(files)) await writeFile(join(directory, name), bytes);
  const paths = Object.keys(files).map((name) => join(directory, name));
  const { code, stdout } = await runTruespan(['import', '--url', truespan.url, ...paths]);
  expect(code).toBe(1);
  for (const path of paths) expect(stdout).toMatch(new RegExp(`${path}.*(larger than 64 MiB|zero bytes)`));
});

it('has stored what was sent in between', () => witness.expectAllStored(truespan));
