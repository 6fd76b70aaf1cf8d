import { Autocomplete, Checkbox, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { Question, QuestionOf } from '../../../../src/dashboards/definition.ts';
import { Choice } from '../../components/choice.tsx';
import { FilterBox } from '../../components/filter-box.tsx';
import classes from '../../components/question.module.css';
import { GroupBy } from '../explore/key-fields.tsx';
import { QuestionBar as SpanBar } from '../explore/question-bar.tsx';
import { PromqlBar } from '../metrics/promql-bar.tsx';
import { QuestionBar as MetricBar } from '../metrics/question-bar.tsx';
import { useCatalogue } from '../metrics/service-charts.tsx';

interface Props<Asked> {
  question: Asked;
  /** For a panel that neither measures nor groups. */
  filterOnly?: boolean;
  onChange(change: object): void;
}

const SLO_MEASURES = new Map(Object.entries({ budget: 'Budget left', burnRate: 'Burn rate' }));
const KINDS = new Map(Object.entries({ auto: 'Auto', entry: 'Entry', all: 'All' }));

/** The explorers' bars give as text what a dashboard holds as numbers. */
function withNumbers(change: { maxGroups?: string; step?: string }): object {
  const numbers = (['maxGroups', 'step'] as const).filter((key) => key in change);
  return { ...change, ...Object.fromEntries(numbers.map((key) => [key, Number(change[key]) || undefined])) };
}

const asText = ({ maxGroups = 10, step }: { maxGroups?: number; step?: number }) => ({
  maxGroups: String(maxGroups),
  step: step?.toString(),
});

/** The fields of the question's own explorer. */
export function QuestionFields({ question, filterOnly, onChange }: Props<Question>) {
  if (question.source === 'promql') return <PromqlBar question={question} onChange={onChange} />;
  if (question.source === 'metrics') return <MetricFields question={question} onChange={onChange} />;
  if (question.source !== 'spans' && question.source !== 'logs')
    return <NameFields question={question} onChange={onChange} />;
  const { source, q = '', groupBy = [] } = question;
  return (
    <>
      <div className={classes.question}>
        {/* The box submits on Enter. Here a filter that was typed must also count when Apply is clicked. */}
        {/* biome-ignore lint/a11y/noStaticElementInteractions: it only hears the field inside */}
        <div
          className={classes.expression}
          onBlur={({ target }) =>
            target instanceof HTMLInputElement && onChange({ q: target.value || undefined })
          }
        >
          <FilterBox signal={source} value={q} onChange={(q) => onChange({ q: q || undefined })} />
        </div>
        {source === 'spans' && (
          <Choice
            label="Spans"
            labels={KINDS}
            value={question.kind ?? 'auto'}
            onChange={(kind) => onChange({ kind: kind === 'auto' ? undefined : kind })}
          />
        )}
        {source === 'logs' && !filterOnly && (
          <GroupBy names={groupBy} keysPath="/api/logs/keys" onChange={(groupBy) => onChange({ groupBy })} />
        )}
      </div>
      {source === 'spans' && !filterOnly && (
        <SpanBar
          measure={question.measure ?? 'count'}
          of={question.of ?? 'duration'}
          groupBy={groupBy}
          {...asText(question)}
          onChange={(change) => onChange(withNumbers(change))}
        />
      )}
    </>
  );
}

const NAMES = {
  exception: { id: 'Group id' },
  slo: { name: 'Objective' },
  profiles: { service: 'Service', type: 'Type', measure: 'Measure' },
};

/** For a question that only names the thing that it draws. */
function NameFields({ question, onChange }: Props<QuestionOf<keyof typeof NAMES>>) {
  const values: Record<string, string | undefined> = question;
  return (
    <div className={classes.question}>
      {Object.entries(NAMES[question.source]).map(([key, label]) => (
        <TextInput
          key={key}
          label={label}
          defaultValue={values[key]}
          onBlur={({ target }) =>
            onChange({ [key]: target.value || (key === 'measure' ? undefined : values[key]) })
          }
        />
      ))}
      {question.source === 'slo' && (
        <Choice
          label="Measure"
          labels={SLO_MEASURES}
          value={question.measure}
          onChange={(measure) => onChange({ measure })}
        />
      )}
    </div>
  );
}

function MetricFields({ question, onChange }: Props<QuestionOf<'metrics'>>) {
  const { metric, agg, service = '', label, groupBy, anyEnv = false } = question;
  const [search] = useDebouncedValue(metric, 150);
  const metrics = useCatalogue({ search: search || undefined, env: undefined }).data?.metrics ?? [];
  const aggsOf = (name: string) => metrics.find((each) => each.name === name)?.aggs ?? [];
  return (
    <>
      <div className={classes.question}>
        <Autocomplete
          label="Metric"
          size="xs"
          flex="1 1 240px"
          limit={100}
          data={metrics.map(({ name }) => name)}
          value={metric}
          onChange={(metric) => onChange({ metric, agg: aggsOf(metric)[0] ?? agg })}
        />
        <TextInput
          label="Service"
          placeholder="Any"
          value={service}
          onChange={({ target }) => onChange({ service: target.value || undefined })}
        />
        <Checkbox
          label="In any environment"
          size="xs"
          mt={26}
          checked={anyEnv}
          onChange={({ target }) => onChange({ anyEnv: target.checked || undefined })}
        />
      </div>
      <MetricBar
        question={{ metric: search, agg, label, groupBy }}
        aggs={aggsOf(metric)}
        {...asText(question)}
        onChange={(change) => onChange(withNumbers(change))}
      />
    </>
  );
}
