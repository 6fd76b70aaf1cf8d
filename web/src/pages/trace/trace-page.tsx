import { Button } from '@mantine/core';
import { useNavigate, useParams } from '@tanstack/react-router';
import { GitCompareArrows } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { TraceAnswer } from '../../../../src/traces/answers.ts';
import { hasStatus } from '../../api/client.ts';
import { useApi } from '../../api/use-api.ts';
import { CopyIcon } from '../../components/copy-icon.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import { ServiceDot } from '../../components/service-name.tsx';
import { formatNs, plural } from '../../format/numbers.ts';
import { formatDateTime } from '../../format/time.ts';
import { FaultNotice } from './faults.tsx';
import { LinksButton } from './links-button.tsx';
import { SpanDetails } from './span-details.tsx';
import { Toolbar } from './toolbar.tsx';
import classes from './trace.module.css';
import { LogsButton, TraceLogs } from './trace-logs.tsx';
import { nameOf, readTrace, type Trace, unixMs } from './trace-model.ts';
import { useTraceView } from './use-trace-view.ts';
import { Waterfall } from './waterfall.tsx';

export function TracePage() {
  const { traceId } = useParams({ from: '/traces/$traceId' });
  const query = useApi<TraceAnswer>(
    `/api/traces/${encodeURIComponent(traceId)}`,
    {},
    {
      // A trace can be tens of megabytes: it is not fetched behind the reader's back, compared or kept long.
      refetchOnWindowFocus: false,
      structuralSharing: false,
      gcTime: 30_000,
    },
  );
  const trace = useMemo(() => query.data && readTrace(query.data.resourceSpans), [query.data]);
  const navigate = useNavigate();
  const root = trace?.root;
  const settled = trace !== undefined || hasStatus(query.error, 404);
  // Logs arrive after the waterfall, and would take room from it while it is being read.
  const [logsOpen, setLogsOpen] = useState(false);
  const actions = (
    <span className={classes.traceId}>
      <span className="mono ellipsis">{traceId}</span>
      <CopyIcon text={traceId} what="the trace id" />
      <LinksButton key={traceId} />
      {trace && <LogsButton trace={trace} open={logsOpen} onClick={() => setLogsOpen(!logsOpen)} />}
      {trace && (
        <Button
          px={9}
          leftSection={<GitCompareArrows />}
          onClick={() => navigate({ to: '/compare', search: { a: traceId } })}
        >
          Compare
        </Button>
      )}
    </span>
  );
  return (
    <Page
      title={root ? nameOf(root) : 'Trace'}
      mark={root && <ServiceDot name={root.service} size={11} />}
      facts={trace && <Totals trace={trace} />}
      actions={actions}
    >
      {hasStatus(query.error, 404) ? (
        <Message
          title="No trace has this id"
          action={<Button onClick={() => query.refetch()}>Look again</Button>}
        >
          Its spans may still be on their way, may have been sampled out, or may be older than retention.
        </Message>
      ) : (
        <Panel title="Trace" hideTitle query={query}>
          {() => trace && <Explorer key={traceId} trace={trace} />}
        </Panel>
      )}
      {settled && <TraceLogs trace={trace} open={logsOpen || !trace} />}
    </Page>
  );
}

function Totals({ trace }: { trace: Trace }) {
  const services = useMemo(() => new Set(trace.nodes.map(({ service }) => service)).size, [trace]);
  const facts = [
    formatNs(trace.duration),
    plural(trace.nodes.length, 'span'),
    plural(services, 'service'),
    formatDateTime(unixMs(trace, 0)),
  ];
  return <span>{facts.join(' · ')}</span>;
}

function Explorer({ trace }: { trace: Trace }) {
  const view = useTraceView(trace);
  return (
    <>
      <Toolbar view={view} />
      <FaultNotice view={view} />
      <div className={classes.explorer}>
        <Waterfall view={view} />
        {view.selected && <SpanDetails key={view.selected.index} node={view.selected} view={view} />}
      </div>
    </>
  );
}
