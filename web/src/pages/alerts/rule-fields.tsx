import { Autocomplete, Input, TagsInput } from '@mantine/core';
import type { ChangeEvent } from 'react';
import { ChoiceField, choices, Fields, TextField } from '../../components/form-fields.tsx';
import { PromqlBox } from '../../components/promql-box.tsx';
import { MEASURE_LABELS } from '../explore/measures.ts';
import { type Draft, RETURNED, takes } from './draft.ts';

const MEASURES: Record<string, string[]> = {
  spans: [...MEASURE_LABELS.keys()],
  logs: ['count', 'rate'],
  metrics: ['rate', 'increase', 'avg', 'min', 'max', 'sum', 'last', 'count', 'p50', 'p95', 'p99'],
};
const NO_DATA = choices({ resolve: 'Resolve', keep: 'Stay as it was', alert: 'Fire' });

type FieldsOf<Value> = { [Name in keyof Draft]: Draft[Name] extends Value ? Name : never }[keyof Draft];

interface Props {
  draft: Draft;
  onChange: (change: Partial<Draft>) => void;
  isNew: boolean;
}

export function RuleFields({ draft, onChange, isNew }: Props) {
  const bind = (field: FieldsOf<string>) => ({
    value: draft[field],
    onChange: (event: ChangeEvent<{ value: string }>) => onChange({ [field]: event.target.value }),
  });
  const text = (field: FieldsOf<string>, label: string, placeholder?: string, wide?: boolean) =>
    takes(draft, field) && <TextField {...{ label, placeholder, wide }} {...bind(field)} />;
  const list = (field: FieldsOf<string[]>, label: string, placeholder = 'All') =>
    takes(draft, field) && (
      <TagsInput
        size="xs"
        label={label}
        placeholder={draft[field].length === 0 ? placeholder : undefined}
        splitChars={[]}
        styles={{ inputField: { minWidth: 24 } }}
        value={draft[field]}
        onChange={(values) => onChange({ [field]: values })}
      />
    );
  const measures = MEASURES[draft.signal] ?? [];
  const isPromql = draft.signal === 'promql';

  function setSignal(signal: string): void {
    const known = MEASURES[signal] ?? [];
    const other = { measure: known[0] ?? '', threshold: '', minSamples: '0' };
    const side = signal === 'promql' ? RETURNED : isPromql ? 'above' : draft.side;
    onChange({ signal, side, ...(known.includes(draft.measure) ? {} : other) });
  }

  return (
    <>
      <Fields>
        <TextField label="Name" wide required readOnly={!isNew} {...bind('name')} />
        {text('description', 'Description', 'What to do, or where the runbook is', true)}
        <ChoiceField
          label="Severity"
          data={choices({ warning: 'Warning', critical: 'Critical' })}
          {...bind('severity')}
        />
        <ChoiceField label="Switched" data={choices({ true: 'On', false: 'Off' })} {...bind('enabled')} />
      </Fields>
      <Fields>
        <ChoiceField
          label="Signal"
          data={choices({ spans: 'Spans', logs: 'Logs', metrics: 'Metrics', promql: 'PromQL' })}
          value={draft.signal}
          onChange={(event) => setSignal(event.target.value)}
        />
        {text('metric', 'Metric', 'http.server.request.duration', true)}
        {list('service', 'Services')}
        {list('env', 'Environments')}
        {list('endpoint', 'Endpoints')}
        {list('label', 'Labels', 'key=value')}
        {text('q', 'Filter', draft.signal === 'logs' ? 'level:error' : 'http.request.method:POST', true)}
      </Fields>
      {isPromql ? (
        <Input.Wrapper size="xs" label="Expression" labelElement="div">
          <PromqlBox
            label="Expression"
            value={draft.expression}
            onChange={(expression) => onChange({ expression })}
          />
        </Input.Wrapper>
      ) : (
        <Fields>
          <Autocomplete
            size="xs"
            label="Measure"
            data={measures}
            filter={({ options }) => options}
            value={draft.measure}
            onChange={(measure) => onChange({ measure })}
          />
          {text('of', 'Of attribute', 'duration')}
          {list('groupBy', 'For each', 'All together')}
          {text('window', 'Over the last', '5m')}
        </Fields>
      )}
      <Fields>
        <ChoiceField
          label="Fires when it is"
          data={choices({
            above: 'Above',
            below: 'Below',
            ...(isPromql && { [RETURNED]: 'Returned at all' }),
          })}
          {...bind('side')}
        />
        {text('threshold', 'Threshold', '5%, 500ms or 10')}
        {text('for', 'For at least', '0m')}
        {takes(draft, 'minSamples') && (
          <TextField label="Fewest samples" type="number" min={0} {...bind('minSamples')} />
        )}
        {takes(draft, 'noData') && <ChoiceField label="With no data" data={NO_DATA} {...bind('noData')} />}
      </Fields>
    </>
  );
}
