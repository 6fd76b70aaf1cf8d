import { Link, useSearch } from '@tanstack/react-router';
import type { ExploreAnswer } from '../../../../src/traces/analysis/answers.ts';
import { EmptyWindow } from '../../components/empty-window.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import classes from '../../components/question.module.css';
import { TimeChart } from '../../components/time-chart.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { formatMs } from '../../format/numbers.ts';
import { useAsk } from '../../url/use-ask.ts';
import { groupsOf, keptGrouping } from './groups.ts';
import { GroupsTable } from './groups-table.tsx';
import { countsSpans, describeMeasure, SCALES } from './measures.ts';
import { keptSpans, PopulationBar, usePopulation } from './population.tsx';
import { type Question, QuestionBar } from './question-bar.tsx';

const MAX_LINES = 10;

const isEmpty = ({ series }: ExploreAnswer) => series.length === 0;

export function ExplorePage() {
  const { q, kind, measure = 'count', of, groupBy, maxGroups = '10', step } = useSearch({ from: '/explore' });
  const question: Question = {
    measure,
    of: (!countsSpans(measure) && of) || 'duration',
    groupBy: [...new Set(groupBy?.split(',').filter(Boolean))],
    maxGroups,
    step,
  };
  const population = usePopulation('/api/explore', { q, kind }, { ...question, maxDataPoints: 120 }, isEmpty);
  const { query } = population;
  const ask = useAsk();
  const kept = { ...keptSpans({ q, kind }), ...question, ...keptGrouping(question) };
  const title = describeMeasure(measure, question.of);
  const stepSeconds = query.data?.meta.step;
  const facts = (
    <span className={classes.facts}>
      {(query.data?.series.length ?? 0) > MAX_LINES && `The ${MAX_LINES} busiest groups · `}
      {stepSeconds && `A point each ${formatMs(stepSeconds * 1000)}`}
    </span>
  );
  const outliers = (
    <Link
      to="/outliers"
      search={{ q, kind, errors: measure === 'errorRate' ? 'true' : undefined }}
      className="link"
    >
      Find outliers among these spans
    </Link>
  );

  function empty(answer: ExploreAnswer) {
    if (!isEmpty(answer)) return undefined;
    if (!answer.meta.leftOut) return <EmptyWindow />;
    return <Message title="Nothing to measure">No matching span has a number in {question.of}.</Message>;
  }

  return (
    <Page title="Explore" actions={outliers}>
      <PopulationBar q={q} population={population} onChange={ask} />
      <QuestionBar
        {...question}
        onChange={({ groupBy, ...more }) =>
          ask({ ...more, ...(groupBy && { groupBy: groupBy.join(',') || undefined }) })
        }
      />
      <Panel
        title={title}
        actions={facts}
        keep={{ type: 'timeseries', title, question: kept }}
        query={query}
        height={260}
        empty={empty}
      >
        {(answer) => (
          <TimeChart
            label={`${title} over time`}
            meta={answer.meta}
            {...SCALES[answer.unit]}
            series={groupsOf(answer)
              .slice(0, MAX_LINES)
              .map(({ label, colour, points }) => ({
                label,
                colour,
                values: valuesByStep(answer.meta, points, ({ value }) => value),
              }))}
          />
        )}
      </Panel>
      {!query.isError && !(query.data && isEmpty(query.data)) && (
        <Panel title="Groups" hideTitle query={query}>
          {(answer) => (
            <GroupsTable
              groups={groupsOf(answer)}
              question={question}
              filter={population.filter}
              format={SCALES[answer.unit].format}
            />
          )}
        </Panel>
      )}
    </Page>
  );
}
