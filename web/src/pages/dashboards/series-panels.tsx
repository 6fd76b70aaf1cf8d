import type { UseQueryResult } from '@tanstack/react-query';
import type { LinkOptions } from '@tanstack/react-router';
import type { Meta } from '../../../../src/api/meta.ts';
import type { Question, QuestionOf } from '../../../../src/dashboards/definition.ts';
import type { LogCountsAnswer } from '../../../../src/logs/answers.ts';
import { LEVELS } from '../../../../src/logs/levels.ts';
import type { QueryAnswer } from '../../../../src/metrics/answers.ts';
import { allOf } from '../../../../src/search/write.ts';
import type { ExploreAnswer } from '../../../../src/traces/analysis/answers.ts';
import { usePromql } from '../../api/promql.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { stepTimes } from '../../components/time-grid.ts';
import { formatCount } from '../../format/numbers.ts';
import { OccurrencesPanel } from '../exception/occurrences-panel.tsx';
import { groupFilter, groupsOf } from '../explore/groups.ts';
import { describeMeasure, SCALES } from '../explore/measures.ts';
import { usePopulation } from '../explore/population.tsx';
import { LEVEL_COLOURS } from '../logs/levels.tsx';
import { logsLink } from '../logs/links.ts';
import { filtersOf } from '../metrics/explorer-tables.tsx';
import { linesOf, MAX_LINES } from '../metrics/metric-chart.tsx';
import { describeAgg, metricLink } from '../metrics/question.ts';
import { formatterFor } from '../metrics/values.ts';
import { TimelinePanel } from '../profiles/timeline-panel.tsx';
import { HistoryPanel } from '../slos/history-panel.tsx';
import { DRAWINGS, type Drawn } from './drawings.tsx';
import { type Frame, linked } from './frame.tsx';

type Props<Asked> = Frame & { type: keyof typeof DRAWINGS; question: Asked };

/** Asks the route of the question's explorer, and draws the answer as lines, numbers or a table. */
export function SeriesPanel({ question, ...rest }: Props<Question>) {
  switch (question.source) {
    case 'spans':
      return <OfSpans {...rest} question={question} />;
    case 'metrics':
      return <OfMetrics {...rest} question={question} />;
    case 'logs':
      return <OfLogs {...rest} question={question} />;
    case 'promql':
      return <OfPromql {...rest} question={question} />;
    case 'exception':
      return (
        <OccurrencesPanel
          {...linked(rest, { to: '/exception', search: { id: question.id } })}
          id={question.id}
        />
      );
    case 'slo':
      return (
        <HistoryPanel
          {...linked(rest, { to: '/slo', search: { name: question.name } })}
          question={question}
        />
      );
    case 'profiles': {
      const { source: _, ...chosen } = question;
      return <TimelinePanel {...linked(rest, { to: '/profiles', search: chosen })} chosen={chosen} />;
    }
  }
}

function resolution({
  type,
  question: { maxGroups = MAX_LINES, step },
}: Props<{ maxGroups?: number; step?: number }>) {
  return type === 'timeseries' ? { maxGroups, step, maxDataPoints: 60 } : { maxGroups, totalsOnly: true };
}

function Shown<Answer extends { meta: Meta; truncated: boolean }>(
  props: Props<unknown> & { query: UseQueryResult<Answer>; link: LinkOptions; read(answer: Answer): Drawn },
) {
  const { type, title, query, link, read } = props;
  const Drawing = DRAWINGS[type];
  return (
    <Panel {...linked(props, link)} query={query}>
      {(answer) => {
        const drawn = read(answer);
        if (drawn.lines.length === 0)
          return <Message title="No data">Nothing matches in this window.</Message>;
        return <Drawing {...drawn} title={title} meta={answer.meta} truncated={answer.truncated} />;
      }}
    </Panel>
  );
}

const noSeries = ({ series }: ExploreAnswer) => series.length === 0;

function OfSpans(props: Props<QuestionOf<'spans'>>) {
  const { q, kind, measure = 'count', of = 'duration', groupBy } = props.question;
  const { query } = usePopulation(
    '/api/explore',
    { q, kind },
    { measure, of, groupBy, ...resolution(props) },
    noSeries,
  );
  const search = { q, kind, measure, of };
  const link = {
    to: '/explore',
    search: { ...search, ...textOf(props.question), groupBy: groupBy?.join(',') || undefined },
  } as const;
  const read = (answer: ExploreAnswer): Drawn => ({
    ...SCALES[answer.unit],
    measure: describeMeasure(measure, of),
    lines: groupsOf(answer).map((group) => ({
      ...group,
      link: { to: '/explore', search: { ...search, q: allOf(q, group.filter) || undefined } },
    })),
  });
  return <Shown {...props} query={query} link={link} read={read} />;
}

const textOf = ({ maxGroups, step }: { maxGroups?: number; step?: number }) => ({
  maxGroups: maxGroups?.toString(),
  step: step?.toString(),
});

function OfMetrics(props: Props<QuestionOf<'metrics'>>) {
  const { metric, agg, service, label = [], groupBy, anyEnv } = props.question;
  const asked = { metric, agg, service, label, groupBy, ...(anyEnv && { env: undefined }) };
  const query = useScopedApi<QueryAnswer>('/api/metrics/query', { ...asked, ...resolution(props) });
  const read = (answer: QueryAnswer): Drawn => ({
    format: formatterFor(answer.unit, metric),
    measure: describeAgg(agg),
    lines: linesOf(answer).map((line) => ({
      ...line,
      link: metricLink({ ...asked, label: [...label, ...filtersOf(line)], groupBy: [] }),
    })),
  });
  return (
    <Shown {...props} query={query} link={metricLink({ ...asked, ...textOf(props.question) })} read={read} />
  );
}

function OfLogs(props: Props<QuestionOf<'logs'>>) {
  const { q = '', groupBy = [] } = props.question;
  const query = useScopedApi<LogCountsAnswer>('/api/logs/counts', { q, groupBy, ...resolution(props) });

  function read({ meta, series, truncated }: LogCountsAnswer): Drawn {
    // No record is a count of zero, not a gap.
    const zeros = stepTimes(meta).map((time) => ({ time: new Date(time).toISOString(), value: 0 }));
    const groups =
      series.length === 0 && groupBy.length === 0 ? [{ group: {}, total: 0, points: [] }] : series;
    const counted = groups.map(({ points, ...group }) => ({
      ...group,
      points: [...zeros, ...points.map(({ time, count }) => ({ time, value: count }))],
    }));
    const lines = linesOf({ meta, truncated, unit: '', series: counted }).map((line) => {
      const level = groupBy.length === 1 ? LEVELS.find((each) => each === line.group.level) : undefined;
      return {
        ...line,
        colour: level ? LEVEL_COLOURS[level] : line.colour,
        link: logsLink(allOf(q, groupFilter(line.group))),
      };
    });
    return { format: formatCount, leastTop: 4, measure: 'Records', lines };
  }
  return <Shown {...props} query={query} link={logsLink(q)} read={read} />;
}

function OfPromql(props: Props<QuestionOf<'promql'>>) {
  const { query: expression, unit, step } = props.question;
  const query = usePromql({ query: expression, unit, step, instant: props.type !== 'timeseries' });
  const link = {
    to: '/metric',
    search: { view: 'promql', query: expression, unit, step: step?.toString() },
  } as const;
  const read = (answer: QueryAnswer): Drawn => ({
    format: formatterFor(answer.unit),
    measure: 'Value',
    lines: linesOf(answer).map((line) => ({ ...line, link })),
  });
  return <Shown {...props} query={query} link={link} read={read} />;
}
