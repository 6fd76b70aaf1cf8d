import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, expect, it } from 'vitest';
import { exportTraces } from './support/otlp-client.ts';
import { encodeRequest } from './support/otlp-reference.ts';
import { openGrpcCall } from './support/raw-grpc.ts';
import { service, span } from './support/spans.ts';
import { startTruespan } from './support/truespan.ts';
import { Witness } from './support/witness.ts';

const truespan = await startTruespan();
afterAll(() => truespan.stop());
const witness = new Witness();

const many = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
const requestOf = (trace: number) => encodeRequest({ resourceSpans: [service('shop', [span({ trace })])] });

/** Resolves once `length` bytes of the body have left. */
async function upload(body: Buffer, length: number) {
  const headers = { 'content-type': 'application/x-protobuf', 'content-length': body.length };
  const sent = request(`${truespan.url}/v1/traces`, { method: 'POST', headers, agent: false }).on(
    'error',
    () => {},
  );
  const answer = new Promise((resolve) => {
    sent.once('response', async (response) =>
      resolve({ status: response.statusCode, text: await text(response) }),
    );
  });
  await new Promise((resolve) => sent.write(body.subarray(0, length), resolve));
  return { answer, vanish: () => sent.destroy() };
}

it('serves others beside uploads that stall or break off, stores none of those, and tells them after a minute', async () => {
  const body = requestOf(1000);
  const uploads = await Promise.all(many(100, () => upload(body, body.length - 1)));
  const calls = many(40, () => openGrpcCall(truespan));
  await Promise.all(calls.map((call) => call.stall(body)));
  for (const client of [...uploads.splice(0, 50), ...calls.splice(0, 20)]) client.vanish();
  await witness.expectAllStored(truespan);

  const stopped = expect.stringContaining('The upload stopped');
  for (const { answer } of uploads) expect(await answer).toEqual({ status: 503, text: stopped });
  for (const { answer } of calls) expect(await answer).toEqual({ status: 14, text: stopped });
});

it('goes on reading after readers have left in the middle of their questions', async () => {
  const paths = [
    '/api/services',
    '/api/topology',
    '/api/spans',
    '/api/logs',
    '/prometheus/api/v1/query?query=orders_total',
  ];
  for (const path of many(60, (index) => paths[index % paths.length])) {
    const asked = request(truespan.url + path, { agent: false })
      .on('error', () => {})
      .end();
    await once(asked, 'finish');
    asked.destroy();
  }
  await witness.expectAllStored(truespan);
});

it.each([
  [
    '/api/sql',
    { sql: 'SELECT length(groupArray(repeat(toString(number), 1000))) FROM numbers(10000000000)' },
  ],
  ['/prometheus/api/v1/query?query=count_over_time(vector(1)[100y:1ms])', undefined],
])('refuses a question at %s that wants all memory, and goes on', async (path, json) => {
  const body = json && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(json),
  };
  const [response] = await Promise.all([fetch(truespan.url + path, body), witness.send(truespan)]);
  expect([response.status, await response.text()]).toEqual([422, expect.stringMatching(/memory|too large/i)]);
  await witness.expectAllStored(truespan);
});

it('stores a request once when its sender left before the answer and sends it again', async () => {
  const bodies = many(40, (index) => requestOf(2000 + index));
  await Promise.all(
    bodies.map(async (body, index) =>
      index % 2 ? openGrpcCall(truespan).abandon(body) : (await upload(body, body.length)).vanish(),
    ),
  );
  for (const body of bodies)
    expect(await exportTraces(truespan, 'protobuf', body)).toMatchObject({ status: 200 });
  await truespan.flush();
  const { services } = await truespan.get('/api/services');
  expect(services.find(({ name }) => name === 'shop').calls).toBe(bodies.length);
  expect(truespan.output()).not.toContain('"level":"error"');
});
