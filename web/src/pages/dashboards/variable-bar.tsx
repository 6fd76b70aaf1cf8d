import { Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import type { Variable } from '../../../../src/dashboards/definition.ts';
import type { Chosen } from '../../../../src/dashboards/variables.ts';
import type { LabelsAnswer } from '../../../../src/metrics/answers.ts';
import type { CompletionsAnswer } from '../../../../src/search/completions.ts';
import { getJson } from '../../api/client.ts';
import { askPrometheus } from '../../api/promql.ts';
import shared from '../../components/question.module.css';
import { resolveTime, type TimeWindow } from '../../url/time-window.ts';
import { useAsk } from '../../url/use-ask.ts';
import { useScope } from '../../url/use-scope.ts';

const MAX_VALUES = 1000;
const ALL = 'All';

/** The short names that a metric question has for some labels. */
const ALIASES = new Map(
  Object.entries({ service: 'service.name', env: 'deployment.environment.name', route: 'http.route' }),
);

export function useChosen(variables: Variable[]): Chosen {
  const search = useSearch({ from: '/dashboard' });
  return new Map(
    variables.map((variable) => [variable.name, search[`var.${variable.name}`] ?? variable.default ?? '']),
  );
}

async function valuesOf(
  variable: Variable,
  window: TimeWindow,
  search: string,
  signal: AbortSignal,
): Promise<string[]> {
  if (variable.source === 'list') return variable.values;
  const { key } = variable;
  if (variable.source === 'promql') {
    const times = { start: resolveTime(window.from) / 1000, end: resolveTime(window.to) / 1000 };
    return (
      await askPrometheus<{ data: string[] }>(`/label/${encodeURIComponent(key)}/values`, times, signal)
    ).data;
  }
  if (variable.source === 'metrics') {
    const asked = { ...window, metric: variable.metric, limit: MAX_VALUES };
    const { labels } = await getJson<LabelsAnswer>('/api/metrics/labels', asked, signal);
    const found =
      labels.find((label) => label.key === key) ?? labels.find((label) => ALIASES.get(key) === label.key);
    return found?.values.map(({ value }) => value).sort() ?? [];
  }
  const path = variable.source === 'logs' ? '/api/logs/values' : '/api/search/values';
  const { completions } = await getJson<CompletionsAnswer>(path, { ...window, key, search }, signal);
  return completions.map(({ text }) => text);
}

function Picker({ variable, value }: { variable: Variable; value: string }) {
  const { from, to } = useScope();
  const ask = useAsk();
  const [opened, setOpened] = useState(false);
  const [typed, setTyped] = useState('');
  // The field holds the present choice until the user types over it.
  const wanted = typed === (value || ALL) ? '' : typed;
  const [search] = useDebouncedValue(['spans', 'logs'].includes(variable.source) ? wanted : '', 150);
  const { data = [], error } = useQuery({
    queryKey: ['variable', variable, from, to, search],
    queryFn: ({ signal }) => valuesOf(variable, { from, to }, search, signal),
    placeholderData: keepPreviousData,
    enabled: opened,
  });
  // What is typed is offered too, since the list may be cut short.
  const values = [...new Set(['', value, ...data, wanted])];
  return (
    <Select
      w={200}
      label={variable.name}
      searchable
      limit={100}
      allowDeselect={false}
      error={error?.message}
      data={values.map((each) => ({ value: `=${each}`, label: each || ALL }))}
      value={`=${value}`}
      onFocus={(event) => event.target.select()}
      onDropdownOpen={() => setOpened(true)}
      onSearchChange={setTyped}
      onChange={(choice) => choice && ask({ [`var.${variable.name}`]: choice.slice(1) })}
    />
  );
}

export function VariableBar({ variables, chosen }: { variables: Variable[]; chosen: Chosen }) {
  if (variables.length === 0) return null;
  return (
    <div className={shared.question}>
      {variables.map((variable) => (
        <Picker key={variable.name} variable={variable} value={chosen.get(variable.name) ?? ''} />
      ))}
    </div>
  );
}
