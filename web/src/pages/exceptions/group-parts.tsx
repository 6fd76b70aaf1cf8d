import { Link, linkOptions } from '@tanstack/react-router';
import type { Meta } from '../../../../src/api/meta.ts';
import type { ExceptionGroup } from '../../../../src/exceptions/answers.ts';
import { allOf, term } from '../../../../src/search/write.ts';
import { Badge } from '../../components/badge.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { formatCount } from '../../format/numbers.ts';
import { formatWhen } from '../../format/time.ts';
import { logsLink } from '../logs/links.ts';

/** The service tells the chart whose deploys to mark. */
export const groupLink = ({ id, service }: ExceptionGroup) =>
  linkOptions({ to: '/exception', search: { id, service } });

/** Without its package: `TimeoutException` for `java.util.concurrent.TimeoutException`. */
export function titleOf({ type, overflow }: ExceptionGroup): string {
  return overflow ? 'Other exceptions' : type.split(/[.\\]/).at(-1) || 'Exception';
}

/** A step with no occurrence is a true zero, and no gap in the data. */
export function trendOf(meta: Meta, { points }: ExceptionGroup): number[] {
  return valuesByStep(meta, points, ({ count }) => count).map((count) => count ?? 0);
}

const STATUS_LABELS = { returned: 'Returned', resolved: 'Resolved', ignored: 'Ignored' };

export function Badges({ group: { status, isNew } }: { group: ExceptionGroup }) {
  return (
    <>
      {isNew && <Badge tone="accent">New</Badge>}
      {status !== 'open' && (
        <Badge tone={status === 'returned' ? 'critical' : undefined}>{STATUS_LABELS[status]}</Badge>
      )}
    </>
  );
}

export function CountLink({
  group,
  ...rest
}: {
  group: ExceptionGroup;
  tabIndex?: number;
  className?: string;
}) {
  const q = allOf(term('service', group.service), term('exception', group.id));
  if (group.logRecords > 0 && group.logRecords >= group.count) {
    return (
      <Link {...logsLink(q)} title="Show these log records" {...rest}>
        {formatCount(group.count)}
      </Link>
    );
  }
  return (
    <Link to="/search" search={{ q, mode: 'spans' }} title="Show these spans" {...rest}>
      {formatCount(group.count)}
    </Link>
  );
}

export function formatSeen(seen: ExceptionGroup['firstSeen']): string {
  if (seen === null) return '–';
  const minute = formatWhen(seen.time);
  return seen.precisionSeconds > 60 ? `≈ ${minute}` : minute;
}
