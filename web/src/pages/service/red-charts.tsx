import type { UseQueryResult } from '@tanstack/react-query';
import type { QuestionOf } from '../../../../src/dashboards/definition.ts';
import type { RedAnswer } from '../../../../src/traces/answers.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { MEASURES } from '../../components/red-measures.tsx';
import { Legend, TimeChart } from '../../components/time-chart.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { formatMs, formatRate, formatShare } from '../../format/numbers.ts';
import { MEASURE_LABELS } from '../explore/measures.ts';
import classes from './service.module.css';

const CHARTS = [
  {
    title: 'Rate',
    measure: 'rate',
    format: formatRate,
    leastTop: 0.005,
    lines: [{ ...MEASURES.rate, colour: 'var(--accent)' }],
  },
  {
    title: 'Errors',
    measure: 'errorRate',
    format: formatShare,
    leastTop: 0.001,
    lines: [{ ...MEASURES.errors, colour: 'var(--error)' }],
  },
  {
    title: 'Span latency',
    measure: 'p95',
    format: formatMs,
    lines: [
      { ...MEASURES.p99, colour: 'var(--accent-pale)' },
      { ...MEASURES.p95, colour: 'var(--accent)' },
      { ...MEASURES.p50, colour: 'var(--muted)' },
    ],
  },
];

const empty = ({ series }: RedAnswer) =>
  series.length === 0 && <Message title="Nothing to draw">No spans match in this window.</Message>;

interface Props {
  query: UseQueryResult<RedAnswer>;
  /** Whose spans they are, and the same as a dashboard would ask for them. */
  of?: { name: string; spans: QuestionOf<'spans'> };
}

export function RedCharts({ query, of: whose }: Props) {
  const panels = CHARTS.map(({ title, measure, format, leastTop, lines }) => (
    <Panel
      key={title}
      title={title}
      actions={lines.length > 1 && <Legend series={lines} />}
      keep={
        whose && {
          type: 'timeseries',
          title: `${MEASURE_LABELS.get(measure)} of ${whose.name}`,
          question: { ...whose.spans, measure },
        }
      }
      query={query}
      height={160}
      empty={empty}
    >
      {({ meta, series }) => (
        <TimeChart
          label={`${title} over time`}
          meta={meta}
          format={format}
          leastTop={leastTop}
          series={lines.map(({ label, colour, of }) => ({
            label,
            colour,
            values: valuesByStep(meta, series[0]?.points ?? [], of),
          }))}
        />
      )}
    </Panel>
  ));
  return <div className={classes.three}>{panels}</div>;
}
