import { Button, TextInput } from '@mantine/core';
import { clamp } from '@mantine/hooks';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeftRight } from 'lucide-react';
import { type SyntheticEvent, useState } from 'react';
import type { ComparisonAnswer } from '../../../../src/traces/comparison/answers.ts';
import { useApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel, QueryFailed } from '../../components/panel.tsx';
import { formatMs, plural } from '../../format/numbers.ts';
import { formatDateTime } from '../../format/time.ts';
import { traceLink } from '../../url/links.ts';
import classes from './compare.module.css';
import { ChangesTable, formatDelta, PathsTable } from './tables.tsx';

/** A pasted link or `traceparent` holds an id too. */
const idIn = (text: string): string => /\b[0-9a-f]{32}\b/i.exec(text)?.[0] ?? text.trim();

const unchanged = ({ changes }: ComparisonAnswer) =>
  changes.length === 0 && (
    <Message title="Nothing stands out">Both have the same spans, and those took about as long.</Message>
  );

export function ComparePage() {
  const { a = '', b = '' } = useSearch({ from: '/compare' });
  const ready = a !== '' && b !== '';
  const query = useApi<ComparisonAnswer>(
    '/api/compare',
    { a, b },
    {
      enabled: ready,
      refetchOnWindowFocus: false,
    },
  );
  const answer = query.data;
  // A header and up to five rows, so that a short list leaves its room to the traces.
  const changesHeight = 34 * (1 + clamp(answer?.changes.length ?? 0, 2, 5));
  const panels = query.isError ? (
    <QueryFailed query={query} />
  ) : (
    <>
      <Panel title="What changed from A to B" query={query} height={changesHeight} empty={unchanged}>
        {(answer) => <ChangesTable answer={answer} />}
      </Panel>
      <Panel title="Side by side" query={query}>
        {(answer) => <PathsTable answer={answer} />}
      </Panel>
    </>
  );
  return (
    <Page
      title="Compare traces"
      facts={answer && `B against A: ${formatDelta(answer.b.durationMs - answer.a.durationMs)}`}
    >
      <IdForm key={`${a} ${b}`} given={{ a, b }} answer={answer} />
      {ready ? (
        panels
      ) : (
        <Message title="Choose two traces">
          Paste the id or link of a usual trace as A, and of the odd one as B, to see what was added, lost and
          slowed.
        </Message>
      )}
    </Page>
  );
}

function IdForm({ given, answer }: { given: { a: string; b: string }; answer?: ComparisonAnswer }) {
  const navigate = useNavigate();
  const [ids, setIds] = useState(given);
  const show = (a: string, b: string) => navigate({ to: '/compare', search: { a: idIn(a), b: idIn(b) } });
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    void show(ids.a, ids.b);
  }
  const field = (side: 'a' | 'b') => (
    <div>
      <TextInput
        aria-label={`Trace ${side.toUpperCase()}`}
        placeholder="Trace id or link"
        leftSection={<strong className="muted">{side.toUpperCase()}</strong>}
        spellCheck={false}
        value={ids[side]}
        onChange={(event) => setIds({ ...ids, [side]: event.target.value })}
      />
      <div className={classes.summary}>{answer && <Summary trace={answer[side]} />}</div>
    </div>
  );
  return (
    <form className={classes.ids} onSubmit={submit}>
      {field('a')}
      <Button px={8} aria-label="Swap A and B" title="Swap A and B" onClick={() => show(ids.b, ids.a)}>
        <ArrowLeftRight color="var(--muted)" />
      </Button>
      {field('b')}
      <Button type="submit" variant="filled">
        Compare
      </Button>
    </form>
  );
}

function Summary({ trace }: { trace: ComparisonAnswer['a'] }) {
  return (
    <>
      <Link {...traceLink(trace.traceId)} className="link ellipsis" title={trace.name}>
        {trace.name || '(no name)'}
      </Link>
      <strong>{formatMs(trace.durationMs)}</strong>
      <span className="muted ellipsis">
        {plural(trace.spans, 'span')} · {formatDateTime(Date.parse(trace.time))}
      </span>
    </>
  );
}
