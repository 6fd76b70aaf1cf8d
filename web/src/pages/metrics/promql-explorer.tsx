import { useSearch } from '@tanstack/react-router';
import type { QuestionOf } from '../../../../src/dashboards/definition.ts';
import { usePromql } from '../../api/promql.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Card, Panel } from '../../components/panel.tsx';
import shared from '../../components/question.module.css';
import { formatCount } from '../../format/numbers.ts';
import { useAsk } from '../../url/use-ask.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { groupColumn } from './explorer-tables.tsx';
import { type Line, linesOf, MAX_LINES, MetricChart, noPoints } from './metric-chart.tsx';
import { PromqlBar } from './promql-bar.tsx';
import { formatterFor } from './values.ts';

const TITLE_LENGTH = 80;

export function PromqlExplorer() {
  const { query = '', unit, step } = useSearch({ from: '/metric' });
  const question = { source: 'promql', query, unit, step: Number(step) || undefined } as const;
  return (
    <>
      <PromqlBar question={question} onChange={useAsk()} />
      {query.trim() === '' ? (
        <Card title="Result">
          <p className="muted">
            Write an expression and press Enter. Metrics have their Prometheus names here, as in
            jvm_memory_used_bytes. Ctrl+Space lists what fits.
          </p>
        </Card>
      ) : (
        <Result question={question} />
      )}
    </>
  );
}

function Result({ question }: { question: QuestionOf<'promql'> }) {
  const { sort } = useSearch({ from: '/metric' });
  const setSearch = useSetSearch();
  const ask = useAsk();
  const query = usePromql(question);
  const series = query.data?.series ?? [];
  const last: Column<Line> = {
    id: 'total',
    header: 'Last',
    width: 120,
    numeric: true,
    sortBy: ({ total }) => total ?? Number.NEGATIVE_INFINITY,
    cell: ({ total }) => formatterFor(question.unit ?? '')(total),
  };
  const facts = series.length > MAX_LINES && (
    <span className={shared.facts}>The {MAX_LINES} with the largest last value</span>
  );
  const title = question.query.trim().replace(/\s+/g, ' ').slice(0, TITLE_LENGTH);
  return (
    <>
      <Panel
        title="Result"
        actions={facts}
        keep={{ type: 'timeseries', title, question }}
        query={query}
        height={260}
        empty={noPoints}
      >
        {(answer) => <MetricChart label="Value" metric="" answer={answer} />}
      </Panel>
      {!query.isError && series.length > 0 && (
        <Panel
          title="Series"
          actions={<span className={shared.facts}>{formatCount(series.length)}</span>}
          query={query}
        >
          {(answer) => (
            <DataTable
              label="Series"
              rows={linesOf(answer, 'Value')}
              columns={[groupColumn(Object.keys(series[0]?.group ?? {}).join(' · ') || 'Series'), last]}
              rowKey={({ key }) => key}
              sort={sort}
              onSort={(sort) => setSearch({ sort })}
              onOpen={({ group }) => series.length > 1 && ask({ query: narrowed(question.query, group) })}
            />
          )}
        </Panel>
      )}
    </>
  );
}

/** An expression for those series of `query` that have these labels. The line break ends a comment in it. */
function narrowed(query: string, group: Record<string, string>): string {
  const pairs = Object.entries(group).map((pair) => pair.map((text) => JSON.stringify(text)));
  const only = pairs.reduce(
    (inner, [key, value]) => `label_replace(${inner}, ${key}, ${value?.replaceAll('$', '$$$$')}, "", "")`,
    'vector(1)',
  );
  return `(${query}${query.includes('#') ? '\n' : ''}) and on (${pairs.map(([key]) => key).join(', ')}) ${only}`;
}
