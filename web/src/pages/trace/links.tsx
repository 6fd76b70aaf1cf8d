import type { UseQueryResult } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { CircleAlert } from 'lucide-react';
import type { LinksAnswer, SpanLink } from '../../../../src/traces/links/answers.ts';
import { useApi } from '../../api/use-api.ts';
import { ServiceName } from '../../components/service-name.tsx';
import { formatMs } from '../../format/numbers.ts';
import { formatDateTime } from '../../format/time.ts';
import { traceLink } from '../../url/links.ts';
import classes from './trace.module.css';

/** The links of the page's trace, in both directions. */
export function useLinks(): UseQueryResult<LinksAnswer> {
  const { traceId } = useParams({ from: '/traces/$traceId' });
  return useApi<LinksAnswer>(
    `/api/traces/${encodeURIComponent(traceId)}/links`,
    {},
    {
      // Each span that is opened reads this answer, which should not ask again.
      staleTime: 60_000,
    },
  );
}

const MISSING = { span: undefined, trace: 'The trace is stored, but not this span.', nothing: 'Not stored.' };

/** `stored` is undefined while it is not known. */
export function OtherEnd({ otherTraceId, otherSpanId, other, stored }: Partial<SpanLink>) {
  const { traceId } = useParams({ from: '/traces/$traceId' });
  if (!otherTraceId) return 'A link that names no trace';
  const here = otherTraceId === traceId.toLowerCase().padStart(32, '0');
  const ids = `Span ${otherSpanId} of ${here ? 'this trace' : `trace ${otherTraceId}`}`;
  return (
    <div>
      {other && <h3>{other.name || '(no name)'}</h3>}
      <Link {...traceLink(otherTraceId, otherSpanId)} className="link">
        {ids}
      </Link>
      <div className={classes.linkFacts}>
        {stored && MISSING[stored]}
        {other?.error && <CircleAlert className="error" role="img" aria-label="Failed" />}
        {other && <ServiceName name={other.service} />}
        {other && (
          <span>
            {[formatMs(other.durationMs), here ? 'this trace' : formatDateTime(Date.parse(other.time))].join(
              ' · ',
            )}
          </span>
        )}
      </div>
    </div>
  );
}
