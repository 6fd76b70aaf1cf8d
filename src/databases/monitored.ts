import type { Agg } from '../metrics/answers.ts';
import { escapeMetric } from '../metrics/prometheus/names.ts';
import type { Asking, LabelFilter, MetricSource } from '../metrics/source.ts';
import { earliest, minutes, subtract, type Window } from '../time/time.ts';
import type { MonitoredAnswer } from './answers.ts';

type Instance = MonitoredAnswer['instances'][number];

/** An instance that was silent for this long at the window's end may be gone, and is not listed. */
const FRESH = minutes(5);
const MAX_INSTANCES = 1000;

interface Receiver {
  system: string;
  metric: string;
  only?: [key: string, value: string];
  /** Whether it repeats the server's figure for each database, so that series must not be added up. */
  repeats?: true;
}

/** For each of the Collector's receivers, the metric that counts open connections. */
const RECEIVERS: Receiver[] = [
  { system: 'postgresql', metric: 'postgresql.backends' },
  { system: 'mysql', metric: 'mysql.threads', only: ['kind', 'connected'] },
  { system: 'redis', metric: 'redis.clients.connected' },
  { system: 'mongodb', metric: 'mongodb.connection.count', only: ['type', 'current'], repeats: true },
  { system: 'microsoft.sql_server', metric: 'sqlserver.user.connection.count' },
  { system: 'memcached', metric: 'memcached.connections.current' },
];

/** Where a receiver puts the server's address, best first. */
const ADDRESS_KEYS = ['server.address', 'mysql.instance.endpoint', 'service.instance.id'];
const GROUP_KEYS = ['env', 'server.port', ...ADDRESS_KEYS];

interface Question {
  window: Window;
  service?: string[];
  env?: string[];
  /** The databases that spans name. */
  traced: { system: string; address: string }[];
}

/** Where only one side gives a port, the host decides. */
function isSameAddress(a: string, b: string): boolean {
  const [[hostA, portA], [hostB, portB]] = [a, b].map((address) =>
    address.toLowerCase().split(/:(?=\d+$)/),
  ) as [string[], string[]];
  return hostA === hostB && (portA === portB || portA === undefined || portB === undefined);
}

const aggOf = ({ repeats }: Receiver): Agg => (repeats ? 'max' : 'sum');

function instanceOf(receiver: Receiver, group: Record<string, string>, connections: number | null): Instance {
  const { system, metric, only } = receiver;
  const key = ADDRESS_KEYS.find((each) => group[each]);
  const port = key === 'server.address' && group['server.port'] ? `:${group['server.port']}` : '';
  const label = GROUP_KEYS.filter((each) => group[each]).map((each) => `${each}=${group[each]}`);
  if (only) label.push(only.join('='));
  return {
    agg: aggOf(receiver),
    system,
    address: key ? group[key] + port : '',
    env: group.env ?? '',
    connections,
    metric,
    label,
  };
}

/**
 * The databases that a receiver reports and no span names. An instance that a filter cannot be tested on is left
 * out and declared, so the filters are applied here and never entrusted to the source.
 */
export async function findMonitored(
  source: MetricSource,
  question: Question,
  asking: Asking,
): Promise<MonitoredAnswer> {
  const to = earliest(question.window.to, asking.now);
  const window = { from: subtract(to, FRESH), to };
  const catalogue = await source.catalogue({ window, filters: [], limit: 10_000 }, asking);
  const names = new Set(catalogue.metrics.map(({ name }) => escapeMetric(name)));
  const warnings = new Set(catalogue.meta.warnings);
  const tables = new Set(catalogue.meta.tables);
  const found: Instance[] = [];
  let truncated = catalogue.truncated;

  for (const receiver of RECEIVERS.filter(({ metric }) => names.has(escapeMetric(metric)))) {
    const { metric, only } = receiver;
    const filters: LabelFilter[] = only ? [{ key: only[0], negated: false, values: [only[1]] }] : [];
    const asked = { window, filters, metric, groupBy: GROUP_KEYS, maxGroups: MAX_INSTANCES };
    const answer = await source.query({ ...asked, agg: aggOf(receiver) }, asking);
    truncated ||= answer.truncated;
    for (const warning of answer.meta.warnings) warnings.add(warning);
    for (const table of answer.meta.tables) tables.add(table);
    found.push(...answer.series.map(({ group, total }) => instanceOf(receiver, group, total)));
  }

  let instances = found.filter(
    ({ system, address }) =>
      !question.traced.some(
        (each) => each.system === system && address !== '' && isSameAddress(each.address, address),
      ),
  );
  let skipped = 0;
  function skip(test: (instance: Instance) => boolean, reason: string): void {
    const count = instances.filter(test).length;
    instances = instances.filter((instance) => !test(instance));
    skipped += count;
    if (count > 0) warnings.add(`${count} left out: ${reason}.`);
  }

  const { service, env, traced } = question;
  if (env) {
    if (!env.includes('')) skip((each) => each.env === '', 'their metrics name no environment');
    instances = instances.filter((each) => env.includes(each.env));
  }
  if (service) skip(() => true, 'metrics do not say which service calls a database');
  skip(
    ({ system, address }) => address === '' && traced.some((each) => each.system === system),
    'their metrics give no address, so they may be among the databases that spans name',
  );
  const unnamed = new Set(instances.filter(({ address }) => address === '').map(({ system }) => system));
  for (const system of unnamed)
    warnings.add(
      `The metrics of ${system} give no address, so several servers would be taken for one. Have the Collector add server.address.`,
    );
  const population = 'receivers that reported in the last 5 minutes of the window';
  return {
    meta: { ...catalogue.meta, tables: [...tables], population, warnings: [...warnings] },
    truncated,
    skipped,
    instances,
  };
}
