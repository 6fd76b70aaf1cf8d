import { Link } from '@tanstack/react-router';
import { Badge } from '../../components/badge.tsx';
import { plural } from '../../format/numbers.ts';
import { problemLink, useProblems } from '../problems/queries.ts';

/** Leads to a service's gravest current problem. The inbox is the place that reports a failure to list them. */
export function ProblemBadge({ service, tabIndex }: { service: string; tabIndex?: number }) {
  const own = useProblems('current').data?.problems.filter((problem) => problem.service === service) ?? [];
  const gravest = own.find(({ severity }) => severity === 'critical') ?? own[0];
  if (gravest === undefined) return null;
  return (
    <Link {...problemLink(gravest)} title={gravest.title} tabIndex={tabIndex} style={{ flex: 'none' }}>
      <Badge tone={gravest.severity}>{plural(own.length, 'problem')}</Badge>
    </Link>
  );
}
