import { Link, useNavigate } from '@tanstack/react-router';
import { REQUEST_DURATIONS, reported } from '../../../../src/dashboards/known-metrics.ts';
import type { QueryAnswer } from '../../../../src/metrics/answers.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Panel } from '../../components/panel.tsx';
import classes from '../service/service.module.css';
import { filtersOf, groupColumn } from './explorer-tables.tsx';
import { type Line, linesOf, noPoints } from './metric-chart.tsx';
import { type MetricQuestion, metricLink } from './question.ts';
import { ChartPanel, Failed, useCatalogue, useMetric } from './service-charts.tsx';
import { formatterFor } from './values.ts';

function Requests({
  service,
  metric,
  by,
  noun,
}: {
  service: string;
  metric: string;
  by: string;
  noun: string;
}) {
  const navigate = useNavigate();
  const asking = (agg: string): MetricQuestion => ({ metric, service, agg, groupBy: [by] });
  const [rates, means] = [useMetric(asking('rate')), useMetric(asking('avg'))];
  const linkTo = (line: Line, agg: string) => metricLink({ metric, service, agg, label: filtersOf(line) });
  const column = (header: string, agg: string, answer: QueryAnswer | undefined): Column<Line> => ({
    id: agg,
    header,
    width: 78,
    numeric: true,
    cell: (line) => (
      <Link {...linkTo(line, agg)} tabIndex={-1}>
        {formatterFor(answer?.unit ?? '')(
          answer?.series.find(({ group }) => group[by] === line.group[by])?.total ?? null,
        )}
      </Link>
    ),
  });
  return (
    <div className={classes.three}>
      <ChartPanel title="Throughput, from metrics" question={asking('rate')} height={160} />
      <ChartPanel title="Mean latency, from metrics" question={asking('avg')} height={160} />
      <Panel
        title={rates.data?.truncated ? `${metric}, the busiest` : metric}
        query={means.isError ? means : rates}
        height={160}
        empty={noPoints}
      >
        {(answer) => (
          <DataTable
            label={`${metric} by ${noun.toLowerCase()}`}
            rows={linesOf(answer)}
            columns={[groupColumn(noun), column('Rate', 'rate', answer), column('Mean', 'avg', means.data)]}
            rowKey={({ key }) => key}
            onOpen={(line) => navigate(linkTo(line, 'avg'))}
          />
        )}
      </Panel>
    </div>
  );
}

/** What the service's own instruments measured. It never stands in for what its spans say. */
export function RequestMetrics({ service, oneEndpoint }: { service: string; oneEndpoint: boolean }) {
  const query = useCatalogue({ service });
  if (query.isError) return <Failed title="Metrics" query={query} />;
  const rows = REQUEST_DURATIONS.flatMap(({ names, ...more }) =>
    reported(query.data?.metrics ?? [], names, 'rate').map((metric) => (
      <Requests key={metric} service={service} metric={metric} {...more} />
    )),
  );
  return (
    <>
      {oneEndpoint && rows.length > 0 && (
        <p className="muted">
          The filter by endpoint applies to spans. These metrics cover the whole service.
        </p>
      )}
      {rows}
    </>
  );
}
