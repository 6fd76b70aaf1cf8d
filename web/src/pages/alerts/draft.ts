import type { Rule } from '../../../../src/alerts/rule.ts';

const LISTS = ['service', 'env', 'endpoint', 'groupBy', 'label'] as const;
const TEXTS = [
  'name',
  'description',
  'signal',
  'expression',
  'metric',
  'measure',
  'of',
  'q',
  'window',
  'for',
  'noData',
  'severity',
] as const;

/** A rule as its form holds it. */
export type Draft = Record<(typeof TEXTS)[number] | 'side' | 'threshold' | 'minSamples' | 'enabled', string> &
  Record<(typeof LISTS)[number], string[]>;

const MEASURED = ['spans', 'logs', 'metrics'];

/** The fields that only some signals take. */
const SIGNALS_OF: Partial<Record<keyof Draft, string[]>> = {
  of: ['spans'],
  endpoint: ['spans'],
  q: ['spans', 'logs'],
  metric: ['metrics'],
  label: ['metrics'],
  expression: ['promql'],
  measure: MEASURED,
  service: MEASURED,
  env: MEASURED,
  groupBy: MEASURED,
  window: MEASURED,
  minSamples: MEASURED,
};

/** The `side` of a PromQL rule with no threshold. */
export const RETURNED = 'returned';

export function takes({ signal, side }: Draft, field: keyof Draft): boolean {
  if (field === 'threshold' || field === 'noData') return side !== RETURNED;
  return SIGNALS_OF[field]?.includes(signal) ?? true;
}

export const NEW_RULE: Rule = {
  name: '',
  signal: 'spans',
  measure: 'errorRate',
  groupBy: ['service'],
  window: '5m',
  above: 0.05,
  for: '2m',
  minSamples: 20,
  noData: 'resolve',
  severity: 'warning',
  enabled: true,
};

export function toDraft(rule: Rule): Draft {
  const threshold = rule.above ?? rule.below ?? 0;
  return {
    ...Object.fromEntries(TEXTS.map((field) => [field, rule[field] ?? ''])),
    ...Object.fromEntries(LISTS.map((field) => [field, rule[field] ?? []])),
    side: (['above', 'below'] as const).find((side) => rule[side] !== undefined) ?? RETURNED,
    threshold:
      rule.measure === 'errorRate' ? `${Number((threshold * 100).toPrecision(12))}%` : `${threshold}`,
    minSamples: `${rule.minSamples}`,
    enabled: `${rule.enabled}`,
  } as Draft;
}

/** Those that are filled in, and that its signal takes. */
export function takenFields(draft: Draft): Record<string, string | string[]> {
  const given = [...TEXTS, ...LISTS].filter((field) => takes(draft, field) && draft[field].length > 0);
  return Object.fromEntries(given.map((field) => [field, draft[field]]));
}

/** The server says what is wrong with it. */
export function toBody(draft: Draft): Record<string, unknown> {
  return {
    ...takenFields(draft),
    name: draft.name,
    ...(takes(draft, 'threshold') && { [draft.side]: draft.threshold }),
    ...(takes(draft, 'minSamples') && { minSamples: Number(draft.minSamples) }),
    enabled: draft.enabled === 'true',
  };
}
