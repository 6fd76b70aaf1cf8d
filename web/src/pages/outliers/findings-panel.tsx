import type { OutliersAnswer } from '../../../../src/traces/analysis/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import shared from '../../components/question.module.css';
import { formatCount, plural } from '../../format/numbers.ts';
import type { Search } from '../../url/search.ts';
import { type Asked, Findings, SpansLink, Symptoms } from './findings.tsx';

export const FINDINGS_TITLE = 'What sets them apart';

/** Below this many traces, few values can be told from chance. */
const FEW_TRACES = 20;

export function FindingsPanel({ search, asked }: { search: Search; asked: Asked }) {
  const query = useScopedApi<OutliersAnswer>('/api/outliers', { ...search, ...asked.box });
  const sizes = query.data && (
    <span className={shared.facts}>
      <SpansLink asked={asked} selected className="link">
        {plural(query.data.selected.calls, 'selected span')}
      </SpansLink>{' '}
      against {formatCount(query.data.rest.calls)}
    </span>
  );
  const empty = (answer: OutliersAnswer) =>
    answer.findings.length === 0 && (
      <>
        <NoFinding {...answer} />
        <Symptoms answer={answer} asked={asked} />
      </>
    );
  return (
    <Panel title={FINDINGS_TITLE} actions={sizes} query={query} empty={empty}>
      {(answer) => <Findings answer={answer} asked={asked} />}
    </Panel>
  );
}

function NoFinding({ selected, rest, tested }: OutliersAnswer) {
  if (selected.spans === 0) return <Message title="No span is selected">Try a larger box.</Message>;
  if (rest.spans === 0)
    return <Message title="Every span is selected">Leave some out, to compare them with.</Message>;
  return (
    <Message title="Nothing sets these spans apart">
      Of {plural(tested, 'value')} tested, none is more common among them than chance would explain.
      {selected.traces < FEW_TRACES &&
        ` They are from only ${plural(selected.traces, 'trace')}, so try a larger box.`}
    </Message>
  );
}
