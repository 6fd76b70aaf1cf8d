import { Link } from '@tanstack/react-router';
import { term } from '../../../../src/search/write.ts';
import { Message } from '../../components/message.tsx';
import { logsLink } from './links.ts';
import { PatternsPanel } from './patterns-panel.tsx';

/** What a service logs, gravest first. Without a height it fills its parent. */
export function ServiceLogs({ service, height }: { service: string; height?: number }) {
  const all = (
    <Link {...logsLink(term('service', service))} className="link corner-link">
      All logs
    </Link>
  );
  const nothing = <Message title="No logs">This service sent none in this window.</Message>;
  return (
    <PatternsPanel
      title="Logs"
      actions={all}
      service={service}
      sort="level"
      nothing={nothing}
      height={height}
    />
  );
}
