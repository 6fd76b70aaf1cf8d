import { expect, it } from 'vitest';
import { panelSchema } from '../../../../src/dashboards/definition.ts';
import { keptChart } from './kept-chart.ts';

it.each([
  [
    { signal: 'spans', parameters: { service: ['a', 'b c'], env: '', q: 'x:1 OR y:2', measure: 'p95' } },
    { source: 'spans', q: 'service:(a OR "b c") AND env:"" AND (x:1 OR y:2)', measure: 'p95', groupBy: [] },
  ],
  [
    { signal: 'logs', parameters: { service: 'a', measure: 'count', groupBy: ['level'] } },
    { source: 'logs', q: 'service:a', groupBy: ['level'] },
  ],
  [
    {
      signal: 'metrics',
      parameters: { metric: 'm', agg: 'max', label: ['k=v'], service: ['a.b', 'c'], env: ['e'] },
    },
    { source: 'metrics', metric: 'm', agg: 'max', label: ['k=v', 'service=~a\\.b|c', 'env=e'], groupBy: [] },
  ],
  [
    { signal: 'promql', parameters: { query: 'up', label: ['job=a'] } },
    { source: 'promql', query: 'up' },
  ],
])('makes a valid panel of %j', (chart, question) => {
  expect(panelSchema.parse(keptChart('Title', chart))).toEqual({
    type: 'timeseries',
    title: 'Title',
    question,
  });
});
