import { afterAll, beforeAll, expect, it } from 'vitest';
import { MARKUP } from './support/fuzz.ts';
import { log, logsOf } from './support/logs.ts';
import { fromService, gauge } from './support/metrics.ts';
import { service, span, text } from './support/spans.ts';
import { runTruespan, startTruespan } from './support/truespan.ts';

const truespan = await startTruespan();
afterAll(() => truespan.stop());

/** Each signal once for each piece of markup, which stands in every field of text. */
beforeAll(async () => {
  const all = (make) =>
    MARKUP.map((mark, index) => make(mark, index, [text(mark, mark), text('note', mark)]));
  const time = Date.now() / 1000 - 600;
  const resourceSpans = all((mark, index, attributes) =>
    service(
      mark,
      [span({ trace: index + 1, name: mark, status: { code: 2, message: mark }, attributes })],
      mark,
    ),
  );
  const resourceLogs = all((mark, _, attributes) =>
    logsOf(mark, [log(mark, { severityText: mark, attributes })], mark),
  );
  const resourceMetrics = all((mark, index) =>
    fromService(mark, [gauge(mark, [{ time, value: index, labels: { note: mark } }], { description: mark })]),
  );
  for (const [signal, body] of Object.entries({
    traces: { resourceSpans },
    logs: { resourceLogs },
    metrics: { resourceMetrics },
  }))
    expect(await truespan.post(`/v1/${signal}`, {}, body)).toEqual({});
  await truespan.flush();
});

const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&')}"`;

it.each([...MARKUP.entries()])(
  'finds exactly the records that hold text %i, and gives it back unchanged',
  async (index, mark) => {
    const q = ['service', 'env', 'note'].map((key) => `${key}:${quoted(mark)}`).join(' ');
    const ofSpan = `${q} name:${quoted(mark)} ${quoted(mark)}:${quoted(mark)}`;
    expect((await truespan.get('/api/spans', { q: ofSpan })).spans).toMatchObject([
      { service: mark, name: mark, statusMessage: mark },
    ]);
    expect((await truespan.get('/api/logs', { q })).logs).toMatchObject([{ service: mark, body: mark }]);
    const red = await truespan.get('/api/rollup/red', { service: mark, env: mark, groupBy: 'service' });
    expect(red.series).toMatchObject([{ group: { service: mark }, total: { calls: 1 } }]);
    const metric = await truespan.get('/api/metrics/query', {
      metric: mark,
      service: mark,
      agg: 'max',
      groupBy: 'note',
    });
    expect(metric.series).toMatchObject([{ group: { note: mark }, total: index }]);
  },
);

const cellsOf = (csv: string): string[] =>
  [...csv.matchAll(/"((?:[^"]|"")*)"|[^,\r\n]+/g)].map(
    ([plain, inner]) => inner?.replaceAll('""', '"') ?? plain,
  );

it.each(['/api/export/spans', '/api/export/traces'])(
  'exports %s as cells that are whole, and that no spreadsheet runs',
  async (path) => {
    const cells = cellsOf(await truespan.get(path, { format: 'csv' }));
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
    for (const mark of MARKUP) expect(cells.includes(mark) || cells.includes(`'${mark}`), mark).toBe(true);
  },
);

it.each(['spans', 'logs', 'red'])('prints %s with nothing that a terminal obeys', async (question) => {
  const { stdout, stderr } = await runTruespan(['query', question, '--url', truespan.url]);
  expect(stdout.trimEnd().split('\n')).toHaveLength(MARKUP.length + 1);
  expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});
