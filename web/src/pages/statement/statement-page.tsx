import { Navigate, useNavigate, useSearch } from '@tanstack/react-router';
import type { StatementAnswer } from '../../../../src/databases/answers.ts';
import { hasStatus } from '../../api/client.ts';
import { useRed } from '../../api/queries.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { CopyIcon } from '../../components/copy-icon.tsx';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { EmptyWindow } from '../../components/empty-window.tsx';
import { FilterChip } from '../../components/filter-chip.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import { MEASURES } from '../../components/red-measures.tsx';
import {
  type Counted,
  InstanceName,
  numberColumn,
  ServiceLink,
  SpansLink,
  TOTAL_TIME,
} from '../databases/columns.tsx';
import classes from '../databases/databases.module.css';
import { instanceMatch, keptMatch, statementLink } from '../databases/links.ts';
import { RedCharts } from '../service/red-charts.tsx';
import layout from '../service/service.module.css';
import { ExampleTraces, RepeatingTraces } from './trace-panels.tsx';

const CALLER_COLUMNS: Column<StatementAnswer['callers'][number] & Counted>[] = [
  { id: 'service', header: 'Service', cell: ({ service }) => <ServiceLink name={service} /> },
  { id: 'database', header: 'Database', width: '32cqw', cell: (row) => <InstanceName {...row} /> },
  numberColumn('total'),
  numberColumn('calls'),
  numberColumn('errors'),
  numberColumn('p50', true),
  numberColumn('p95'),
  numberColumn('p99', true),
];

/** About what fits on a line of a narrow window. */
const LINE_LENGTH = 85;
const textHeight = (text = '') => 20 * Math.min(10, Math.max(2, Math.ceil(text.length / LINE_LENGTH)));

export function StatementPage() {
  const { id, service } = useSearch({ from: '/statement' });
  return id ? <Statement key={id} id={id} service={service} /> : <Navigate to="/databases" replace />;
}

function Statement({ id, service }: { id: string; service: string | undefined }) {
  const navigate = useNavigate();
  const match = { peer_type: 'database', service, statement: id };
  const statement = useScopedApi<StatementAnswer>(`/api/statements/${encodeURIComponent(id)}`, { service });
  const overview = useRed({ ...match, kind: 'all', maxDataPoints: 100 });
  const text = statement.data?.text;

  if (hasStatus(statement.error, 404)) {
    return (
      <Page title="Statement">
        <Message title="No statement has this id">It may be older than retention.</Message>
      </Page>
    );
  }
  return (
    <Page
      title="Statement"
      facts={service !== undefined && <FilterChip label={`Called by ${service}`} clears={['service']} />}
    >
      <Panel
        title="Text, without its values"
        actions={text && <CopyIcon text={text} what="the statement" />}
        query={statement}
        height={textHeight(text)}
      >
        {() => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a long text scrolls, and so must take the focus
          <pre className={`mono ${classes.text}`} tabIndex={0}>
            {text}
          </pre>
        )}
      </Panel>
      <Panel title="Summary" hideTitle query={overview} height={62}>
        {({ series: [series] }) =>
          series && (
            <dl className={layout.summary}>
              {[TOTAL_TIME, ...Object.values(MEASURES)].map((measure) => (
                <div key={measure.label}>
                  <dt>{measure.label}</dt>
                  <dd>
                    <SpansLink measure={measure} row={{ ...series.total, match }} />
                  </dd>
                </div>
              ))}
            </dl>
          )
        }
      </Panel>
      <RedCharts query={overview} of={{ name: 'a statement', spans: keptMatch(match) }} />
      <div className={classes.pair}>
        <ExampleTraces match={match} />
        <RepeatingTraces id={id} service={service} />
      </div>
      <Panel
        title="Callers"
        query={statement}
        height={137}
        empty={({ callers }) => callers.length === 0 && <EmptyWindow />}
      >
        {({ callers }) => (
          <DataTable
            label="Callers"
            rows={callers.map((row) => ({
              ...row,
              match: { ...match, service: row.service, ...instanceMatch(row) },
            }))}
            columns={CALLER_COLUMNS}
            rowKey={(row) => JSON.stringify(row.match)}
            onOpen={(row) => navigate(statementLink(id, row.service))}
          />
        )}
      </Panel>
    </Page>
  );
}
