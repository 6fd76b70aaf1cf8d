import { Link } from '@tanstack/react-router';
import type { ExceptionsAnswer } from '../../../../src/exceptions/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { GroupsTable } from './groups-table.tsx';

const empty = ({ groups }: ExceptionsAnswer) =>
  groups.length === 0 && (
    <Message title="No exceptions">No span or log record of this service has one in this window.</Message>
  );

export function ServiceExceptions({ service }: { service: string }) {
  const query = useScopedApi<ExceptionsAnswer>('/api/exceptions', { service, limit: 50, maxDataPoints: 30 });
  const all = (
    <Link to="/exceptions" search={{ service, status: 'all' }} className="link corner-link">
      All exceptions
    </Link>
  );
  return (
    <Panel title="Exceptions" actions={all} query={query} empty={empty}>
      {(answer) => <GroupsTable answer={answer} brief />}
    </Panel>
  );
}
