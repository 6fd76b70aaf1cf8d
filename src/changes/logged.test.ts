import { afterAll, beforeAll, expect, test } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { log, logsOf } from '../../test/support/logs.ts';
import { MINUTE, service, span, spanId, text, traceId } from '../../test/support/spans.ts';

const AGO = { 1: 40 * MINUTE, 2: 20 * MINUTE };
const thrown = [text('exception.type', 'CardError'), text('exception.message', 'declined')];
const stack = text('exception.stacktrace', 'CardError: declined\n    at charge (/app/pay.js:3:7)');

let truespan: Awaited<ReturnType<typeof startInProcess>>;
let traces = 0;
const [resourceSpans, resourceLogs] = [[], []];

/** A hundred requests, of which every fifth throws if it has a way to say so. */
function release(name, version, { event = undefined, record = undefined } = {}) {
  const [spans, records] = [[], []];
  for (let index = 0; index < 100; index++) {
    const [trace, ago, throws] = [++traces, AGO[version] - index * 100, index % 5 === 0];
    const events = throws && event ? [{ name: 'exception', attributes: event }] : [];
    spans.push(span({ trace, ago, events, status: { code: throws && (event ?? record) ? 2 : 0 } }));
    if (throws && record)
      records.push(log('failed', { ago, attributes: record, traceId: traceId(trace), spanId: spanId(1) }));
  }
  const versioned = [text('service.version', String(version))];
  resourceSpans.push(service(name, spans));
  resourceSpans.at(-1).resource.attributes.push(...versioned);
  resourceLogs.push(logsOf(name, records, 'production', versioned));
}

beforeAll(async () => {
  const whole = [...thrown, stack];
  for (const name of ['logs', 'both', 'stackless']) release(name, 1);
  release('logs', 2, { record: whole });
  release('both', 2, { event: whole, record: whole });
  release('stackless', 2, { event: whole, record: thrown });
  release('switched', 1, { record: whole });
  release('switched', 2, { event: whole });
  truespan = await startInProcess();
  await truespan.send(resourceSpans);
  await truespan.sendJson('logs', { resourceLogs });
});
afterAll(() => truespan.stop());

const exceptions = async (service, search = {}) =>
  (await truespan.get('/api/changes', { service, ...search })).findings.filter(
    ({ kind }) => kind === 'exception',
  );

test.each([{}, { from: 'now-30m', baselineFrom: 'now-1h' }])(
  'an exception that is only logged is found, by %j',
  async (search) => {
    const [finding, ...others] = await exceptions('logs', search);
    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      change: 'new',
      subject: 'CardError: declined',
      before: { value: 0 },
      after: { value: 0.2, logs: true },
    });
    expect([finding.impact > 1, finding.examples.length]).toEqual([true, 3]);
    const { q, from, to } = finding.after;
    expect((await truespan.get('/api/logs', { q, from, to })).logs).toHaveLength(20);
  },
);

test.each(['both', 'stackless'])('one that is sent both ways counts once: %s', async (name) => {
  expect((await exceptions(name)).map(({ after }) => [after.value, after.logs])).toEqual([[0.2, undefined]]);
});

test('one that moves from log records to span events is not new', async () => {
  expect(await exceptions('switched')).toEqual([]);
});
