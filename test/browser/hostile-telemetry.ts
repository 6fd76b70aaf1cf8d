import { vi } from 'vitest';
import { log, logsOf, sendLogs } from '../support/logs.ts';
import { fromService, gauge } from '../support/metrics.ts';
import { encodeProfile } from '../support/pprof.ts';
import { MINUTE, send, service, span, spanId, text, traceId } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';

export const TAG = '<img data-injected src=x onerror=alert(1)>';

/** A formula, markup, and what means something to a filter, SQL, a pattern, a replacement and an address. */
export const HOSTILE = `=1+1 ${TAG} "q" 'r' \\ (a|b $& \${c} %zz#?&d=/..`;
export const SCRIPT = 'javascript:alert(1)';

/** Names that every JavaScript object already has. */
export const INHERITED = ['constructor', '__proto__'];

const pairs = (values: Record<string, string>) =>
  Object.entries(values).map(([key, value]) => text(key, value));
const attributes = [HOSTILE, ...INHERITED].map((key) => text(key, HOSTILE)).concat(text('url.full', SCRIPT));
const exception = pairs({
  'exception.type': HOSTILE,
  'exception.message': HOSTILE,
  'exception.stacktrace': `${HOSTILE}\n at ${SCRIPT}`,
});

/** A request that fails, calls a database, a queue and a host, and is consumed. */
function requestOf(trace: number, ago: number) {
  const common = { trace, ago, name: HOSTILE, traceState: HOSTILE };
  const call = (id, kind, values) => span({ ...common, id, parent: 1, kind, attributes: pairs(values) });
  const queue = { 'messaging.system': HOSTILE, 'messaging.destination.name': HOSTILE };
  return [
    span({
      ...common,
      attributes: [...attributes, text('http.route', HOSTILE)],
      status: { code: 2, message: HOSTILE },
      events: [
        { name: HOSTILE, attributes },
        { name: 'exception', attributes: exception },
      ],
      links: [{ traceId: traceId(1), spanId: spanId(1), attributes }],
    }),
    call(2, 3, {
      'db.system.name': HOSTILE,
      'db.namespace': HOSTILE,
      'server.address': HOSTILE,
      'db.query.text': `select ${TAG}`,
    }),
    call(3, 3, { 'http.request.method': 'GET', 'server.address': SCRIPT }),
    call(4, 4, queue),
    call(5, 5, queue),
  ];
}

function release(version: string, spans: object[]) {
  const { resource } = service(HOSTILE, [], HOSTILE);
  resource.attributes.push(...attributes, text('service.version', version));
  return { resource, scopeSpans: [{ scope: { name: HOSTILE, version: HOSTILE, attributes }, spans }] };
}

/** Starts a Truespan with such text in every field of every signal, an objective about it, and a problem. */
export async function startWithHostileTelemetry() {
  const rules = [
    { name: 'Failing', measure: 'errorRate', groupBy: ['service', 'endpoint'], window: '1h', above: '1%' },
  ];
  const slos = [{ name: 'Up', service: HOSTILE, type: 'availability', target: 99, alert: false }];
  const truespan = await startTruespan({
    args: ['--rules', JSON.stringify(rules), '--slos', JSON.stringify(slos)],
  });
  const requests = (first: number) =>
    Array.from({ length: 20 }, (_, n) => requestOf(first + n, (45 - first - n) * MINUTE)).flat();
  const labels = Object.fromEntries([HOSTILE, ...INHERITED].map((key) => [key, HOSTILE]));
  const points = [600, 300].map((age) => ({ time: Date.now() / 1000 - age, value: 1, labels }));
  const metric = gauge(HOSTILE, points, { unit: TAG, description: HOSTILE });
  const resource = { 'deployment.environment.name': HOSTILE };
  await truespan.post('/v1/metrics', {}, { resourceMetrics: [fromService(HOSTILE, [metric], resource)] });
  await fetch(`${truespan.url}/v1/pprof?${new URLSearchParams({ service: HOSTILE, env: HOSTILE })}`, {
    method: 'POST',
    body: encodeProfile({
      timeMs: Date.now() - 10 * MINUTE,
      seconds: 30,
      measures: [['cpu', TAG]],
      samples: [{ stack: [HOSTILE, ...INHERITED], values: [1] }],
    }),
  });
  const record = {
    severityText: HOSTILE,
    eventName: HOSTILE,
    attributes,
    traceId: traceId(1),
    spanId: spanId(1),
  };
  await sendLogs(truespan.url, [logsOf(HOSTILE, [log(HOSTILE, { ...record, ago: 44 * MINUTE })], HOSTILE)]);
  await send(truespan.url, [
    release(SCRIPT, requests(1)),
    release(HOSTILE, requests(21)),
    ...INHERITED.map((name, n) => service(name, [span({ trace: 100 + n, name })], name)),
  ]);
  const hasProblem = async () =>
    (await truespan.get('/api/problems', { source: 'rule' })).problems.length > 0;
  await vi.waitUntil(hasProblem, { timeout: 300_000, interval: 2000 });
  return truespan;
}
