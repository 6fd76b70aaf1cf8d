import { ActionIcon, Button, Group, Stack, TagsInput, TextInput } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import { type SyntheticEvent, useState } from 'react';
import type { Definition, Variable } from '../../../../src/dashboards/definition.ts';
import { Choice } from '../../components/choice.tsx';
import shared from '../../components/question.module.css';
import { SOURCES } from './panel-dialog.tsx';
import { WideDialog } from './wide-dialog.tsx';

const ORIGINS = new Map(Object.entries({ ...SOURCES, list: 'A list' }));

/** The fields of every kind of variable at once. */
interface Row {
  id: number;
  name: string;
  source: string;
  key: string;
  metric: string;
  values: string[];
  default?: string;
}

const BLANK = { name: '', source: 'spans', key: 'service', metric: '', values: [] };

function toVariable({ id: _, key, metric, values, ...row }: Row): Variable {
  const own = row.source === 'list' ? { values } : row.source === 'metrics' ? { key, metric } : { key };
  return { ...row, default: row.default || undefined, ...own } as Variable;
}

interface Props {
  definition: Definition;
  onApply(definition: Definition): void;
  onClose(): void;
}

export function SettingsDialog({ definition, onApply, onClose }: Props) {
  const [name, setName] = useState(definition.name);
  const [description, setDescription] = useState(definition.description ?? '');
  const [rows, setRows] = useState<Row[]>(
    definition.variables.map((variable, id) => ({ ...BLANK, ...variable, id })),
  );

  function apply(event: SyntheticEvent): void {
    event.preventDefault();
    onApply({ ...definition, name, description: description || undefined, variables: rows.map(toVariable) });
    onClose();
  }

  return (
    <WideDialog opened onClose={onClose} title="Settings">
      <Stack component="form" gap={12} onSubmit={apply}>
        <div className={shared.question}>
          <TextInput
            label="Name"
            w={240}
            required
            withAsterisk={false}
            maxLength={120}
            value={name}
            onChange={({ target }) => setName(target.value)}
            data-autofocus
          />
          <TextInput
            label="About"
            flex={1}
            maxLength={1000}
            value={description}
            onChange={({ target }) => setDescription(target.value)}
          />
        </div>
        <p className="muted">
          A variable is a picker above the panels. Write $name in a filter, a label, PromQL or a title.
        </p>
        {rows.map((row, index) => (
          <VariableFields
            key={row.id}
            row={row}
            onChange={(change) => setRows(rows.with(index, { ...row, ...change }))}
            onRemove={() => setRows(rows.toSpliced(index, 1))}
          />
        ))}
        <Group justify="space-between">
          <Button onClick={() => setRows([...rows, { ...BLANK, id: (rows.at(-1)?.id ?? 0) + 1 }])}>
            Add variable
          </Button>
          <Button type="submit" variant="filled">
            Apply
          </Button>
        </Group>
      </Stack>
    </WideDialog>
  );
}

function VariableFields({
  row,
  onChange,
  onRemove,
}: {
  row: Row;
  onChange(change: Partial<Row>): void;
  onRemove(): void;
}) {
  const field = (label: string, key: 'name' | 'key' | 'metric' | 'default', more = {}) => (
    <TextInput
      label={label}
      flex="1 1 100px"
      required={key !== 'default'}
      withAsterisk={false}
      value={row[key] ?? ''}
      onChange={({ target }) => onChange({ [key]: target.value })}
      {...more}
    />
  );
  return (
    <div className={shared.question}>
      {field('Variable', 'name', {
        pattern: '[A-Za-z]\\w{0,39}',
        title: 'A letter, then letters, digits or _',
      })}
      <Choice
        label="Values from"
        labels={ORIGINS}
        value={row.source}
        onChange={(source) => onChange({ source })}
      />
      {row.source === 'metrics' && field('Metric', 'metric')}
      {row.source === 'list' ? (
        <TagsInput
          label="Values"
          size="xs"
          flex="2 1 160px"
          value={row.values}
          onChange={(values) => onChange({ values })}
        />
      ) : (
        field('Field or label', 'key')
      )}
      {field('Default', 'default', { placeholder: 'All' })}
      <ActionIcon
        variant="subtle"
        color="var(--muted)"
        mt={20}
        aria-label={`Remove variable ${row.name}`}
        onClick={onRemove}
      >
        <Trash2 />
      </ActionIcon>
    </div>
  );
}
