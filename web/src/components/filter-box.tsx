import { Combobox, TextInput, useCombobox } from '@mantine/core';
import { useDebouncedValue, useHotkeys } from '@mantine/hooks';
import { ListFilter } from 'lucide-react';
import { type KeyboardEvent, type SyntheticEvent, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { CompletionsAnswer } from '../../../src/search/completions.ts';
import { useScopedApi } from '../api/use-api.ts';
import classes from './filter-box.module.css';
import { type Filtered, FilterHelp } from './filter-box-help.tsx';
import { filterMistake, Mistake } from './filter-box-mistake.tsx';
import { complete, type Token, tokenAt } from './filter-box-token.ts';

interface Props {
  value: string;
  /** Called when the user submits. */
  onChange(q: string): void;
  /** The error of the query that used `value`. A mistake in the filter is shown at its position. */
  error?: Error | null;
  /** Tells several boxes on one page apart. */
  label?: string;
  /** What is filtered. By default, spans. */
  signal?: Filtered;
}

const SIGNALS: Record<Filtered, { completions: string; example: string }> = {
  spans: { completions: '/api/search', example: 'duration:>500ms' },
  logs: { completions: '/api/logs', example: 'level:error "timed out"' },
};

function useCompletions(
  { key, search }: Token,
  signal: Filtered,
  enabled: boolean,
): CompletionsAnswer['completions'] {
  const [asked] = useDebouncedValue(search, 120);
  const path = `${SIGNALS[signal].completions}/${key === undefined ? 'keys' : 'values'}`;
  const { data, isPlaceholderData } = useScopedApi<CompletionsAnswer>(
    path,
    { key, search: asked, env: undefined },
    { enabled },
  );
  // While the next answer loads the last one serves, unless it was for another key.
  const [answeredKey, setAnsweredKey] = useState(key);
  if (data && !isPlaceholderData && answeredKey !== key) setAnsweredKey(key);
  if (!data || answeredKey !== key) return [];
  return data.completions.filter(({ text }) => text.toLowerCase().includes(search.toLowerCase()));
}

/** Enter submits. Arrow keys choose a completion, which Enter or Tab then takes. `/` focuses the box. */
export function FilterBox({ value, onChange, error, label = 'Filter', signal = 'spans' }: Props) {
  const [draft, setDraft] = useState({ of: value, text: value });
  if (draft.of !== value) setDraft({ of: value, text: value });
  const { text } = draft;
  const [caret, setCaret] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  useHotkeys(label === 'Filter' ? [['/', () => input.current?.focus()]] : []);

  const [opened, setOpened] = useState(false);
  const combobox = useCombobox({
    opened,
    onOpenedChange: setOpened,
    onDropdownClose: () => combobox.resetSelectedOption(),
  });
  const token = tokenAt(text, caret);
  const completions = useCompletions(token, signal, opened);
  const open = opened && completions.length > 0;
  const mistake = filterMistake(error);

  function follow({ currentTarget }: SyntheticEvent<HTMLInputElement>) {
    setDraft({ of: value, text: currentTarget.value });
    setCaret(currentTarget.selectionStart ?? 0);
  }

  /** The input stops naming an option as its active one only when the list closes. */
  function offerAnew() {
    if (combobox.getSelectedOptionIndex() !== -1) flushSync(() => combobox.closeDropdown());
    setOpened(true);
  }

  function take(choice: string) {
    const next = complete(text, token, choice);
    flushSync(() => {
      setDraft({ of: value, text: next.text });
      setCaret(next.caret);
    });
    input.current?.setSelectionRange(next.caret, next.caret);
    if (token.key === undefined) offerAnew();
    else combobox.closeDropdown();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const chosen = open && combobox.getSelectedOptionIndex() !== -1;
    if (event.key === 'Tab' && chosen) {
      event.preventDefault();
      combobox.clickSelectedOption();
    } else if (event.key === 'Enter' && !chosen) {
      combobox.closeDropdown();
      onChange(text.trim());
    }
  }

  return (
    <div className={classes.box}>
      <Combobox
        store={combobox}
        onOptionSubmit={take}
        size="xs"
        position="bottom-start"
        width={440}
        shadow="md"
      >
        <Combobox.Target withExpandedAttribute>
          <TextInput
            ref={input}
            classNames={{ input: classes.input }}
            aria-label={label}
            placeholder={`Type a filter, such as ${SIGNALS[signal].example}`}
            spellCheck={false}
            value={text}
            error={mistake !== undefined && text === value}
            leftSection={<ListFilter color="var(--muted)" />}
            rightSection={<FilterHelp signal={signal} />}
            onChange={(event) => {
              follow(event);
              offerAnew();
            }}
            onSelect={follow}
            onClick={() => combobox.openDropdown()}
            onKeyDown={onKeyDown}
            onBlur={() => {
              combobox.closeDropdown();
              if (text.trim() !== value.trim()) onChange(text.trim());
            }}
          />
        </Combobox.Target>
        <Combobox.Dropdown hidden={!open}>
          <Combobox.Options className={classes.options} aria-label="Completions">
            {completions.map((completion) => (
              <Combobox.Option key={completion.text} value={completion.text} className={classes.option}>
                <span className="mono ellipsis" title={completion.text}>
                  {completion.text}
                </span>
                <span className="muted">{completion.detail}</span>
              </Combobox.Option>
            ))}
          </Combobox.Options>
        </Combobox.Dropdown>
      </Combobox>
      {mistake && <Mistake filter={value} {...mistake} />}
    </div>
  );
}
