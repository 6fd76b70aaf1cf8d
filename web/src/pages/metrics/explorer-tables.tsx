import type { UseQueryResult } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import type { ExemplarsAnswer, QueryAnswer } from '../../../../src/metrics/answers.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import shared from '../../components/question.module.css';
import { ServiceName } from '../../components/service-name.tsx';
import { formatDateTime } from '../../format/time.ts';
import { traceLink } from '../../url/links.ts';
import { useAsk } from '../../url/use-ask.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { type Line, linesOf, noPoints } from './metric-chart.tsx';
import { describeAgg, joinList, type MetricQuestion } from './question.ts';
import { formatterFor } from './values.ts';

type Exemplar = ExemplarsAnswer['exemplars'][number];

export function groupColumn<Row extends Pick<Line, 'label' | 'colour'> = Line>(header: string): Column<Row> {
  return {
    id: 'group',
    header,
    sortBy: ({ label }) => label,
    cell: ({ label, colour }) => (
      <span className={shared.group} title={label}>
        <i style={{ background: colour }} />
        <span className="ellipsis">{label}</span>
      </span>
    ),
  };
}

export const filtersOf = ({ group }: Line): string[] =>
  Object.entries(group).map(([key, value]) => `${key}=${value}`);

/** Opening a group narrows the question to it. */
export function GroupsPanel({
  query,
  question,
}: {
  query: UseQueryResult<QueryAnswer>;
  question: MetricQuestion;
}) {
  const { metric, agg = '', label = [], groupBy = [] } = question;
  const { sort } = useSearch({ from: '/metric' });
  const setSearch = useSetSearch();
  const ask = useAsk();
  const format = formatterFor(query.data?.unit ?? '', metric);
  const total: Column<Line> = {
    id: 'total',
    header: describeAgg(agg),
    width: 120,
    numeric: true,
    sortBy: ({ total }) => total ?? Number.NEGATIVE_INFINITY,
    cell: ({ total }) => format(total),
  };
  const title = query.data?.truncated
    ? `The ${query.data.series.length} busiest groups`
    : 'Over the whole window';
  return (
    <Panel title={title} query={query} empty={noPoints}>
      {(answer) => (
        <DataTable
          label="Groups"
          rows={linesOf(answer)}
          columns={[groupColumn(groupBy.join(' · ') || 'Group'), total]}
          rowKey={({ key }) => key}
          sort={sort}
          onSort={(sort) => setSearch({ sort })}
          onOpen={(line) => ask({ label: joinList([...label, ...filtersOf(line)]), groupBy: undefined })}
        />
      )}
    </Panel>
  );
}

export const exemplarLink = ({ traceId, spanId }: Exemplar) => traceLink(traceId, spanId || undefined);
export const withTraces = ({ exemplars }: ExemplarsAnswer) =>
  exemplars.filter(({ traceId }) => traceId !== '');

export function ExemplarsPanel({
  query,
  metric,
}: {
  query: UseQueryResult<ExemplarsAnswer>;
  metric: string;
}) {
  const navigate = useNavigate();
  const format = formatterFor(query.data?.unit ?? '', metric);
  const columns: Column<Exemplar>[] = [
    {
      id: 'time',
      header: 'Trace at',
      width: 150,
      cell: (row) => (
        <Link {...exemplarLink(row)} className="link" tabIndex={-1}>
          {formatDateTime(Date.parse(row.time))}
        </Link>
      ),
    },
    { id: 'service', header: 'Service', cell: ({ service }) => <ServiceName name={service} /> },
    { id: 'value', header: 'Value', width: 100, numeric: true, cell: ({ value }) => format(value) },
  ];
  const none = (
    <Message title="No exemplars">
      An SDK adds them to measurements that are made inside a sampled span.
    </Message>
  );
  return (
    <Panel title="Exemplars" query={query} empty={(answer) => withTraces(answer).length === 0 && none}>
      {(answer) => (
        <DataTable
          label="Exemplars"
          rows={withTraces(answer).sort((a, b) => (b.value ?? 0) - (a.value ?? 0))}
          columns={columns}
          rowKey={(row) => JSON.stringify(row)}
          onOpen={(row) => navigate(exemplarLink(row))}
        />
      )}
    </Panel>
  );
}
