import { ActionIcon, Button, SegmentedControl } from '@mantine/core';
import { keepPreviousData, type UseQueryResult, useQueryClient } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import type { PanelDefinition } from '../../../../src/dashboards/definition.ts';
import type { ContextAnswer, FoundLog } from '../../../../src/logs/answers.ts';
import { useApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { useAsk } from '../../url/use-ask.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { LogTable } from './log-table.tsx';
import classes from './logs.module.css';
import { type Lines, useLogPages, useTail } from './use-logs.ts';

/** The next page is asked for when this many rows are left. */
const LEAD = 40;

/** At first there are so few earlier lines that the record itself is in view. */
const FIRST_EARLIER = 6;
const MOST_EARLIER = 1000;

const ORDERS = [
  { value: 'newest', label: 'Newest' },
  { value: 'oldest', label: 'Oldest' },
];

const NEIGHBOURS = [
  { value: 'source', label: 'Same source' },
  { value: 'service', label: 'Whole service' },
];

interface Question {
  q: string;
  fields: string[];
}

export function NoLogs({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <Message title="No logs match">
      Try a longer window, or fewer conditions. A word must match whole: write time* to find timeout too.
    </Message>
  ) : (
    <Message title="No logs in this window">Try a longer window, or send OTLP logs to /v1/logs.</Message>
  );
}

function LinesPanel(props: {
  title: string;
  actions?: ReactNode;
  keep?: PanelDefinition;
  query: UseQueryResult<Lines>;
  nothing: ReactNode;
  fields?: string[];
  onVisible?(logs: FoundLog[]): void;
}) {
  const { title, actions, keep, query, nothing, ...table } = props;
  const { log } = useSearch({ from: '/logs' });
  const setSearch = useSetSearch();
  return (
    <Panel
      title={title}
      actions={actions}
      keep={keep}
      query={query}
      empty={({ logs }) => logs.length === 0 && nothing}
    >
      {({ logs }) => (
        <LogTable logs={logs} selectedId={log} onOpen={({ id }) => setSearch({ log: id })} {...table} />
      )}
    </Panel>
  );
}

export function RecordsPanel({ q, fields }: Question) {
  const { order = 'newest' } = useSearch({ from: '/logs' });
  const ask = useAsk();
  const client = useQueryClient();
  const pages = useLogPages({ q, order, field: fields });
  const { data, hasNextPage, isFetching, fetchNextPage } = pages;
  const onVisible = useCallback(
    (visible: FoundLog[]) => {
      const nearEnd = data?.logs.slice(-LEAD).includes(visible.at(-1) as FoundLog);
      if (nearEnd && hasNextPage && !isFetching) void fetchNextPage();
    },
    [data, hasNextPage, isFetching, fetchNextPage],
  );
  const actions = (
    <div className={classes.actions}>
      <SegmentedControl aria-label="Order" data={ORDERS} value={order} onChange={(order) => ask({ order })} />
      <ActionIcon
        variant="default"
        size={30}
        aria-label="Search again"
        title="Search again"
        onClick={() => client.resetQueries({ queryKey: ['logs'] })}
      >
        <RefreshCw />
      </ActionIcon>
    </div>
  );
  return (
    <LinesPanel
      title="Records"
      keep={{ type: 'logs', title: 'Logs', question: { source: 'logs', q } }}
      actions={actions}
      query={pages as UseQueryResult<Lines>}
      nothing={<NoLogs filtered={q !== ''} />}
      fields={fields}
      onVisible={onVisible}
    />
  );
}

export function TailPanel({ q, fields }: Question) {
  const nothing = (
    <Message title="Waiting for logs">Records that meet the filter appear here as they arrive.</Message>
  );
  return (
    <LinesPanel title="Live tail" query={useTail({ q, field: fields })} nothing={nothing} fields={fields} />
  );
}

/** `around` is a record's id, and `of` tells whose lines count as its neighbours. */
export function ContextPanel({ around, of }: { around: string; of: string }) {
  const ask = useAsk();
  const [before, setBefore] = useState(FIRST_EARLIER);
  const query = useApi<ContextAnswer>(
    `/api/logs/${encodeURIComponent(around)}/context`,
    { of, before, after: 100 },
    {
      placeholderData: keepPreviousData,
    },
  );
  const actions = (
    <div className={classes.actions}>
      <Button
        disabled={before >= MOST_EARLIER}
        onClick={() => setBefore(Math.min(before + 50, MOST_EARLIER))}
      >
        Earlier
      </Button>
      <SegmentedControl aria-label="Lines of" data={NEIGHBOURS} value={of} onChange={(of) => ask({ of })} />
      <Button onClick={() => ask({ around: undefined, of: undefined })}>Close</Button>
    </div>
  );
  return <LinesPanel title="Surrounding lines" actions={actions} query={query} nothing={null} />;
}
