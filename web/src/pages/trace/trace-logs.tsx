import { Button } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { ScrollText } from 'lucide-react';
import type { LogsAnswer } from '../../../../src/logs/answers.ts';
import { term } from '../../../../src/search/write.ts';
import { useApi } from '../../api/use-api.ts';
import { Panel } from '../../components/panel.tsx';
import { plural } from '../../format/numbers.ts';
import { windowBetween } from '../../url/time-window.ts';
import { useScope } from '../../url/use-scope.ts';
import { LevelName } from '../logs/levels.tsx';
import { LogTable } from '../logs/log-table.tsx';
import { Section } from './attributes.tsx';
import classes from './trace.module.css';
import { type Trace, unixMs } from './trace-model.ts';

/** For senders whose clocks disagree. */
const MARGIN_MS = 30 * 60_000;
const MAX_RECORDS = 2000;
const MAX_IN_DETAILS = 50;
const ROW_HEIGHT = 34;
const ROWS_IN_VIEW = 5;

/** A trace that is not stored has no time of its own, so its logs are looked for in the page's window. */
function useTraceLogs(trace: Trace | undefined) {
  const { traceId } = useParams({ from: '/traces/$traceId' });
  const { from, to } = useScope();
  const window = trace
    ? windowBetween(Math.max(0, unixMs(trace, 0) - MARGIN_MS), unixMs(trace, trace.duration) + MARGIN_MS)
    : { from, to };
  const search = { ...window, q: term('trace_id', traceId), order: 'oldest' };
  const query: UseQueryResult<LogsAnswer> = useApi('/api/logs', { ...search, limit: MAX_RECORDS });
  return {
    query,
    linkTo: (log?: string) => ({ to: '/logs', search: { ...search, env: undefined, log } }) as const,
  };
}

export function LogsButton({
  trace,
  open,
  onClick,
}: {
  trace: Trace | undefined;
  open: boolean;
  onClick(): void;
}) {
  const { data } = useTraceLogs(trace).query;
  if (!data?.logs.length) return null;
  return (
    <Button px={9} leftSection={<ScrollText />} aria-expanded={open} onClick={onClick}>
      {data.next && 'Over '}
      {plural(data.logs.length, 'log')}
    </Button>
  );
}

/** Takes no room unless the trace has logs. */
export function TraceLogs({ trace, open }: { trace: Trace | undefined; open: boolean }) {
  const { query, linkTo } = useTraceLogs(trace);
  const navigate = useNavigate();
  const count = query.data?.logs.length ?? 0;
  if ((count === 0 || !open) && !query.isError) return null;
  const all = (
    <Link {...linkTo()} className="link corner-link">
      {query.data?.next ? `The first ${count}. Open all in Logs` : 'Open in Logs'}
    </Link>
  );
  const rows = query.isError ? ROWS_IN_VIEW : Math.min(count, ROWS_IN_VIEW);
  return (
    <Panel title="Logs" actions={all} query={query} height={(rows + 1) * ROW_HEIGHT + 1}>
      {({ logs }) => <LogTable logs={logs} inTrace onOpen={({ id }) => navigate(linkTo(id))} />}
    </Panel>
  );
}

export function SpanLogs({ trace, spanId }: { trace: Trace; spanId: string }) {
  const { query, linkTo } = useTraceLogs(trace);
  const logs = query.data?.logs.filter((log) => log.spanId === spanId) ?? [];
  return (
    <Section title="Logs" count={logs.length}>
      {logs.slice(0, MAX_IN_DETAILS).map(({ id, level, body, eventName }) => (
        <div key={id} className={classes.entry}>
          <LevelName level={level} />{' '}
          <Link {...linkTo(id)} className="mono">
            {body.slice(0, 300) || eventName || '(no body)'}
          </Link>
        </div>
      ))}
    </Section>
  );
}
