import type { Silence, SilencesAnswer } from '../../../../src/problems/answers.ts';
import { change, useMayEdit, useStateApi } from '../../api/use-state-api.ts';
import { ActionButton } from '../../components/action-button.tsx';
import { ActionForm } from '../../components/action-form.tsx';
import { Badge } from '../../components/badge.tsx';
import { ChoiceField, choices, Fields, TextField } from '../../components/form-fields.tsx';
import { ListCard, type ListColumn } from '../../components/list-card.tsx';
import { Card } from '../../components/panel.tsx';
import { formatBetween, formatWhen } from '../../format/time.ts';

const SOURCES = { slo: 'Objectives', rule: 'Rules', anomaly: 'Anomalies', evaluation: 'Failed evaluations' };
const STATES = { active: 'Active', scheduled: 'Scheduled', expired: 'Expired' };

function describeScope({ problemId, service, env, source }: Silence): string {
  const parts = [problemId && 'One problem', source && SOURCES[source], service, env];
  return parts.filter(Boolean).join(' · ') || 'Everything';
}

const COLUMNS: ListColumn<Silence>[] = [
  {
    header: 'State',
    cell: ({ state }) => <Badge tone={state === 'active' ? 'warning' : undefined}>{STATES[state]}</Badge>,
  },
  { header: 'Covers', cell: describeScope },
  { header: 'From', cell: ({ from }) => formatWhen(from) },
  {
    header: 'For',
    cell: ({ from, to, repeat, timeZone }) =>
      `${formatBetween(from, to)}${repeat ? `, ${repeat} (${timeZone})` : ''}`,
  },
  { header: 'Why', cell: ({ comment, createdBy }) => [comment, createdBy].filter(Boolean).join(' · ') },
];

const REMOVE: ListColumn<Silence> = {
  header: 'Action',
  numeric: true,
  cell: (silence) => (
    <ActionButton
      label="Remove"
      of={describeScope(silence)}
      act={() => change('DELETE', `/api/silences/${silence.id}`)}
    />
  ),
};

function add({ from, to, ...rest }: Record<string, string>): Promise<unknown> {
  const [start, end] = [from, to].map((time) => time && new Date(time).toISOString());
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return change('POST', '/api/silences', { ...rest, from: start, to: end, timeZone });
}

export function Silences() {
  const query = useStateApi<SilencesAnswer>('/api/silences', 30_000);
  const mayEdit = useMayEdit();
  return (
    <>
      <ListCard
        title="Silences"
        query={query}
        rows={({ silences }) => silences}
        columns={mayEdit ? [...COLUMNS, REMOVE] : COLUMNS}
        rowKey={({ id }) => id}
        empty="Nothing is silenced. A silenced problem is still listed, but notifies nobody."
      />
      {mayEdit && (
        <Card title="New silence or maintenance window">
          <ActionForm action="Add silence" submit={add}>
            <Fields>
              <TextField name="service" label="Service" placeholder="All" />
              <TextField name="env" label="Environment" placeholder="All" />
              <ChoiceField
                name="source"
                label="Problems from"
                data={choices({ '': 'Anything', ...SOURCES })}
              />
              <TextField name="from" label="From (empty for now)" type="datetime-local" />
              <TextField name="to" label="Until" type="datetime-local" required />
              <ChoiceField
                name="repeat"
                label="Repeat"
                data={choices({ '': 'Never', daily: 'Daily', weekly: 'Weekly' })}
              />
              <TextField name="comment" label="Why" wide />
            </Fields>
          </ActionForm>
        </Card>
      )}
    </>
  );
}
