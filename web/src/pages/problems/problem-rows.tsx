import { Button, Menu } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { TrackedProblem } from '../../../../src/problems/answers.ts';
import { change, useMayEdit } from '../../api/use-state-api.ts';
import { Badge } from '../../components/badge.tsx';
import { ServiceName } from '../../components/service-name.tsx';
import { formatBetween, formatWhen } from '../../format/time.ts';
import classes from './problems.module.css';
import { problemLink } from './queries.ts';

const SILENCES = { '1h': 'an hour', '4h': '4 hours', '1d': 'a day', '1w': 'a week' };

export function Badges({ problem: { severity, status, silencedBy } }: { problem: TrackedProblem }) {
  return (
    <>
      <Badge tone={status === 'resolved' ? undefined : severity}>
        {severity === 'critical' ? 'Critical' : 'Warning'}
      </Badge>
      {status !== 'open' && <Badge>{status === 'resolved' ? 'Resolved' : 'Acknowledged'}</Badge>}
      {silencedBy && status !== 'resolved' && <Badge>Silenced</Badge>}
    </>
  );
}

export function ProblemActions({ problem: { id, status, title, silencedBy } }: { problem: TrackedProblem }) {
  const { mutate, error } = useMutation({
    mutationFn: ([path, body]: [string, object?]) => change('POST', path, body),
  });
  if (!useMayEdit() || status === 'resolved') return null;
  const button = (label: string) => (
    <Button
      aria-label={`${label}: ${title}`}
      onClick={() => mutate([`/api/problems/${id}/${label.toLowerCase()}`])}
    >
      {label}
    </Button>
  );
  const silence = (length: string) =>
    mutate(['/api/silences', { problemId: id, to: `now+${length}`, comment: title.slice(0, 1000) }]);
  return (
    <div className={classes.actions}>
      {error && (
        <span className="error" role="alert">
          {error.message}
        </span>
      )}
      {status === 'open' && button('Acknowledge')}
      {!silencedBy && (
        <Menu position="bottom-end">
          <Menu.Target>
            <Button aria-label={`Silence: ${title}`}>Silence</Button>
          </Menu.Target>
          <Menu.Dropdown>
            {Object.entries(SILENCES).map(([length, words]) => (
              <Menu.Item key={length} onClick={() => silence(length)}>
                For {words}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
      {button('Resolve')}
    </div>
  );
}

export function ProblemRow({ problem }: { problem: TrackedProblem }) {
  const { service, title, reason, startedAt, resolved } = problem;
  return (
    <li className={classes.row}>
      <div>
        <div className={classes.line}>
          <Badges problem={problem} />
          <Link {...problemLink(problem)} className={`ellipsis ${classes.title}`} title={title}>
            {title}
          </Link>
          {service !== undefined && <ServiceName name={service} />}
          <span className={classes.when}>
            {formatWhen(startedAt)} · {formatBetween(startedAt, resolved?.at)}
          </span>
        </div>
        <p className="muted">{reason}</p>
      </div>
      <ProblemActions problem={problem} />
    </li>
  );
}
