import { Autocomplete, Modal } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import type { SloStatus } from '../../../../src/slos/answers.ts';
import { useDimensionValues } from '../../api/queries.ts';
import { change } from '../../api/use-state-api.ts';
import { ActionForm } from '../../components/action-form.tsx';
import { ChoiceField, choices, Fields, TextField } from '../../components/form-fields.tsx';
import { sloPath } from './slo-parts.tsx';

const TYPES = choices({ availability: 'It does not fail', latency: 'It is quick enough' });
const ALERTS = choices({ true: 'Opens a problem', false: 'Does nothing' });

function DimensionField(props: { name: string; label: string; initial?: string; required?: boolean }) {
  const { initial = '', ...rest } = props;
  const [text, setText] = useState(initial);
  const [searched] = useDebouncedValue(text, 150);
  const values = useDimensionValues(props.name, searched, true).data?.values.filter(Boolean);
  const placeholder = props.required ? undefined : 'All';
  return (
    <Autocomplete
      size="xs"
      withAsterisk={false}
      {...rest}
      {...{ placeholder }}
      data={values}
      value={text}
      onChange={setText}
    />
  );
}

/** Without `slo`, it makes a new one. */
export function SloForm({ slo, onClose }: { slo?: SloStatus; onClose: () => void }) {
  const [type, setType] = useState<string>(slo?.type ?? 'availability');
  async function save({ thresholdMs, minBad, alert, ...fields }: Record<string, string>): Promise<void> {
    const body = {
      ...fields,
      thresholdMs: thresholdMs && Number(thresholdMs),
      minBad: minBad && Number(minBad),
      alert: alert === 'true',
    };
    await (slo ? change('PUT', sloPath(slo.name), body) : change('POST', '/api/slos', body));
    onClose();
  }
  return (
    <Modal opened onClose={onClose} size={580} title={slo ? 'Edit objective' : 'New objective'}>
      <ActionForm action="Save" stacked submit={save}>
        <Fields>
          <TextField
            name="name"
            label="Name"
            defaultValue={slo?.name}
            readOnly={slo !== undefined}
            required
            data-autofocus
          />
          <TextField name="description" label="Description" defaultValue={slo?.description} wide />
          <DimensionField name="service" label="Service" initial={slo?.service} required />
          <DimensionField name="endpoint" label="Endpoint" initial={slo?.endpoint} />
          <DimensionField name="env" label="Environment" initial={slo?.env} />
          <ChoiceField
            name="type"
            label="A request is good if"
            data={TYPES}
            value={type}
            onChange={(event) => setType(event.target.value)}
          />
          <TextField
            name="thresholdMs"
            label="Within (ms)"
            type="number"
            step="any"
            defaultValue={slo?.thresholdMs}
            disabled={type !== 'latency'}
            required
          />
          <TextField name="target" label="Target (%)" defaultValue={slo?.target ?? 99.9} required />
          <TextField name="window" label="Window" defaultValue={slo?.window ?? '30d'} />
          <ChoiceField
            name="alert"
            label="A fast burn"
            data={ALERTS}
            defaultValue={`${slo?.alert ?? true}`}
          />
          <TextField
            name="minBad"
            label="Bad requests to alert on"
            type="number"
            min={1}
            defaultValue={slo?.minBad ?? 5}
          />
        </Fields>
      </ActionForm>
    </Modal>
  );
}
