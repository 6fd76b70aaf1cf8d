import type { Caller } from './caller.ts';

export interface Question {
  route: string;
  query?: Record<string, unknown>;
  body?: unknown;
}

export const SERVICE = 'checkout';
const METRIC = 'http.server.request.duration';
const COUNTER = 'http_server_request_duration_seconds_count';

const QUESTIONS = /^GET |^POST \/prometheus\/(?!.*write)/;

/** These look after the store, and read whichever table they must. `operations.ts` calls them. */
const OPERATIONS =
  /^GET \/(api\/(audit|transfer|verify|migrations|retention|status|cluster|auth)\b|api\/dimensions$|mcp$|metrics$)/;

/**
 * A question for each GET route, with a value for each parameter that it requires, and then more that reach other
 * code. A route that requires what is not known here is left out, and so fails the test as one that was not called.
 */
export async function questionsAbout(
  { routes, call }: Caller,
  window: { from: string; to: string },
): Promise<Question[]> {
  const first = async (path: string, query = {}) => {
    const timed = routes.get(`GET ${path}`).some(({ name }) => name === 'from');
    return Object.values(await call(`GET ${path}`, { query: { ...(timed && window), ...query } })).find(
      Array.isArray,
    )[0];
  };
  const [span, other, profile] = [
    await first('/api/spans'),
    await first('/api/spans', { q: 'kind:consumer' }),
    await first('/api/profiles'),
  ];
  const anywhere = {
    service: SERVICE,
    metric: METRIC,
    agg: 'p95',
    key: 'http.route',
    a: span.traceId,
    b: other.traceId,
  };
  const byPath = {
    '/api/dimensions/': { name: 'endpoint' },
    '/traces/': { id: other.traceId },
    '/api/statements/': { id: (await first('/api/statements')).id },
    '/api/exceptions/': { id: (await first('/api/exceptions')).id },
    '/api/logs/': { id: (await first('/api/logs')).id },
    '/api/views/': { id: (await first('/api/views')).id },
    '/api/dashboards/': { id: 'built-in-hosts' },
    '/api/slos/': { name: (await first('/api/slos')).name },
    '/api/problems/': { id: (await first('/api/problems')).id },
    '/api/profiles/': { service: profile.service, type: profile.type },
    '/prometheus/': {
      query: `sum(rate(${COUNTER}[1h]))`,
      'match[]': COUNTER,
      name: 'job',
      start: window.from,
      end: window.to,
      step: '1h',
    },
    '/jaeger/api/services/': { '*': `${SERVICE}/operations` },
  };
  const [startMs, endMs] = [window.from, window.to].map(Date.parse);
  const optional = {
    'GET /prometheus/api/v1/query': { time: window.to },
    'GET /api/outliers': { errors: true },
    'GET /jaeger/api/traces': { service: SERVICE, start: startMs * 1000, end: endMs * 1000 },
    'GET /jaeger/api/dependencies': { endTs: endMs, lookback: endMs - startMs },
    'GET /jaeger/api/v3/traces': {
      'query.service_name': SERVICE,
      'query.start_time_min': window.from,
      'query.start_time_max': window.to,
    },
  };

  const plain = [...routes].flatMap(([route, parameters]): Question[] => {
    if (!QUESTIONS.test(route) || OPERATIONS.test(route)) return [];
    const known = Object.assign(
      {},
      anywhere,
      ...Object.entries(byPath).flatMap(([path, values]) => (route.includes(path) ? [values] : [])),
    );
    const required = parameters
      .filter((parameter) => parameter.required)
      .map(({ name }) => [name, known[name]]);
    if (required.some(([, value]) => value === undefined)) return [];
    const times = parameters.flatMap(({ name }) => (name in window ? [[name, window[name]]] : []));
    return [{ route, query: { ...Object.fromEntries([...required, ...times]), ...optional[route] } }];
  });

  const more: [string, object][] = [
    ['/api/services', { env: 'production', q: `service:${SERVICE}` }],
    ['/api/rollup/red', { groupBy: ['service', 'endpoint'], step: 300, kind: 'all' }],
    ['/api/rollup/red', { service: SERVICE, groupBy: 'status', step: 10 }],
    ['/api/explore', { groupBy: 'endpoint', measure: 'p95' }],
    ['/api/explore', { groupBy: 'http.request.method', q: 'resource.host.name:*1*' }],
    ['/api/traces', { q: 'http.response.status_code:>=500 OR duration:>200ms' }],
    ['/api/logs/counts', { groupBy: 'level', service: SERVICE, step: 10 }],
    ['/api/metrics/query', { metric: METRIC, agg: 'rate', groupBy: 'route' }],
    ['/api/metrics/query', { metric: METRIC, agg: 'count', groupBy: 'http.request.method' }],
  ];
  const rules = [
    { measure: 'p95', service: SERVICE },
    { signal: 'logs', measure: 'count', q: 'level:error' },
    { signal: 'metrics', metric: METRIC, measure: 'rate' },
  ];
  return [
    ...plain,
    ...more.map(([path, query]) => ({ route: `GET ${path}`, query: { ...window, ...query } })),
    ...rules.map((rule) => ({
      route: 'POST /api/alerts/replay',
      query: window,
      body: { name: 'tried', above: 1, ...rule },
    })),
  ];
}
