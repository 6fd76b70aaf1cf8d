import { Button, Group, NumberInput, SegmentedControl, Stack, Textarea, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { PanelDefinition, Question } from '../../../../src/dashboards/definition.ts';
import { COLUMNS, MAX_HEIGHT, MAX_TITLE, MIN_SIZE, type Place } from '../../../../src/dashboards/layout.ts';
import type { Chosen } from '../../../../src/dashboards/variables.ts';
import { Choice } from '../../components/choice.tsx';
import shared from '../../components/question.module.css';
import classes from './dashboards.module.css';
import { PanelView } from './panel-view.tsx';
import { QuestionFields } from './question-fields.tsx';
import { WideDialog } from './wide-dialog.tsx';

type Type = PanelDefinition['type'];
type Source = Question['source'];

const TYPES: Record<Type, string> = {
  timeseries: 'Time series',
  stat: 'Stat',
  table: 'Table',
  heatmap: 'Heatmap',
  logs: 'Log lines',
  text: 'Text',
};
export const SOURCES: Partial<Record<Source, string>> = {
  spans: 'Spans',
  metrics: 'Metrics',
  logs: 'Logs',
  promql: 'PromQL',
};

/** A panel has one of these only if it was added from such a page. */
const KEPT_SOURCES: Partial<Record<Source, string>> = {
  exception: 'Exception',
  slo: 'Objective',
  profiles: 'Profiles',
};

const ONLY_SOURCE: Partial<Record<Type, Source>> = { heatmap: 'spans', logs: 'logs' };

const BLANK = {
  spans: { source: 'spans' },
  metrics: { source: 'metrics', metric: '', agg: 'avg' },
  logs: { source: 'logs' },
  promql: { source: 'promql', query: '' },
} satisfies Partial<Record<Source, Question>>;

const isBlank = (question: Question): boolean =>
  (question.source === 'metrics' && question.metric === '') ||
  (question.source === 'promql' && question.query.trim() === '');

interface Props {
  panel: PanelDefinition;
  chosen: Chosen;
  onApply(panel: PanelDefinition): void;
  onClose(): void;
}

export function PanelDialog({ panel, chosen, onApply, onClose }: Props) {
  const given = panel.type === 'text' ? BLANK.spans : panel.question;
  const [type, setType] = useState(panel.type);
  const [title, setTitle] = useState(panel.title);
  const [text, setText] = useState(panel.type === 'text' ? panel.text : '');
  const [place, setPlace] = useState(panel.place);
  const [picked, setPicked] = useState(given.source);
  // One for each source, so that a look at another loses nothing.
  const [questions, setQuestions] = useState({ ...BLANK, [given.source]: given } as Record<Source, Question>);
  const kept = type === 'timeseries' && KEPT_SOURCES[given.source];
  const sources = { ...SOURCES, ...(kept && { [given.source]: kept }) };
  const source = ONLY_SOURCE[type] ?? (picked in sources ? picked : 'spans');
  const question = questions[source];
  const content = type === 'text' ? { text } : { question };
  const result = { type, title: title.trim() || TYPES[type], place, ...content } as PanelDefinition;
  const ready = type === 'text' || !isBlank(question);

  return (
    <WideDialog opened onClose={onClose} title="Panel">
      <Stack gap={12}>
        <div className={shared.question}>
          <TextInput
            label="Title"
            flex="1 1 200px"
            maxLength={MAX_TITLE}
            value={title}
            onChange={(event) => setTitle(event.target.value)}
            data-autofocus
          />
          <Choice
            label="Show as"
            labels={new Map(Object.entries(TYPES))}
            value={type}
            onChange={(type) => setType(type as Type)}
          />
          {place && <PlaceFields place={place} onChange={setPlace} />}
        </div>
        {type !== 'text' && !ONLY_SOURCE[type] && (
          <SegmentedControl
            aria-label="Source"
            data={Object.entries(sources).map(([value, label]) => ({ value, label }))}
            value={source}
            onChange={(source) => setPicked(source as Source)}
          />
        )}
        {type === 'text' ? (
          <Textarea
            label="Text"
            size="xs"
            rows={6}
            maxLength={10_000}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        ) : (
          <QuestionFields
            key={source}
            question={question}
            filterOnly={ONLY_SOURCE[type] !== undefined}
            onChange={(change) =>
              setQuestions((old) => ({ ...old, [source]: { ...old[source], ...change } }))
            }
          />
        )}
        <div className={`${classes.cell} ${classes.preview}`}>
          {ready && <PanelView key={type} panel={result} chosen={chosen} actions={false} />}
        </div>
        <Group justify="space-between">
          <span className="muted">
            {chosen.size > 0 && `Variables: ${[...chosen.keys()].map((name) => `$${name}`).join(', ')}`}
          </span>
          <Button
            variant="filled"
            onClick={() => {
              if (!ready) return;
              onApply(result);
              onClose();
            }}
            data-disabled={!ready || undefined}
            aria-disabled={!ready}
          >
            Apply
          </Button>
        </Group>
      </Stack>
    </WideDialog>
  );
}

/** What dragging does, for the keyboard. */
function PlaceFields({ place, onChange }: { place: Place; onChange(place: Place): void }) {
  const fields = [
    ['Column', 'x', 0, COLUMNS - place.w],
    ['Row', 'y', 0, 100_000],
    ['Width', 'w', MIN_SIZE.w, COLUMNS - place.x],
    ['Height', 'h', MIN_SIZE.h, MAX_HEIGHT],
  ] as const;
  return fields.map(([label, key, min, max]) => (
    <NumberInput
      key={key}
      {...{ label, min, max }}
      size="xs"
      w={64}
      hideControls
      allowDecimal={false}
      defaultValue={place[key]}
      onChange={(value) => onChange({ ...place, [key]: Math.min(Math.max(Number(value), min), max) })}
    />
  ));
}
