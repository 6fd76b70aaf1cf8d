import type { OtlpSignalName } from '../../src/otlp/signals.ts';
import type { Examples, Window } from './examples.ts';

/** Those in the path included. An undefined value is something that the store does not hold. */
export type Parameters = Record<string, string | number | boolean | string[] | undefined>;

export interface Question {
  /** As in the OpenAPI document. */
  path: string;
  /** Tells it from other questions to the same route. */
  about?: string;
  query?: Parameters;
  /** With one, it is a POST. */
  body?: object;
}

/** Why each of these GET routes is not timed by itself. */
export const LEFT_OUT: [path: RegExp, reason: string][] = [
  [/^\/api\/transfer\/(rows|unsettled|standing)$/, 'steps of `backup`, `restore` and `copy`'],
  [/^\/api\/migrations\/tasks\//, 'a step of `dimension add`'],
  [/^\/mcp$/, 'MCP takes only POST'],
];

export function signalOf(path: string): OtlpSignalName {
  if (/^\/(api\/)?log/.test(path)) return 'logs';
  return /^\/(api\/)?(metric|dashboard|prometheus)/.test(path) ? 'metrics' : 'traces';
}

/** Values for the parameters that a route requires, and for others without which it would ask about nothing. */
export function parametersFor(
  path: string,
  examples: Examples,
  window: Window,
  traceId: () => string,
): [required: Parameters, more: Parameters] {
  const { service, metric, profile } = examples;
  const [startMs, endMs] = [Date.parse(window.from), Date.parse(window.to)];
  const byStart: Record<string, Parameters> = {
    '/api/dimensions/': { name: 'endpoint' },
    '/api/statements/': { id: examples.statement },
    '/api/exceptions/': { id: examples.exception },
    '/api/logs/': { id: examples.log, key: 'service' },
    '/api/views/': { id: examples.view },
    '/api/dashboards/': { id: examples.dashboard },
    '/api/problems/': { id: examples.problem },
    '/api/slos/': { name: 'Up' },
    '/api/profiles/': { service: profile?.service, type: profile?.type },
    '/api/retention/': { signal: 'traces', retention: '1d' },
    '/jaeger/api/services/': { '*': `${service}/operations` },
  };
  const required = {
    ...{ service, metric, agg: 'p95', key: 'http.route', id: traceId(), a: traceId(), b: traceId() },
    ...Object.entries(byStart).find(([start]) => path.startsWith(start))?.[1],
  };
  const more: Record<string, Parameters> = {
    '/api/outliers': { errors: true },
    '/jaeger/api/traces': { service, start: startMs * 1000, end: endMs * 1000 },
    '/jaeger/api/dependencies': { endTs: endMs, lookback: endMs - startMs },
    '/jaeger/api/v3/traces': {
      'query.service_name': service,
      'query.start_time_min': window.from,
      'query.start_time_max': window.to,
    },
  };
  return [required, more[path] ?? {}];
}

/** Other ways to ask a route, which reach other code, and the reads that are not GET routes of the document. */
export function moreQuestions(
  { service, metric, buckets }: Examples,
  ofSpans: Window,
  ofLogs: Window,
  ofMetrics: Window,
): Question[] {
  const spans = (path: string, about: string, query: Parameters): Question => ({
    path,
    about,
    query: { ...ofSpans, ...query },
  });
  const logs = (path: string, about: string, query: Parameters): Question => ({
    path,
    about,
    query: { ...ofLogs, ...query },
  });
  const prometheus = (name: string, query: Parameters = {}, about?: string): Question => ({
    path: `/prometheus/api/v1/${name}`,
    about,
    query,
  });
  const range = (window: Window) => ({ start: window.from, end: window.to });
  const percentile = buckets && `histogram_quantile(0.95, sum by (le) (rate(${buckets}[5m])))`;
  const replay = (about: string, window: Window, rule: object): Question => ({
    path: '/api/alerts/replay',
    about,
    query: window,
    body: { name: 'tried', above: 1, ...rule },
  });
  const call = { name: 'services', arguments: ofSpans };
  return [
    spans('/api/rollup/red', 'of a service', { service }),
    spans('/api/rollup/red', 'by service', { groupBy: 'service' }),
    spans('/api/rollup/red', 'by endpoint, of a service', { service, groupBy: 'endpoint', totalsOnly: true }),
    spans('/api/rollup/red', 'by service and endpoint, all kinds', {
      groupBy: ['service', 'endpoint'],
      kind: 'all',
    }),
    spans('/api/explore', 'by a span attribute', { groupBy: 'http.request.method', measure: 'p95' }),
    spans('/api/explore', 'by a resource attribute', { groupBy: 'resource.service.version', measure: 'avg' }),
    spans('/api/spans', 'one attribute value', { q: 'user.id:u4242' }),
    spans('/api/spans', 'slowest', { order: 'slowest' }),
    spans('/api/traces', 'failed or slow', { q: 'status:error OR duration:>500ms' }),
    spans('/api/topology', 'of a service', { service }),
    spans('/api/topology/flows', 'of a service', { service }),
    spans('/api/outliers', 'slow', { service, minMs: 200 }),
    logs('/api/logs', 'a word', { q: 'failed' }),
    logs('/api/logs', 'part of a word', { q: '*nowhere*' }),
    logs('/api/logs/counts', 'by service', { groupBy: 'service' }),
    {
      path: '/api/metrics/query',
      about: 'by service',
      query: { ...ofMetrics, metric, agg: 'rate', groupBy: 'service' },
    },
    replay('spans', ofSpans, { measure: 'p95', groupBy: 'service' }),
    replay('logs', ofLogs, { signal: 'logs', measure: 'count', q: 'level:error' }),
    replay('metrics', ofMetrics, { signal: 'metrics', metric, measure: 'rate' }),
    { path: '/api/sql', body: { sql: 'SELECT service, count() FROM spans GROUP BY service' } },
    { path: '/mcp', about: 'services', body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: call } },
    prometheus('query', { query: percentile, time: ofMetrics.to }),
    prometheus('query_range', { query: percentile, ...range(ofMetrics), step: 60 }),
    prometheus(
      'query_range',
      { query: 'sum by (service) (rate(truespan_service_calls_total[5m]))', ...range(ofSpans), step: 60 },
      'of spans',
    ),
    prometheus('query_exemplars', { query: buckets, ...range(ofMetrics) }),
    prometheus('series', { 'match[]': buckets, ...range(ofMetrics) }),
    prometheus('labels', range(ofMetrics)),
    prometheus('label/job/values', range(ofMetrics)),
    prometheus('metadata'),
    prometheus('status/buildinfo'),
  ];
}
