import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Profile, StringTable } from 'pprof-format';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { encodeRequest } from '../../test/support/otlp-reference.ts';
import { encodeProfile, type PlainProfile } from '../../test/support/pprof.ts';
import { apiAt } from '../../test/support/truespan.ts';
import { isPprof, pprofTime, shiftPprof } from './pprof-file.ts';

const [INGEST, READ] = ['ingest-token-of-the-test', 'read-token-of-this-test'];
/** A midnight, so that windows hold two days' stacks. */
const MIDNIGHT = Math.floor(Date.now() / 86_400_000 - 1) * 86_400_000;
const minute = (count: number) => MIDNIGHT + count * 60_000;
const iso = (count: number) => new Date(minute(count)).toISOString();
const WINDOW = { from: iso(-10), to: iso(10) };

let truespan: Awaited<ReturnType<typeof startInProcess>>;
let api: ReturnType<typeof apiAt>;
beforeAll(async () => {
  truespan = await startInProcess({ ingestToken: INGEST, readToken: READ });
  api = apiAt(truespan.url, { authorization: `Bearer ${READ}` });
});
afterAll(() => truespan.stop());

async function upload(query: Record<string, string>, body: Uint8Array, headers = {}) {
  const response = await fetch(`${truespan.url}/v1/pprof?${new URLSearchParams(query)}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${INGEST}`, ...headers },
    body,
  });
  return { status: response.status, ...((await response.json()) as { detail?: string; message?: string }) };
}

const cpu = (at: number, costs: Record<string, number>, more: Partial<PlainProfile> = {}) =>
  encodeProfile({
    timeMs: minute(at),
    seconds: 10,
    measures: [['cpu', 'nanoseconds']],
    samples: Object.entries(costs).map(([stack, value]) => ({ stack: stack.split(';'), values: [value] })),
    ...more,
  });

async function ask(route: string, service: string, query = {}) {
  await api.flush();
  return api.get(`/api/profiles/${route}`, { ...WINDOW, service, type: 'cpu', ...query });
}

/** Each node under the path that leads to it. */
function byPath(nodes) {
  const path: string[] = [];
  return Object.fromEntries(
    nodes.map(({ name, depth, ...amounts }) => {
      path.splice(depth, path.length, name);
      return [path.join(';'), amounts];
    }),
  );
}

describe('merging', () => {
  const sample = fc.record({
    stack: fc.array(fc.constantFrom('a', 'b', 'c', "d'\\<é>"), { maxLength: 5 }),
    values: fc.tuple(fc.integer({ min: 0, max: 2 ** 31 - 1 })),
  });
  const profile = fc.record({
    at: fc.integer({ min: -12, max: 12 }),
    samples: fc.array(sample, { maxLength: 12 }),
  });

  it('gives the tree and the functions of a plain computation, in a window and its base', async () => {
    const cases = fc.sample(fc.uniqueArray(profile, { selector: ({ at }) => at, minLength: 6 }), {
      seed: 4,
      numRuns: 8,
    });
    for (const [run, profiles] of cases.entries()) {
      for (const { at, samples } of profiles)
        await upload({ service: `random-${run}` }, cpu(at, {}, { samples }));
    }
    for (const [run, profiles] of cases.entries()) {
      const [own, base] = [
        [-3, 10],
        [-10, 2],
      ].map(([from, to]) => profiles.filter(({ at }) => at >= from && at < to));
      const [paths, functions] = [{}, {}];
      const sides = [
        [own, 'total', 'self', 1],
        [base, 'baseTotal', 'baseSelf', own.length / base.length || 1],
      ] as const;
      for (const [side, total, self, scale] of sides) {
        for (const { stack, values } of side
          .flatMap(({ samples }) => samples)
          .filter(({ values }) => values[0] > 0)) {
          const count = (into, key, isLeaf) => {
            into[key] ??= { total: 0, self: 0, baseTotal: 0, baseSelf: 0 };
            into[key][total] += values[0] * scale;
            if (isLeaf) into[key][self] += values[0] * scale;
          };
          for (let depth = 0; depth <= stack.length; depth++)
            count(paths, ['all', ...stack.slice(0, depth)].join(';'), depth === stack.length);
          for (const name of new Set(stack)) count(functions, name, name === stack.at(-1));
        }
      }
      const near = (expected) =>
        Object.fromEntries(
          Object.entries(expected).map(([key, amounts]) => [
            key,
            Object.fromEntries(
              Object.entries(amounts).map(([name, value]) => [name, expect.closeTo(value, 2)]),
            ),
          ]),
        );
      const query = { from: iso(-3), baseFrom: iso(-10), baseTo: iso(2) };
      const flame = await ask('flame', `random-${run}`, query);
      expect(byPath(flame.nodes)).toEqual(near(paths));
      expect([flame.profiles, flame.base.profiles]).toEqual([own.length, base.length]);
      const listed = (await ask('functions', `random-${run}`, query)).functions;
      expect(Object.fromEntries(listed.map(({ name, file, ...amounts }) => [name, amounts]))).toEqual(
        near(functions),
      );
    }
  });

  it('cuts the narrowest frames, says so, and keeps totals whole', async () => {
    await upload({ service: 'cut' }, cpu(0, { 'main;b;deep': 50, 'main;a': 40, 'main;c;tiny': 1 }));
    const { nodes, truncated, meta } = await ask('flame', 'cut', { maxNodes: 5 });
    expect(nodes.map(({ name, total }) => `${name} ${total}`)).toEqual([
      'all 91',
      'main 91',
      'a 40',
      'b 50',
      'deep 50',
    ]);
    expect([truncated, meta.pipeline, meta.warnings]).toEqual([
      true,
      'profiles',
      [expect.stringContaining('5 widest')],
    ]);
    const names = async (query) => (await ask('functions', 'cut', query)).functions.map(({ name }) => name);
    expect(await names({ limit: 2 })).toEqual(['deep', 'a']);
    expect(await names({ limit: 1, order: 'total' })).toEqual(['main']);
    expect(await names({ search: 'TIN' })).toEqual(['tiny']);
  });

  it('averages snapshots, and never merges them with sums', async () => {
    const heap = (at: number, inUse: number, seconds = 0) =>
      encodeProfile({
        timeMs: minute(at),
        seconds,
        measures: [
          ['alloc_space', 'bytes'],
          ['inuse_space', 'bytes'],
        ],
        samples: [{ stack: ['main'], values: [1000, inUse] }],
      });
    for (const file of [heap(0, 200, 10), heap(1, 100), heap(2, 300)])
      await upload({ service: 'heap' }, file);
    expect(await ask('flame', 'heap', { type: 'heap' })).toMatchObject({
      measure: 'inuse_space',
      merge: 'mean',
      profiles: 3,
      nodes: [{ total: 200 }, { self: 200 }],
    });
    expect(await ask('flame', 'heap', { type: 'heap', measure: 'alloc_space' })).toMatchObject({
      total: 1000,
      profiles: 2,
      meta: { warnings: [expect.stringContaining('left out')] },
    });
    await expect(ask('flame', 'heap', { type: 'heap', measure: 'cpu' })).rejects.toThrow(
      /400.*alloc_space, inuse_space/,
    );
  });

  it('converts times, filters by environment, and gives a rate for each profiled second', async () => {
    await upload({ service: 'units', env: 'prod' }, cpu(0, { main: 2e9 }));
    await upload(
      { service: 'units', env: 'test' },
      cpu(0, { main: 4000 }, { measures: [['cpu', 'milliseconds']] }),
    );
    expect((await ask('flame', 'units')).total).toBe(6e9);
    expect((await ask('flame', 'units', { env: 'test' })).total).toBe(4e9);
    const { points } = await ask('timeline', 'units');
    expect(points.map((point) => ({ ...point, time: Date.parse(point.time) }))).toEqual([
      { time: minute(0), profiles: 2, value: 3e8 },
    ]);
    expect((await api.get('/api/profiles', { ...WINDOW, service: 'units' })).series).toMatchObject([
      { type: 'cpu', measure: 'cpu', unit: 'nanoseconds', profiles: 2, samples: 2 },
    ]);
    expect(await ask('flame', 'nobody')).toMatchObject({ profiles: 0, total: 0, nodes: [] });
  });

  it('marks an answer partial when its window begins before what is kept', async () => {
    const { meta } = await api.get('/api/profiles', { from: 'now-30d' });
    expect(meta).toMatchObject({ partial: true, warnings: [expect.stringContaining('no longer kept')] });
  });

  it('names inlined, anonymous and unsymbolised frames', async () => {
    const stringTable = new StringTable();
    const text = (value: string) => stringTable.dedup(value);
    const file = new Profile({
      stringTable,
      timeNanos: BigInt(minute(0)) * 1_000_000n,
      sampleType: [{ type: text('cpu'), unit: text('nanoseconds') }],
      mapping: [{ id: 1, filename: text('/lib/libc.so.6') }],
      function: [
        { id: 1, name: text('inner') },
        { id: 2, filename: text('/app/cart.js'), startLine: 7 },
      ],
      location: [
        { id: 2n ** 63n, mappingId: 1, address: 77 },
        { id: 2, line: [{ functionId: 1 }, { functionId: 2 }] },
      ],
      sample: [{ locationId: [2n ** 63n, 2], value: [5] }],
    }).encode();
    await upload({ service: 'symbols' }, file);
    expect((await ask('flame', 'symbols')).nodes.map(({ name }) => name)).toEqual([
      'all',
      '(anonymous) cart.js:7',
      'inner',
      '[libc.so.6]',
    ]);
  });
});

describe('uploading', () => {
  it('counts a resend once, however it is compressed, unless it has no time', async () => {
    const file = cpu(0, { main: 7 });
    await upload({ service: 'twice' }, file);
    await upload({ service: 'twice' }, gzipSync(file), {
      'content-type': 'application/x-www-form-urlencoded',
    });
    await upload({ service: 'twice' }, gzipSync(gzipSync(file)), { 'content-encoding': 'gzip' });
    await upload({ service: 'other' }, file);
    expect([(await ask('flame', 'twice')).total, (await ask('flame', 'other')).total]).toEqual([7, 7]);

    for (const _ of [1, 2]) await upload({ service: 'timeless' }, cpu(0, { main: 7 }, { timeMs: 0 }));
    expect((await ask('flame', 'timeless', { from: 'now-1h', to: 'now' })).total).toBe(14);
  });

  it('says why a profile or a measure was left out', async () => {
    expect(await upload({ service: 'old' }, cpu(-20 * 1440, { main: 1 }))).toMatchObject({
      status: 200,
      rejected: 1,
      message: expect.stringContaining('older than the retention'),
    });
    const change = cpu(
      0,
      {},
      {
        measures: [
          ['alloc_space', 'bytes'],
          ['inuse_space', 'bytes'],
        ],
        samples: [{ stack: ['main'], values: [9, -4] }],
      },
    );
    expect((await upload({ service: 'change' }, change)).message).toContain('inuse_space are negative');
    expect(await ask('flame', 'change', { type: 'heap' })).toMatchObject({
      measure: 'alloc_space',
      total: 9,
    });
  });

  const good = cpu(0, { 'main;work': 1 });
  const danglingSample = Buffer.from([0x12, 4, 0x08, 99, 0x10, 1]);
  it.for([
    ['no token', good, { authorization: '' }, 401, 'ingest token'],
    ['the read token', good, { authorization: `Bearer ${READ}` }, 403, 'cannot send'],
    ['a web page', good, { origin: 'https://example.com' }, 403, 'Web pages'],
    ['a form', good, { 'content-type': 'multipart/form-data; boundary=x' }, 415, '--data-binary'],
    ['nothing', Buffer.alloc(0), {}, 400, 'not a pprof'],
    ['text', Buffer.from('main;work 12\n'), {}, 400, 'not a pprof'],
    ['half a file', gzipSync(good).subarray(0, 30), {}, 400, 'gzip'],
    ['a missing location', Buffer.concat([good, danglingSample]), {}, 400, 'location 99 is missing'],
    ['too many bytes', gzipSync(Buffer.alloc(17 * 2 ** 20)), {}, 413, '16 MiB'],
    ['too many fields', gzipSync(Buffer.alloc(2 ** 22, Buffer.from([0x12, 0]))), {}, 413, 'fields'],
  ] as const)('refuses %s', async ([, body, headers, status, cause]) => {
    expect(await upload({ service: 'refused' }, body, headers)).toMatchObject({
      status,
      detail: expect.stringContaining(cause),
    });
  });

  it('asks for the service, and knows no other parameter', async () => {
    expect(await upload({}, good)).toMatchObject({ status: 400, detail: expect.stringContaining('service') });
    expect((await upload({ service: 'a', name: 'b' }, good)).detail).toContain('Unknown parameter "name"');
  });

  it('stores or refuses a file with any one byte damaged, and goes on loading', async () => {
    const damage = fc.tuple(fc.nat(good.length - 1), fc.nat(255));
    for (const [index, byte] of fc.sample(damage, { seed: 1, numRuns: 80 })) {
      const { status } = await upload({ service: 'damaged' }, good.with(index, byte));
      expect([200, 400]).toContain(status);
    }
    await upload({ service: 'after' }, good);
    expect((await ask('flame', 'after')).total).toBe(1);
  });
});

it('tells a pprof file by its content, and shifts its time', () => {
  const file = cpu(0, { main: 1 });
  const otlp = encodeRequest({ resourceSpans: [{ scopeSpans: [{ spans: [] }] }] });
  expect([file, gzipSync(file), otlp, gzipSync(otlp), Buffer.from('{}')].map(isPprof)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  const shifted = shiftPprof(gzipSync(file), 61n);
  const expected = BigInt(minute(0)) * 1_000_000n + 61n;
  expect([pprofTime(shifted), Profile.decode(shifted).timeNanos]).toEqual([expected, expected]);
});
