import { SegmentedControl } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { ProblemsAnswer, TrackedProblem } from '../../../../src/problems/answers.ts';
import { choices } from '../../components/form-fields.tsx';
import { Message, Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { QueryFailed } from '../../components/panel.tsx';
import { plural } from '../../format/numbers.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { ProblemRow } from './problem-rows.tsx';
import classes from './problems.module.css';
import { useProblems } from './queries.ts';
import { Silences } from './silences.tsx';

const VIEWS = { current: 'Current', resolved: 'Resolved', silences: 'Silences and maintenance' };

export function ProblemsPage() {
  const { view: asked = '' } = useSearch({ from: '/problems' });
  const view = Object.hasOwn(VIEWS, asked) ? asked : 'current';
  const setSearch = useSetSearch();
  const query = useProblems(view);
  const answer = view === 'silences' || query.isPlaceholderData ? undefined : query.data;
  const tabs = (
    <SegmentedControl
      aria-label="View"
      data={choices(VIEWS)}
      value={view}
      onChange={(view) => setSearch({ view })}
    />
  );
  return (
    <Page title="Problems" facts={answer && plural(answer.problems.length, `${view} problem`)} actions={tabs}>
      {view === 'silences' ? (
        <Silences />
      ) : query.isError ? (
        <QueryFailed query={query} />
      ) : (
        <section className={classes.groups} aria-label="Problems" aria-busy={answer === undefined}>
          {answer && <Groups answer={answer} resolved={view === 'resolved'} />}
        </section>
      )}
    </Page>
  );
}

function Groups({
  answer: { problems, warnings, truncated },
  resolved,
}: {
  answer: ProblemsAnswer;
  resolved: boolean;
}) {
  if (problems.length === 0) {
    return resolved ? (
      <Message title="No problem was resolved in this window">Try a longer window.</Message>
    ) : (
      <Message title="Nothing is amiss">
        Anomalies, burning objectives and rules that fire appear here.
      </Message>
    );
  }
  return (
    <>
      {[...warnings, ...(truncated ? [`Only ${problems.length} problems are shown.`] : [])].map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {[...new Set(problems.map(({ groupId }) => groupId))].map((group) => (
        <Group key={group} problems={problems.filter(({ groupId }) => groupId === group)} />
      ))}
    </>
  );
}

/** One incident: its leading problem, with the others folded away. */
function Group({ problems }: { problems: TrackedProblem[] }) {
  const rows = problems.map((problem) => <ProblemRow key={problem.id} problem={problem} />);
  const others = problems.slice(1);
  const services = [...new Set(others.flatMap(({ service }) => service ?? []))];
  const critical = others.filter(
    ({ severity, status }) => severity === 'critical' && status !== 'resolved',
  ).length;
  return (
    <div className={classes.group}>
      <ul className={classes.rows}>{rows[0]}</ul>
      {others.length > 0 && (
        <details>
          <summary className="ellipsis">
            {plural(others.length, 'related problem')}
            {critical > 0 && <span className="error">, {critical} critical</span>}
            {services.length > 0 && `, in ${services.join(', ')}`}
          </summary>
          <ul className={classes.rows}>{rows.slice(1)}</ul>
        </details>
      )}
    </div>
  );
}
