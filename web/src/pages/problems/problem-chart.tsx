import type { UseQueryResult } from '@tanstack/react-query';
import type { Meta } from '../../../../src/api/meta.ts';
import type { Chart, TrackedProblem } from '../../../../src/problems/answers.ts';
import { usePromql } from '../../api/promql.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { Legend, TimeChart } from '../../components/time-chart.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { keptChart } from './kept-chart.ts';
import { referenceLine, scaleOf } from './scales.ts';

const PATHS = { spans: '/api/explore', logs: '/api/logs/counts', metrics: '/api/metrics/query' };

/** What the answers of all signals have in common. */
interface Answer {
  meta: Meta;
  unit?: string;
  series: {
    group?: Record<string, string>;
    points: { time: string; value?: number | null; count?: number }[];
  }[];
}

interface Props {
  chart: Chart;
  kind: TrackedProblem['kind'];
  service: TrackedProblem['service'];
}

export function ProblemChart(props: Props) {
  const { signal } = props.chart;
  return signal === 'promql' ? <PromqlChart {...props} /> : <MeasureChart {...props} path={PATHS[signal]} />;
}

function PromqlChart(props: Props) {
  const { query, label = [] } = props.chart.parameters;
  const labels = [label].flat();
  const answer = usePromql({ query: `${query}` });
  // A group names only the labels that tell its series from the others.
  const isOwn = ({ group = {} }: Answer['series'][number]): boolean =>
    Object.entries(group).every(([name, value]) =>
      value === ''
        ? !labels.some((each) => each.startsWith(`${name}=`))
        : labels.includes(`${name}=${value}`),
    );
  return <ChartPanel {...props} query={answer} isOwn={isOwn} />;
}

function MeasureChart({ path, ...props }: Props & { path: string }) {
  const { signal, parameters } = props.chart;
  // Logs are only ever counted, so their route takes no measure.
  const measure = signal === 'logs' ? undefined : parameters.measure;
  const query = useScopedApi<Answer>(path, {
    env: undefined,
    ...parameters,
    measure,
    maxDataPoints: 90,
  });
  return <ChartPanel {...props} query={query} isOwn={() => true} />;
}

interface PanelProps extends Props {
  query: UseQueryResult<Answer>;
  isOwn(series: Answer['series'][number]): boolean;
}

function ChartPanel({ chart, kind, service, query, isOwn }: PanelProps) {
  const { title, signal, parameters, reference } = chart;
  const line = { label: title, colour: kind === 'errors' ? 'var(--error)' : 'var(--accent)' };
  const legend = reference && <Legend series={[{ label: reference.label, colour: 'var(--faint)' }]} />;
  const counts = signal === 'logs' || parameters.measure === 'count' || parameters.measure === 'rate';
  const perSecond = signal === 'logs' && parameters.measure === 'rate';
  return (
    <Panel
      title={title}
      actions={legend}
      keep={keptChart(service ? `${title} of ${service}` : title, chart)}
      query={query}
      height={220}
      empty={({ series }) =>
        !series.some(isOwn) && <Message title="No data in this window">Try a longer window.</Message>
      }
    >
      {({ meta, unit = perSecond ? '/s' : 'spans', series }) => {
        const values = valuesByStep(meta, series.find(isOwn)?.points ?? [], ({ value = null, count }) =>
          count === undefined ? value : count / (perSecond ? (meta.step ?? 1) : 1),
        );
        const own = { ...line, values: counts ? values.map((value) => value ?? 0) : values };
        const lines = reference ? [own, referenceLine(meta, reference.label, reference.value)] : [own];
        return <TimeChart label={`${title} over time`} meta={meta} series={lines} {...scaleOf(unit)} />;
      }}
    </Panel>
  );
}
