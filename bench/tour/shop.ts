import { scheduleIncidents } from '../../src/demo/incidents.ts';
import { profileRequests } from '../../src/demo/profiles.ts';
import { splitRequest } from '../../src/profiles/upload.ts';
import { subjects } from '../subjects.ts';
import { loadWorkload, type Recipe } from '../workload.ts';
import type { Contents } from './store.ts';

const HOUR_MS = 3_600_000;
const requestSize = 8192;

export interface Shop extends Pick<Recipe, 'records' | 'services' | 'repeats'> {
  /** Log records, and metric points. */
  others: number;
}

export function shopRecipes({ others, records, services, repeats }: Shop): [Recipe, Recipe, Recipe] {
  return [
    { subject: subjects.traces, records, requestSize, services, repeats },
    { subject: subjects.logs, records: others, requestSize, services },
    // A round of exports has 7,000 points, and there is one a minute.
    { subject: subjects.metrics, records: others, requestSize, hours: others / 7000 / 60 },
  ];
}

export async function shopContents(shop: Shop): Promise<Contents> {
  const [ofTraces, ofLogs, ofMetrics] = shopRecipes(shop);
  const traces = await loadWorkload(ofTraces, true);
  const { fromMs, toMs } = traces.dataset;
  const lastRepeatMs = toMs - (toMs - fromMs) / (shop.repeats ?? 1);
  const incidents = scheduleIncidents(Math.round(lastRepeatMs) + 3 * HOUR_MS);
  const incident = incidents.find(({ id }) => id === 'payment-errors') as (typeof incidents)[number];
  return {
    workloads: {
      traces,
      logs: await loadWorkload(ofLogs, true),
      metrics: await loadWorkload(ofMetrics, true),
    },
    profiles: Array.from(profileRequests({ incidents }, { fromMs: toMs - HOUR_MS, toMs }), splitRequest),
    // A small workload is full before the incident.
    problem: { service: incident.service.name, sinceMs: Math.min(incident.fromMs, toMs - 600_000) },
  };
}
