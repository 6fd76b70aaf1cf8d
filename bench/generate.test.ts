import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { logsOfSpans } from '../src/demo/logs.ts';
import { createShop } from '../src/demo/shop.ts';
import { objectToProtobuf } from '../src/otlp/from-json.ts';
import { surveyRequest } from '../src/otlp/shift.ts';
import { signals } from '../src/otlp/signals.ts';
import { protobufToJson } from '../src/otlp/to-json.ts';
import { encode } from './encode.ts';
import { generateWorkload } from './generate.ts';
import { rebatch } from './rebatch.ts';
import { repeatWorkload } from './repeat.ts';
import { subjects } from './subjects.ts';

const nowMs = Date.UTC(2026, 0, 1);

it('encodes the shop to the same bytes as the product does', () => {
  const shop = createShop({ anchorMs: nowMs, tracesPerSecond: 0.05 });
  const requests = [...shop.requests({ fromMs: nowMs - 3_600_000, toMs: nowMs })];
  expect(requests.length).toBeGreaterThan(1);
  for (const spans of requests) {
    for (const [request, message] of [
      [spans, signals.traces.request],
      [logsOfSpans(spans), signals.logs.request],
    ])
      expect(encode(request, message).equals(objectToProtobuf(request, message))).toBe(true);
  }
});

const HOLDERS = /^((resource|scope)(Spans|Logs|Metrics)|metrics|gauge|sum|histogram|exponentialHistogram)$/;

/** Each record, with all that its holders say. */
function flatten(holder: object, context = ''): string[] {
  const entries = Object.entries(holder);
  const [key, inner] = entries.find(
    ([key]) => HOLDERS.test(key) || /^(spans|logRecords|dataPoints)$/.test(key),
  );
  const own = context + key + JSON.stringify(entries.filter(([other]) => other !== key));
  return [inner]
    .flat()
    .flatMap((each) => (HOLDERS.test(key) ? flatten(each, own) : own + JSON.stringify(each)));
}

const cases = Object.keys(subjects).flatMap((signal) => [1, 100].map((size) => [signal, size]));

it.each(cases)(
  'cuts %s into requests of %i, and keeps each record, its order and its context',
  (signal, size) => {
    const message = signals[signal].request;
    const bodies = Array.from(
      subjects[signal].generate(500, 64, { hours: 0.01, nowMs }),
      ({ body }) => body,
    ).slice(0, 9);
    const recordsOf = (body: Buffer) => flatten(protobufToJson(body, message));
    const cut = Array.from(rebatch(bodies, message, size), recordsOf);
    expect(cut.flat()).toEqual(bodies.flatMap(recordsOf));
    expect(new Set(cut.slice(0, -1).map((records) => records.length))).toEqual(new Set([size]));
  },
);

it.each(Object.keys(subjects))(
  'makes at least the %s asked for, in the past, and counts them',
  async (signal) => {
    const recipe = { subject: subjects[signal], records: 2000, requestSize: 100, hours: 0.01 };
    const { dataset, requests } = await generateWorkload(recipe);
    const counts = requests.map(
      (request) => surveyRequest(gunzipSync(request), signals[signal].request).records,
    );
    expect(counts.reduce((sum, count) => sum + count)).toBe(dataset.records);
    expect(dataset.records).toBeGreaterThanOrEqual(2000);
    expect(dataset.toMs).toBeLessThan(Date.now());
  },
);

it('repeats traffic earlier, as other traces of the same shape', async () => {
  const once = await generateWorkload({
    subject: subjects.traces,
    records: 3000,
    requestSize: 1000,
    hours: 0.01,
  });
  const { dataset, requests } = await repeatWorkload(once, signals.traces.request, 3);
  const spans = requests
    .flatMap((request) => protobufToJson(gunzipSync(request), signals.traces.request).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scoped) => scoped.spans));
  expect(new Set(spans.map(({ traceId, spanId }) => traceId + spanId)).size).toBe(dataset.records);

  const repeats = [0, 1, 2].map((index) => spans.slice(index * 3000, (index + 1) * 3000));
  const shapes = repeats.map((repeat) => {
    const places = new Map(repeat.map(({ traceId, spanId }, place) => [traceId + spanId, place]));
    return repeat.map(({ traceId, parentSpanId, links = [] }) => [
      places.get(traceId + parentSpanId),
      ...links.map((link) => places.get(link.traceId + link.spanId)),
    ]);
  });
  expect(shapes[2].some(([, linked]) => linked !== undefined)).toBe(true);
  expect(shapes).toEqual([shapes[2], shapes[2], shapes[2]]);
  const earlyNs = BigInt(repeats[2][0].endTimeUnixNano) - BigInt(repeats[0][0].endTimeUnixNano);
  expect(Number(earlyNs / 1_000_000n)).toBe(once.dataset.fromMs - dataset.fromMs);
});
