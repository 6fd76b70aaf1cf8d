import { Button, CloseButton } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import type { LogAnswer } from '../../../../src/logs/answers.ts';
import { useApi } from '../../api/use-api.ts';
import { CopyIcon } from '../../components/copy-icon.tsx';
import { type Fact, Facts } from '../../components/facts.tsx';
import { Panel } from '../../components/panel.tsx';
import { ServiceName } from '../../components/service-name.tsx';
import { serviceLink, traceLink } from '../../url/links.ts';
import { useAsk } from '../../url/use-ask.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { Attributes, Section } from '../trace/attributes.tsx';
import { LevelName } from './levels.tsx';
import { logsLink, patternFilter } from './links.ts';
import { formatLogTime } from './log-table.tsx';
import classes from './logs.module.css';
import { Template } from './patterns-panel.tsx';

export function LogDetails({ id }: { id: string }) {
  const query = useApi<LogAnswer>(`/api/logs/${encodeURIComponent(id)}`);
  const ask = useAsk();
  const setSearch = useSetSearch();
  const close = () => setSearch({ log: undefined });
  useHotkeys([['Escape', close]]);
  const actions = (
    <div className={classes.actions}>
      <Button onClick={() => ask({ around: id })}>Surrounding lines</Button>
      <CloseButton size="sm" aria-label="Close the record" onClick={close} />
    </div>
  );
  return (
    <Panel title="Record" actions={actions} query={query}>
      {(answer) => <Record {...answer} />}
    </Panel>
  );
}

function Record({ log, resourceLogs }: LogAnswer) {
  const { service, traceId, spanId, pattern, exceptionId } = log;
  const { resource = {}, scopeLogs = [] } = resourceLogs[0] ?? {};
  const { scope = {}, logRecords: [record = {}] = [] } = scopeLogs[0] ?? {};
  const timeSource = record.timeUnixNano ? '' : record.observedTimeUnixNano ? ' (observed)' : ' (arrival)';
  const severity = [record.severityText, record.severityNumber].filter(Boolean).join(', ');
  const facts: Fact[] = [
    ['Time', formatLogTime(log.time) + timeSource],
    [
      'Level',
      <span key="level">
        <LevelName level={log.level} /> {severity && <span className="muted">({severity})</span>}
      </span>,
    ],
    [
      'Service',
      <Link key="service" {...serviceLink({ service })}>
        <ServiceName name={service} />
      </Link>,
    ],
    ['Event', record.eventName],
    ['Scope', scope.name && [scope.name, scope.version].filter(Boolean).join(' ')],
    [
      'Trace',
      traceId ? (
        <Link key="trace" {...traceLink(traceId, spanId || undefined)} className="link mono">
          {traceId}
        </Link>
      ) : undefined,
    ],
    [
      'Exception',
      exceptionId ? (
        <Link key="exception" to="/exception" search={{ id: exceptionId, service }} className="link">
          Open its group
        </Link>
      ) : undefined,
    ],
    [
      'Pattern',
      pattern?.template ? (
        <Link key="pattern" {...logsLink(patternFilter({ service, id: pattern.id }))} className="link mono">
          <Template text={pattern.template} />
        </Link>
      ) : undefined,
    ],
  ];
  return (
    <div className={classes.record}>
      {log.body && (
        <div className={classes.body}>
          <pre className="mono">{log.body}</pre>
          <CopyIcon text={log.body} what="the message" />
        </div>
      )}
      <div className={classes.facts}>
        <Facts facts={facts} />
      </div>
      {Object.entries({ Attributes: record, Resource: resource, 'Scope attributes': scope }).map(
        ([title, owner]) => (
          <Section
            key={title}
            title={title}
            count={owner.attributes?.length}
            dropped={owner.droppedAttributesCount}
          >
            <Attributes of={owner} />
          </Section>
        ),
      )}
    </div>
  );
}
