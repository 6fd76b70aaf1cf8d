import type { CatalogueAnswer } from '../../src/metrics/answers.ts';
import type { OtlpSignalName } from '../../src/otlp/signals.ts';
import type { ServicesAnswer } from '../../src/traces/answers.ts';
import { readJson } from '../http.ts';
import { attempt } from '../output.ts';
import type { OpenStore } from './store.ts';

export type Window = { from: string; to: string };

/** Things in a store to ask about. One that it does not hold is undefined. */
export interface Examples {
  /** The one with most calls. */
  service: string;
  traceIds: string[];
  /** The histogram with most series. */
  metric: string;
  /** The same, as Prometheus names its buckets. */
  buckets?: string;
  statement?: string;
  exception?: string;
  log?: string;
  view?: string;
  dashboard?: string;
  problem?: string;
  profile?: { service: string; type: string };
}

/** Nearly all of a signal's data, with ends that fall on no bucket's edge, and differ for each `turn`. */
export function windowOf(
  { datasets }: Pick<OpenStore, 'datasets'>,
  signal: OtlpSignalName,
  turn = 0,
): Window {
  const { fromMs, toMs } = datasets[signal];
  return {
    from: new Date(fromMs + 1237 + turn * 1319).toISOString(),
    to: new Date(toMs - 741 - turn * 1133).toISOString(),
  };
}

export async function findExamples(store: OpenStore): Promise<Examples> {
  /** The first list in the answer that is not empty. */
  async function list<Item>(path: string, query: object = windowOf(store, 'traces')): Promise<Item[]> {
    const url = `${store.readUrl}${path}?${new URLSearchParams({ ...query })}`;
    const answer = await attempt(`Looking in ${path}`, () => readJson<object>(url));
    const { warnings: _, ...lists } = { warnings: [], ...answer };
    return Object.values<Item[]>(lists).find((value) => Array.isArray(value) && value.length > 0) ?? [];
  }
  const idIn = async (path: string, query?: object): Promise<string | undefined> =>
    (await list<{ id: string }>(path, query))[0]?.id;

  const services = await list<ServicesAnswer['services'][number]>('/api/services');
  const called = services.filter(({ population }) => population === 'entry');
  const ofMetrics = windowOf(store, 'metrics');
  const metrics = await list<CatalogueAnswer['metrics'][number]>('/api/metrics', ofMetrics);
  const histograms = metrics.filter(({ type }) => type === 'histogram').sort((a, b) => b.series - a.series);
  const metric = histograms[0]?.name ?? '';
  const names = await list<string>('/prometheus/api/v1/label/__name__/values', {});
  const found = await list<{ traceId: string }>('/api/spans', { ...windowOf(store, 'traces'), limit: 1000 });
  const sampled = store.datasets.traces.traceIds;
  const traceIds = sampled.length > 0 ? sampled : [...new Set(found.map(({ traceId }) => traceId))];
  const problems = await list<{ id: string; reason: string }>('/api/problems', {
    ...windowOf(store, 'traces'),
    to: 'now',
  });
  return {
    service: called.sort((a, b) => b.calls - a.calls)[0]?.name ?? '',
    // Spread over the data, and each asked for once, so that no cache answers.
    traceIds: traceIds.map((_, index) => traceIds[(index * 7919) % traceIds.length] as string),
    metric,
    buckets: names.find((name) => name.startsWith(metric.replaceAll('.', '_')) && name.endsWith('_bucket')),
    statement: await idIn('/api/statements'),
    exception: await idIn('/api/exceptions'),
    log: await idIn('/api/logs', windowOf(store, 'logs')),
    view: await idIn('/api/views', {}),
    dashboard: await idIn('/api/dashboards', ofMetrics),
    problem: problems.find(({ reason }) => reason.includes('benchmark'))?.id,
    profile: (await list<{ service: string; type: string }>('/api/profiles'))[0],
  };
}
