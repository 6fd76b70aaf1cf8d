import { SegmentedControl } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { ProblemsAnswer } from '../../../../src/problems/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { choices } from '../../components/form-fields.tsx';
import { Message, Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { QueryFailed } from '../../components/panel.tsx';
import { plural } from '../../format/numbers.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { ProblemRow } from './problem-rows.tsx';
import classes from './problems.module.css';
import { Silences } from './silences.tsx';

const VIEWS = { current: 'Current', resolved: 'Resolved', silences: 'Silences and maintenance' };

export function ProblemsPage() {
  const { view: asked = '' } = useSearch({ from: '/problems' });
  const view = Object.hasOwn(VIEWS, asked) ? asked : 'current';
  const setSearch = useSetSearch();
  // What is going on does not depend on the window, and must stay fresh whichever is chosen.
  const question =
    view === 'resolved'
      ? { status: 'resolved' }
      : { status: ['open', 'acknowledged'], from: 'now-1m', to: 'now' };
  const query = useScopedApi<ProblemsAnswer>(
    '/api/problems',
    { ...question, limit: 200 },
    { enabled: view !== 'silences' },
  );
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
        <ul key={group} className={classes.group}>
          {problems
            .filter(({ groupId }) => groupId === group)
            .map((problem) => (
              <ProblemRow key={problem.id} problem={problem} />
            ))}
        </ul>
      ))}
    </>
  );
}
