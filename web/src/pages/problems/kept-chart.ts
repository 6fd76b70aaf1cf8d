import type { PanelDefinition, Question } from '../../../../src/dashboards/definition.ts';
import { escapePattern } from '../../../../src/dashboards/variables.ts';
import type { Chart } from '../../../../src/problems/answers.ts';
import { allOf, term } from '../../../../src/search/write.ts';

type Asked = Pick<Chart, 'signal' | 'parameters'>;

const SCOPES = ['service', 'env', 'endpoint'];

/** The chart of a problem or a rule as a dashboard's panel. Its lists of services and the like become filters. */
export function keptChart(title: string, chart: Asked): PanelDefinition {
  return { type: 'timeseries', title, question: questionOf(chart) };
}

function questionOf({ signal, parameters }: Asked): Question {
  const list = (name: string): string[] => [parameters[name] ?? []].flat();
  const text = (name: string): string | undefined => list(name)[0] || undefined;
  const scopes = SCOPES.filter((name) => list(name).length > 0);
  const groupBy = list('groupBy');
  if (signal === 'promql') return { source: 'promql', query: text('query') ?? '' };
  if (signal === 'metrics') {
    const label = [...list('label'), ...scopes.map((name) => labelFilter(name, list(name)))];
    return { source: 'metrics', metric: text('metric') ?? '', agg: text('agg') ?? 'avg', label, groupBy };
  }
  const q = allOf(...scopes.map((name) => term(name, list(name))), text('q')) || undefined;
  if (signal === 'logs') return { source: 'logs', q, groupBy };
  return { source: 'spans', q, measure: text('measure'), of: text('of'), groupBy };
}

function labelFilter(key: string, values: string[]): string {
  return values.length === 1 ? `${key}=${values[0]}` : `${key}=~${values.map(escapePattern).join('|')}`;
}
