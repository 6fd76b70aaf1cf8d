import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { isSameName } from '../../../../src/dashboards/known-metrics.ts';
import type { CatalogueAnswer, ExemplarsAnswer, QueryAnswer } from '../../../../src/metrics/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { FilterChip } from '../../components/filter-chip.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import shared from '../../components/question.module.css';
import type { Dot } from '../../components/time-chart.tsx';
import { formatCount, formatMs } from '../../format/numbers.ts';
import { useAsk } from '../../url/use-ask.ts';
import databases from '../databases/databases.module.css';
import { keptGrouping } from '../explore/groups.ts';
import { CATALOGUE_LIMIT, formsOf, unitsOf } from './catalogue-panel.tsx';
import { ExemplarsPanel, exemplarLink, GroupsPanel, withTraces } from './explorer-tables.tsx';
import { MAX_LINES, MetricChart, noPoints } from './metric-chart.tsx';
import { describeAgg, joinList, keptMetric, splitList } from './question.ts';
import { QuestionBar } from './question-bar.tsx';
import { formatterFor } from './values.ts';

/** These are on the scale of one measurement, as an exemplar is. */
const LIKE_A_MEASUREMENT = /^(avg|min|max|p\d.*)$/;

export function Explorer({ metric }: { metric: string }) {
  const { service, maxGroups = '10', step, ...search } = useSearch({ from: '/metric' });
  const navigate = useNavigate();
  const ask = useAsk();
  const catalogue = useScopedApi<CatalogueAnswer>('/api/metrics', {
    search: metric,
    service,
    limit: CATALOGUE_LIMIT,
  });
  const listed = catalogue.data?.metrics ?? [];
  const entry =
    listed.find(({ name }) => name === metric) ?? listed.find(({ name }) => isSameName(name, metric));
  // Where no aggregate suits every form of a name, the server's refusal says what to do.
  const agg = search.agg ?? (entry && (entry.aggs[0] ?? 'avg'));
  const selection = { metric, service, label: splitList(search.label) };
  const question = { ...selection, agg, groupBy: splitList(search.groupBy) };
  const query = useScopedApi<QueryAnswer>(
    '/api/metrics/query',
    { ...question, maxGroups, step, maxDataPoints: 60 },
    { enabled: agg !== undefined },
  );
  const exemplars = useScopedApi<ExemplarsAnswer>('/api/metrics/exemplars', { ...selection, limit: 60 });

  function dotsFor({ unit }: QueryAnswer): Dot[] {
    if (!exemplars.data || exemplars.data.unit !== unit || !LIKE_A_MEASUREMENT.test(agg ?? '')) return [];
    return withTraces(exemplars.data).map((exemplar) => ({
      time: Date.parse(exemplar.time),
      value: exemplar.value ?? 0,
      title: `${formatterFor(unit, metric)(exemplar.value)} in ${exemplar.service}. Open its trace`,
      open: () => navigate(exemplarLink(exemplar)),
    }));
  }

  const facts = (
    <>
      {entry && (
        <span>
          {[formsOf(entry), unitsOf(entry), `${formatCount(entry.series)} series`]
            .filter(Boolean)
            .join(' · ')}
        </span>
      )}
      {service !== undefined && <FilterChip label={`Service: ${service}`} clears={['service']} />}
    </>
  );
  const all = (
    <Link to="/metric" search={{ service }} className="link">
      All metrics
    </Link>
  );
  if (agg === undefined) {
    return (
      <Page title={metric} facts={facts} actions={all}>
        <Panel title="Metric" hideTitle query={catalogue}>
          {() => (
            <Message title="No such metric in this window">Check its name, or try a longer window.</Message>
          )}
        </Panel>
      </Page>
    );
  }
  const stepSeconds = query.data?.meta.step;
  const chartFacts = (
    <span className={shared.facts}>
      {(query.data?.series.length ?? 0) > MAX_LINES && `The ${MAX_LINES} busiest groups · `}
      {stepSeconds && `A point each ${formatMs(stepSeconds * 1000)}`}
    </span>
  );
  return (
    <Page title={metric} facts={facts} actions={all}>
      {entry?.description && <p className="muted">{entry.description}</p>}
      <QuestionBar
        question={question}
        aggs={entry?.aggs ?? []}
        maxGroups={maxGroups}
        step={step}
        onChange={({ label, groupBy, ...more }) =>
          ask({
            ...more,
            ...(label && { label: joinList(label) }),
            ...(groupBy && { groupBy: joinList(groupBy) }),
          })
        }
      />
      <Panel
        title={describeAgg(agg)}
        actions={chartFacts}
        keep={keptMetric(`${describeAgg(agg)} of ${metric}`, question, keptGrouping({ maxGroups, step }))}
        query={query}
        height={260}
        empty={noPoints}
      >
        {(answer) => (
          <MetricChart label={describeAgg(agg)} metric={metric} answer={answer} dots={dotsFor(answer)} />
        )}
      </Panel>
      {!query.isError && (
        <div className={databases.pair}>
          <GroupsPanel query={query} question={question} />
          <ExemplarsPanel query={exemplars} metric={metric} />
        </div>
      )}
    </Page>
  );
}
