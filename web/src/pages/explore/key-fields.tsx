import { Autocomplete, TagsInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type SyntheticEvent, useState } from 'react';
import type { CompletionsAnswer } from '../../../../src/search/completions.ts';
import { useScopedApi } from '../../api/use-api.ts';
import type { FieldProps } from '../../components/choice.tsx';
import classes from '../../components/question.module.css';

/** Fields that make no groups worth a line. */
const NOT_FOR_GROUPS = ['duration', 'exception', 'span_id', 'parent_span_id'];

function useKeys(text: string, path = '/api/search/keys'): CompletionsAnswer['completions'] {
  const [search] = useDebouncedValue(text, 120);
  return useScopedApi<CompletionsAnswer>(path, { search, env: undefined }).data?.completions ?? [];
}

/** `keysPath` is the route that completes keys, by default those of spans. */
export function GroupBy({
  names,
  keysPath,
  onChange,
}: {
  names: string[];
  keysPath?: string;
  onChange(names: string[]): void;
}) {
  const [search, setSearch] = useState('');
  const keys = useKeys(search, keysPath).map(({ text }) => text);
  return (
    <TagsInput
      className={classes.groupBy}
      size="xs"
      label="Group by"
      placeholder={names.length === 0 ? 'Any field or attribute' : undefined}
      data={[...new Set(keys)].filter((key) => !NOT_FOR_GROUPS.includes(key))}
      value={names}
      onSearchChange={setSearch}
      onChange={onChange}
    />
  );
}

export function Subject({ value, onChange }: FieldProps) {
  const [typed, setTyped] = useState('');
  const attributes = useKeys(typed).flatMap(({ text, detail }) => (detail === 'field' ? [] : text));
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (typed.trim() !== '') onChange(typed.trim());
  }
  return (
    <form onSubmit={submit}>
      <Autocomplete
        w={200}
        size="xs"
        label="Of"
        data={[...new Set(['duration', ...attributes])]}
        filter={typed === '' ? ({ options }) => options : undefined}
        defaultValue={value}
        onChange={setTyped}
        onOptionSubmit={onChange}
        onBlur={submit}
      />
    </form>
  );
}
