import type { Instrument } from '../metrics/answers.ts';
import { escapeLabel, escapeMetric } from '../metrics/prometheus/names.ts';
import { UNITS } from '../metrics/unit-words.ts';
import type { Labels } from '../promql/select.ts';

/** The scope of series that came by remote write. Their names and labels are never translated. */
export const WRITTEN_SCOPE = 'prometheus.remote_write';

export const SCOPE_NAME = 'otel.scope.name';

type Attributes = Record<string, string>;

/** All that decides the names of a stored series. */
export interface Form extends Instrument {
  metric: string;
  written: boolean;
}

/** One of the names under which a stored series appears, and what of each point that name shows. */
export interface View {
  name: string;
  part: 'value' | 'count' | 'sum' | 'bucket' | 'quantile' | 'native';
}

/** The label by which a view makes several series of one. */
export const SPLIT_BY: Partial<Record<View['part'], string>> = { bucket: 'le', quantile: 'quantile' };

const WORDS = new Map([...UNITS].map(([word, unit]) => [unit, unit === '1' ? '' : word]));
const PER_WORDS = new Map(
  Object.entries({ s: 'second', m: 'minute', h: 'hour', d: 'day', w: 'week', mo: 'month', y: 'year' }),
);

const wordsOf = (text: string): string[] => text.split(/[^a-zA-Z0-9:]+/).filter((word) => word !== '');

/** The name without `_bucket`, `_sum` or `_count`, as Prometheus's own OTLP receiver would write it. */
export function familyName({ metric, type, unit, monotonic, written }: Form): string {
  if (written) return metric;
  const words = wordsOf(metric);
  const [amount = '', per = ''] = unit.split('/').map((half) => (/[{}]/.test(half) ? '' : half.trim()));
  const [amountWord, perWord] = [WORDS.get(amount) ?? amount, PER_WORDS.get(per) ?? per];
  const isNew = (word: string): boolean => word !== '' && !words.includes(word);
  const withUnit = [
    ...words,
    ...(isNew(amountWord) ? wordsOf(amountWord) : []),
    ...(isNew(perWord) ? ['per', ...wordsOf(perWord)] : []),
  ];
  const last = monotonic ? 'total' : type === 'gauge' && unit === '1' ? 'ratio' : undefined;
  return escapeMetric((last ? [...withUnit.filter((word) => word !== last), last] : withUnit).join('_'));
}

export function viewsOf(form: Form): View[] {
  const name = familyName(form);
  if (form.type === 'gauge' || form.type === 'sum') return [{ name, part: 'value' }];
  if (form.type === 'exponential_histogram') return [{ name, part: 'native' }];
  return [
    form.type === 'summary' ? { name, part: 'quantile' } : { name: `${name}_bucket`, part: 'bucket' },
    { name: `${name}_sum`, part: 'sum' },
    { name: `${name}_count`, part: 'count' },
  ];
}

/** Keys that become one have their values joined, in the order of the keys. */
export function translateLabels(attributes: Attributes, prefix = ''): Attributes {
  const labels = new Map<string, string>();
  for (const key of Object.keys(attributes).sort()) {
    const value = attributes[key];
    if (!key || !value) continue;
    const [, name] = escapeLabel(prefix + key);
    labels.set(name, labels.has(name) ? `${labels.get(name)};${value}` : value);
  }
  return Object.fromEntries(labels);
}

function splitResource(resource: Attributes): { target: Attributes; others: Attributes } {
  const { 'service.name': name, 'service.namespace': space, 'service.instance.id': id, ...others } = resource;
  return {
    target: { ...(name && { job: space ? `${space}/${name}` : name }), ...(id && { instance: id }) },
    others,
  };
}

export function labelsOf(point: Attributes, resource: Attributes, scope: Attributes): Labels {
  const { [SCOPE_NAME]: name = '', 'otel.scope.version': version = '', ...others } = scope;
  if (name === WRITTEN_SCOPE) return point;
  return {
    ...translateLabels(point),
    ...translateLabels({ ...others, name, version }, 'otel_scope_'),
    ...splitResource(resource).target,
  };
}

/** A resource has a `target_info` series if it can be joined to, and has something to tell. */
export function targetLabels(resource: Attributes): Labels | undefined {
  const { target, others } = splitResource(resource);
  const told = translateLabels(others);
  if (Object.keys(target).length === 0 || Object.keys(told).length === 0) return undefined;
  return { ...told, ...target, __name__: 'target_info' };
}
