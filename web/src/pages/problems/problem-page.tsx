import { Link, Navigate, useSearch } from '@tanstack/react-router';
import type { Evidence, ProblemAnswer } from '../../../../src/problems/answers.ts';
import { useStateApi } from '../../api/use-state-api.ts';
import { Facts } from '../../components/facts.tsx';
import { Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Card, QueryFailed } from '../../components/panel.tsx';
import { formatBetween, formatWhen } from '../../format/time.ts';
import { serviceLink } from '../../url/links.ts';
import { CausesPanel, useCauses } from '../causes/causes-panel.tsx';
import { ProblemChart } from './problem-chart.tsx';
import { Badges, ProblemActions, ProblemRow } from './problem-rows.tsx';
import classes from './problems.module.css';
import { problemLink } from './queries.ts';

const FOUND_BY = {
  slo: 'An objective',
  rule: 'A rule',
  anomaly: 'Anomaly detection',
  evaluation: 'The worker',
};

export function ProblemPage() {
  const { id } = useSearch({ from: '/problem' });
  return id ? <Problem key={id} id={id} /> : <Navigate to="/problems" replace />;
}

function Problem({ id }: { id: string }) {
  const path = `/api/problems/${encodeURIComponent(id)}`;
  const query = useStateApi<ProblemAnswer>(path, 15_000);
  const causes = useCauses(path);
  const { from } = useSearch({ from: '/problem' });
  const problem = query.data;
  if (query.isError || problem === undefined)
    return <Page title="Problem">{query.isError ? <QueryFailed query={query} /> : <div aria-busy />}</Page>;

  const { title, service, reason, chart, kind, evidence, related, warnings } = problem;
  // A link in a notification has only the id.
  if (from === undefined) return <Navigate {...problemLink(problem)} replace />;
  return (
    <Page title={title} facts={<Badges problem={problem} />} actions={<ProblemActions problem={problem} />}>
      <p className={classes.reason}>{reason}</p>
      {warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {chart && <ProblemChart service={service} chart={chart} kind={kind} />}
      <CausesPanel path={path} query={causes} />
      <div className={classes.columns}>
        <Card title="Evidence">
          <ul className={classes.evidence}>
            {evidence.map((item) => (
              <li key={item.text}>
                <EvidenceText {...item} />
              </li>
            ))}
          </ul>
        </Card>
        <About problem={problem} />
      </div>
      {related.length > 0 && (
        <Card title="Related problems">
          <ul className={classes.rows}>
            {related.slice(0, 100).map((other) => (
              <ProblemRow key={other.id} problem={other} />
            ))}
          </ul>
        </Card>
      )}
    </Page>
  );
}

function EvidenceText({ text, link }: Evidence) {
  if (link === undefined) return text;
  return (
    <Link to={link.page} search={{ env: undefined, ...link.parameters }} className="link">
      {text}
    </Link>
  );
}

function About({ problem }: { problem: ProblemAnswer }) {
  const { service, env, source, startedAt, openedAt, escalatedAt, acknowledged, resolved } = problem;
  const taken = (action?: { at: string; by?: string }, by = action?.by) =>
    action && `${formatWhen(action.at)}${by ? `, by ${by}` : ''}`;
  const serviceName = service && (
    <Link {...serviceLink({ service })} className="link">
      {service}
    </Link>
  );
  return (
    <Card title="About">
      <Facts
        facts={[
          ['Service', serviceName],
          ['Environment', env || undefined],
          ['Found by', FOUND_BY[source]],
          ['Started', formatWhen(startedAt)],
          ['Noticed', formatWhen(openedAt)],
          ['Became critical', escalatedAt && formatWhen(escalatedAt)],
          ['Acknowledged', taken(acknowledged)],
          ['Resolved', taken(resolved, resolved?.byUser ? (resolved.by ?? 'a user') : 'itself')],
          [resolved ? 'Lasted' : 'Has lasted', formatBetween(startedAt, resolved?.at)],
        ]}
      />
    </Card>
  );
}
