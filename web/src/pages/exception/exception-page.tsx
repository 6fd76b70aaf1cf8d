import { Button, CopyButton } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Link, Navigate, useSearch } from '@tanstack/react-router';
import type { ExceptionAnswer, ExceptionGroup } from '../../../../src/exceptions/answers.ts';
import { sendJson } from '../../api/client.ts';
import { queryClient } from '../../api/use-api.ts';
import { Facts } from '../../components/facts.tsx';
import { Message, Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel, QueryFailed } from '../../components/panel.tsx';
import { formatDateTime } from '../../format/time.ts';
import { serviceLink } from '../../url/links.ts';
import { Badges, CountLink, formatSeen, titleOf } from '../exceptions/group-parts.tsx';
import classes from './exception.module.css';
import { exceptionPath, OccurrencesPanel, useException } from './occurrences-panel.tsx';
import { SamplesPanel } from './samples-panel.tsx';

const RESOLVE = { label: 'Resolve', status: 'resolved' };
const IGNORE = { label: 'Ignore', status: 'ignored' };
const REOPEN = { label: 'Reopen', status: 'open' };
const ACTIONS = {
  open: [RESOLVE, IGNORE],
  returned: [RESOLVE, IGNORE, REOPEN],
  resolved: [REOPEN],
  ignored: [REOPEN],
};

export function ExceptionPage() {
  const { id } = useSearch({ from: '/exception' });
  return id ? <Exception key={id} id={id} /> : <Navigate to="/exceptions" replace />;
}

function Exception({ id }: { id: string }) {
  const query = useException(id);
  const mark = useMutation({
    mutationFn: (status: string) => sendJson('PUT', `${exceptionPath(id)}/status`, { status }),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  if (query.isError) {
    return (
      <Page title="Exception">
        <QueryFailed query={query} />
      </Page>
    );
  }

  const group = query.data?.group;
  const actions = group && !group.overflow && (
    <div className={classes.actions}>
      {ACTIONS[group.status].map(({ label, status }) => (
        <Button
          key={status}
          variant={status === 'resolved' ? 'filled' : 'default'}
          loading={mark.isPending && mark.variables === status}
          onClick={() => mark.mutate(status)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
  const copy = group?.stack && (
    <CopyButton value={group.stack}>
      {({ copied, copy }) => <Button onClick={copy}>{copied ? 'Copied' : 'Copy'}</Button>}
    </CopyButton>
  );
  return (
    <Page
      title={group ? titleOf(group) : 'Exception'}
      facts={group && <Badges group={group} />}
      actions={actions}
    >
      {mark.error && <Notice failed>{mark.error.message}</Notice>}
      <div className={classes.columns}>
        <OccurrencesPanel
          id={id}
          title="Occurrences"
          height={170}
          keep={
            group && {
              type: 'timeseries',
              title: `${titleOf(group)} in ${group.service}`,
              question: { source: 'exception', id },
            }
          }
        />
        <Panel title="About" query={query} height={170}>
          {({ group }) => <About group={group} />}
        </Panel>
      </div>
      <div className={classes.columns}>
        <Panel title="Stack trace" actions={copy} query={query} empty={whyNoStack}>
          {({ group }) => (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
            <pre className={`mono ${classes.stack}`} tabIndex={0}>
              {group.stack}
            </pre>
          )}
        </Panel>
        <SamplesPanel query={query} />
      </div>
    </Page>
  );
}

const whyNoStack = ({ group }: ExceptionAnswer) =>
  group.stack === '' && (
    <Message title="No stack trace">
      {group.overflow
        ? 'This group holds many different exceptions. Each trace has its own.'
        : 'The service did not send exception.stacktrace.'}
    </Message>
  );

function About({ group }: { group: ExceptionGroup }) {
  const { service, type, message, status, statusSince } = group;
  const serviceName = (
    <Link {...serviceLink({ service })} className="link">
      {service}
    </Link>
  );
  const count = <CountLink group={group} className="link" />;
  return (
    <div className={classes.about}>
      <Facts
        facts={[
          ['Service', serviceName],
          ['In this window', count],
          ['First seen', formatSeen(group.firstSeen)],
          ['Last seen', formatSeen(group.lastSeen)],
          [
            status === 'ignored' ? 'Ignored' : 'Resolved',
            statusSince ? formatDateTime(Date.parse(statusSince)) : undefined,
          ],
          ['Type', type || undefined],
          ['Message', message || undefined],
        ]}
      />
    </div>
  );
}
