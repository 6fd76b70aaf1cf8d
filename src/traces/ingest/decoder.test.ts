import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { flatSpans } from '../../../test/support/flat-spans.ts';
import { startInProcess } from '../../../test/support/in-process.ts';
import { traceRequestArbitrary } from '../../../test/support/otlp-arbitraries.ts';
import { exportTraces } from '../../../test/support/otlp-client.ts';
import { decodeRequest, encodeRequest } from '../../../test/support/otlp-reference.ts';
import { MINUTE, service, span, text, traceId } from '../../../test/support/spans.ts';
import { OtlpError } from '../../otlp/errors.ts';

const requests = traceRequestArbitrary({ fromMs: Date.now() - 3000 * MINUTE, toMs: Date.now() });
let truespan;

beforeAll(async () => {
  truespan = await startInProcess();
});
afterAll(() => truespan.stop());

async function readBack(ids) {
  await truespan.flush();
  const traces = await Promise.all([...new Set(ids)].map((id) => truespan.get(`/api/traces/${id}`)));
  return flatSpans(traces.flatMap(({ resourceSpans }) => resourceSpans));
}

async function expectReadBack(resourceSpans) {
  const expected = flatSpans(resourceSpans);
  expect(await readBack(expected.map((span) => span.traceId))).toEqual(expected);
}

const field = (number, ...parts) => {
  const body = Buffer.concat(parts);
  const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);
  return Buffer.from([...varint(number * 8 + 2), ...varint(body.length), ...body]);
};

it.each(['grpc', 'protobuf', 'json'])(
  'gives back what a reference decoder sees in any request sent as %s',
  async (transport) => {
    const sent = fc
      .sample(requests, { seed: transport.length * 100 + transport.charCodeAt(0), numRuns: 40 })
      .map(encodeRequest);
    for (const bytes of sent) {
      expect(await exportTraces(truespan, transport, bytes, { gzip: true })).toMatchObject({
        ok: true,
        rejected: 0,
      });
    }
    await expectReadBack(sent.flatMap((bytes) => decodeRequest(bytes).resourceSpans));
  },
);

it('keeps the order and types of attributes while it learns which of them repeat', async () => {
  const spans = Array.from({ length: 3000 }, (_, n) => {
    const attributes = [
      text('user.id', `u${n}`),
      text('method', ['GET', 'POST'][n % 2]),
      ...(n % 3 === 0 ? [text(`key.${n}`, 'rare')] : []),
      { key: 'size', value: n % 5 === 0 ? { doubleValue: n / 8 } : { intValue: String(n % 700) } },
      text('method', 'again'),
    ];
    return span({ trace: 0x500 + (n % 3), id: n + 1, attributes });
  });
  await truespan.send([service('learner', spans)]);
  await expectReadBack([service('learner', spans)]);
  const [{ sets }] = await truespan.select(
    "SELECT toUInt32(count()) AS sets FROM attribute_sets WHERE service = 'learner'",
  );
  expect(sets).toBeLessThan(400);
});

it('reads fields in any order, messages that come in pieces, the retired list of spans, and bad UTF-8', async () => {
  const whole = (attributes) =>
    encodeRequest({ resourceSpans: [{ resource: { attributes }, scopeSpans: [] }] }).subarray(2);
  const bare = span({ trace: 0x600, name: undefined });
  const spanBytes = encodeRequest({ resourceSpans: [{ scopeSpans: [{ spans: [bare] }] }] }).subarray(6);
  const bad = Buffer.from([0x61, 0xff]);
  const valueFirst = field(9, field(2, field(1, bad)), field(1, Buffer.from('k')));
  const spans = field(
    1000,
    field(2, valueFirst, spanBytes, field(5, Buffer.from('first')), field(5, bad), field(99)),
  );
  await truespan.receiver.export(
    'traces',
    field(1, whole([text('a', 'b')]), spans, whole([text('service.name', 'late')])),
  );

  const resource = { attributes: [text('a', 'b'), text('service.name', 'late')] };
  const expected = { ...bare, name: 'a\uFFFD', attributes: [text('k', 'a\uFFFD')] };
  await expectReadBack([{ resource, scopeSpans: [{ spans: [expected] }] }]);
});

it('rejects each invalid span alone, and counts it by its reason', async () => {
  const good = span({ trace: 0x700 });
  const faults = {
    invalid_trace_id: { traceId: 'abcd' },
    invalid_span_id: { spanId: '0'.repeat(16) },
    invalid_parent_span_id: { parentSpanId: 'ab' },
    missing_time: { endTimeUnixNano: undefined },
    too_old: span({ trace: 0x700, id: 2, ago: 31 * 1440 * MINUTE }),
    in_the_future: span({ trace: 0x700, id: 3, ago: -1440 * MINUTE }),
    too_many_attributes: { attributes: Array(32_769).fill({ key: 'k' }) },
  };
  const spans = [...Object.values(faults).map((fault) => ({ ...good, ...fault })), good];
  const answer = await exportTraces(
    truespan,
    'json',
    encodeRequest({ resourceSpans: [service('mixed', spans)] }),
  );
  expect(answer).toMatchObject({
    status: 200,
    rejected: 7,
    message: expect.stringMatching(/trace id is not 16 bytes.*retention/),
  });
  await expectReadBack([service('mixed', [good])]);
  const { rejectedByReason } = (await truespan.get('/api/status')).ingest.traces;
  expect(rejectedByReason).toEqual(Object.fromEntries(Object.keys(faults).map((reason) => [reason, 1])));
});

it('stores nothing of a request that turns out undecodable, and all of the next', async () => {
  const resourceSpans = [service('retried', [span({ trace: 0x800, attributes: [text('only', 'here')] })])];
  const broken = Buffer.concat([encodeRequest({ resourceSpans }), Buffer.from([0x0a, 0x7f])]);
  expect(await exportTraces(truespan, 'protobuf', broken)).toMatchObject({ status: 400 });
  await truespan.flush();
  expect((await truespan.call('GET', `/api/traces/${traceId(0x800)}`)).status).toBe(404);
  await truespan.send(resourceSpans);
  await expectReadBack(resourceSpans);
});

it('refuses values nested past the limit', async () => {
  let value = { stringValue: 'core' };
  for (let depth = 0; depth < 33; depth++) value = { arrayValue: { values: [value] } };
  const request = [service('deep', [span({ trace: 0x900, attributes: [{ key: 'deep', value }] })])];
  await expect(truespan.accept(request)).rejects.toThrow(/more than 32 deep/);
});

it('refuses a small request that would swell in memory', async () => {
  const many = Array.from({ length: 400 }, (_, n) => span({ trace: 0xa00, id: n + 1 }));
  await expect(truespan.accept([service('x'.repeat(2 ** 20), many)])).rejects.toMatchObject({
    refusal: 'too_large',
  });

  const members = field(9, field(2, field(5, Buffer.alloc(2_000_002, Buffer.from([0x0a, 0])))));
  const spanBytes = encodeRequest({
    resourceSpans: [{ scopeSpans: [{ spans: many.slice(0, 1) }] }],
  }).subarray(6);
  const request = field(1, field(2, field(2, spanBytes, members)));
  await expect(truespan.receiver.export('traces', request)).rejects.toThrow(/more than 1000000 members/);
});

it('survives mutated requests: each is refused cleanly, or stored so that it loads and reads', async () => {
  const before = (await truespan.get('/api/status')).ingest.traces.accepted;
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const originals = fc
    .sample(requests, { seed: 7, numRuns: 60 })
    .map(encodeRequest)
    .filter(({ length }) => length > 100);
  const outcomes = fc.sample(edits, { seed: 8, numRuns: 3000 }).map((changes, index) => {
    const bytes = Buffer.from(originals[index % originals.length]);
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    return truespan.receiver.export('traces', bytes).then(
      () => 'stored',
      (error) => (error instanceof OtlpError ? error.refusal : error),
    );
  });
  expect(new Set(await Promise.all(outcomes))).toEqual(new Set(['stored', 'malformed']));

  await truespan.flush();
  const { accepted } = (await truespan.get('/api/status')).ingest.traces;
  expect(accepted).toBeGreaterThan(before);
  expect(await truespan.select('SELECT toUInt32(count()) AS n FROM spans')).toEqual([{ n: accepted }]);
  // Mutants share span ids, so a span has several parents, of which the dependencies may take any.
  const { differences } = await truespan.post('/api/verify');
  expect(differences.filter(({ table }) => table !== 'dependencies_1m')).toEqual([]);
  const ids = await truespan.select(
    'SELECT lower(hex(trace_id)) AS id FROM spans GROUP BY id ORDER BY count() DESC LIMIT 30',
  );
  expect((await readBack(ids.map(({ id }) => id))).length).toBeGreaterThan(30);
});
