import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Firing, ReplayAnswer } from '../../../../src/alerts/answers.ts';
import type { PanelDefinition } from '../../../../src/dashboards/definition.ts';
import type { Chart } from '../../../../src/problems/answers.ts';
import { request } from '../../api/client.ts';
import { ListCard, type ListColumn } from '../../components/list-card.tsx';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { Legend, TimeChart } from '../../components/time-chart.tsx';
import { plural } from '../../format/numbers.ts';
import { serviceColour } from '../../format/service-colour.ts';
import { formatBetween, formatWhen } from '../../format/time.ts';
import { stringifySearch } from '../../url/search.ts';
import { useScope } from '../../url/use-scope.ts';
import { keptChart } from '../problems/kept-chart.ts';
import classes from '../problems/problems.module.css';
import { referenceLine, scaleOf } from '../problems/scales.ts';
import own from './alerts.module.css';
import { type Draft, takenFields, toBody } from './draft.ts';

function linesOf({ meta, series, threshold }: ReplayAnswer, nameOf: (group: Firing['group']) => string) {
  const lines = series.map(({ group, values }) => ({
    label: nameOf(group),
    colour: series.length === 1 ? 'var(--accent)' : serviceColour(group.service ?? nameOf(group)),
    values,
  }));
  return threshold === undefined ? lines : [...lines, referenceLine(meta, 'Threshold', threshold)];
}

function keptRule(draft: Draft, { condition }: ReplayAnswer): PanelDefinition {
  const parameters = { ...takenFields(draft), query: draft.expression, agg: draft.measure };
  return keptChart(draft.name || condition, { signal: draft.signal as Chart['signal'], parameters });
}

function whyEmpty({ groups, threshold }: ReplayAnswer) {
  if (groups > 0) return false;
  if (threshold === undefined)
    return (
      <Message title="The expression returned nothing">
        Its condition never held, or it matches no data.
      </Message>
    );
  return <Message title="No data matches this rule">Try a longer window, or fewer filters.</Message>;
}

/** Replays the draft over the page's window, a moment after each change. */
export function ReplayPanels({ draft }: { draft: Draft }) {
  const { from, to } = useScope();
  const [body] = useDebouncedValue(JSON.stringify(toBody({ ...draft, name: 'draft', description: '' })), 400);
  const query = useQuery({
    queryKey: ['/api/alerts/replay', from, to, body],
    async queryFn({ signal }): Promise<ReplayAnswer> {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal };
      return (await request(`/api/alerts/replay${stringifySearch({ from, to })}`, init)).json();
    },
    placeholderData: keepPreviousData,
  });
  const answer = query.isError ? undefined : query.data;
  const nameOf = (group: Firing['group']): string =>
    (draft.signal === 'promql' ? Object.keys(group).filter((name) => name !== '__name__') : draft.groupBy)
      .map((name) => group[name] || '(none)')
      .join(' · ') || 'All';
  const scale = scaleOf(answer?.unit ?? '');
  const columns: ListColumn<Firing>[] = [
    { header: 'Group', cell: ({ group }) => nameOf(group) },
    { header: 'Fired', cell: ({ from }) => formatWhen(from) },
    { header: 'For', numeric: true, cell: ({ from, to }) => (to ? formatBetween(from, to) : 'To the end') },
    {
      header: 'Worst',
      numeric: true,
      cell: ({ worst }) => (worst === null ? 'No data' : scale.format(worst)),
    },
  ];
  const shown =
    answer && answer.groups > answer.series.length && `, ${answer.series.length} of ${answer.groups} groups`;
  return (
    <div className={classes.columns}>
      <Panel
        title={`Replay${shown || ''}`}
        query={query}
        keep={answer && keptRule(draft, answer)}
        height={260}
        empty={whyEmpty}
      >
        {(answer) => (
          <>
            <div className={own.chart}>
              <TimeChart
                label={answer.condition}
                meta={answer.meta}
                series={linesOf(answer, nameOf)}
                {...scale}
              />
            </div>
            <div className={own.legend}>
              <Legend series={linesOf(answer, nameOf)} />
            </div>
          </>
        )}
      </Panel>
      {!query.isError && (
        <ListCard
          title={
            answer?.firingCount ? `It would have fired ${plural(answer.firingCount, 'time')}` : 'Firings'
          }
          query={query}
          rows={({ firings }) => firings}
          columns={columns}
          rowKey={({ group, from }) => JSON.stringify([group, from])}
          empty="It would not have fired in this window."
        />
      )}
    </div>
  );
}
