import type { UseQueryResult } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ArrowRight } from 'lucide-react';
import type { ChangesAnswer, Figure, Finding, SideAnswer } from '../../../../src/changes/answers.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { formatMs, formatShare, plural } from '../../format/numbers.ts';
import { traceLink } from '../../url/links.ts';
import { describeWindow } from '../../url/time-window.ts';
import classes from './changes.module.css';

const fraction = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const FORMATS = { ms: formatMs, share: formatShare, count: fraction.format };

export function FindingsPanel({ query }: { query: UseQueryResult<ChangesAnswer> }) {
  return (
    <Panel title="What changed" query={query}>
      {(answer) => (
        <>
          <dl className={classes.sides}>
            <Side name="Before" side={answer.before} env={answer.env} />
            <Side name="After" side={answer.after} env={answer.env} />
          </dl>
          {answer.verdict === 'changed' ? <Lists answer={answer} /> : <NoFindings answer={answer} />}
        </>
      )}
    </Panel>
  );
}

function Side({ name, side, env }: { name: string; side: SideAnswer; env: string | undefined }) {
  const { version, calls, errors, avgMs } = side;
  const scope = [version, env, describeWindow(side)].filter(Boolean).join(' · ');
  return (
    <div>
      <dt className="ellipsis" title={scope}>
        <strong>{name}</strong> <span className="muted">{scope}</span>
      </dt>
      <dd className="muted">
        {plural(calls, 'request')}
        {calls > 0 && ` · ${formatShare(errors / calls)} failed · mean ${formatMs(avgMs)}`}
      </dd>
    </div>
  );
}

function NoFindings({ answer }: { answer: ChangesAnswer }) {
  if (answer.verdict === 'unchanged') {
    return (
      <Message title="Nothing that matters changed">
        No difference is both large enough to notice and more than chance.
      </Message>
    );
  }
  return (
    <Message title="Too little data to compare">
      No endpoint has enough requests on both sides. Choose a longer window, or another baseline.
    </Message>
  );
}

function Lists({ answer: { findings, improvements } }: { answer: ChangesAnswer }) {
  return (
    <div className={classes.lists}>
      {findings.length === 0 ? (
        <p className="muted">Nothing got worse.</p>
      ) : (
        <FindingList label="Findings" findings={findings} />
      )}
      {improvements.length > 0 && (
        <>
          <h3>Improvements</h3>
          <FindingList label="Improvements" findings={improvements} />
        </>
      )}
    </div>
  );
}

function FindingList({ label, findings }: { label: string; findings: Finding[] }) {
  return (
    <ol aria-label={label}>
      {findings.map((finding) => (
        <FindingItem key={`${finding.kind} ${finding.change} ${finding.after.q}`} finding={finding} />
      ))}
    </ol>
  );
}

const recordsOf = ({ q, from, to, logs }: Figure) =>
  logs
    ? ({ to: '/logs', search: { q, from, to } } as const)
    : ({ to: '/search', search: { q, from, to, mode: 'spans' } } as const);

function FindingItem({ finding }: { finding: Finding }) {
  const { sentence, subject, service, measure, unit, before, after, change, statementId, exceptionId } =
    finding;
  // What has gone or shrunk is best seen where it still was.
  const shown = change === 'gone' || after.value === 0 ? before : after;
  const window = { from: shown.from, to: shown.to };
  const isFailure = finding.kind === 'exception' || (finding.kind === 'endpoint' && change === 'more');
  return (
    <li className={classes.finding}>
      <div>
        <strong>{sentence}</strong>{' '}
        {finding.kind !== 'endpoint' && Math.abs(finding.addedMs) >= 1 && (
          <span className="muted">
            It {finding.addedMs > 0 ? 'costs' : 'saves'} the average request{' '}
            {formatMs(Math.abs(finding.addedMs))}.
          </span>
        )}
        <p className={`mono ${classes.subject}`} title={subject}>
          {subject}
        </p>
        <div className={classes.evidence}>
          {statementId && (
            <Link to="/statement" search={{ id: statementId, service, ...window }} className="link">
              Statement
            </Link>
          )}
          {exceptionId && (
            <Link to="/exception" search={{ id: exceptionId, ...window }} className="link">
              Exception
            </Link>
          )}
          <Link {...recordsOf(shown)} className="link">
            {shown.logs ? 'Logs' : 'Spans'}
          </Link>
          {finding.examples.map(({ traceId, spanId }) => (
            <Link key={spanId} {...traceLink(traceId, spanId)} className="link">
              Trace {traceId.slice(-6)}
            </Link>
          ))}
        </div>
      </div>
      <div className={classes.figures}>
        <div>
          <Link {...recordsOf(before)} className="muted" title="Before">
            {FORMATS[unit](before.value)}
          </Link>
          <ArrowRight />
          <Link {...recordsOf(after)} className={isFailure ? 'error' : undefined} title="After">
            {FORMATS[unit](after.value)}
          </Link>
        </div>
        <span className="muted">{measure}</span>
      </div>
    </li>
  );
}
