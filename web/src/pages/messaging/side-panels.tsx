import type { UseQueryResult } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { MessagingAnswer } from '../../../../src/databases/answers.ts';
import { useRed } from '../../api/queries.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { type Counted, numberColumn, ServiceLink } from '../databases/columns.tsx';
import { keptMatch, type Match, spansLink } from '../databases/links.ts';
import { RedCharts } from '../service/red-charts.tsx';

export type Destination = MessagingAnswer['destinations'][number];
export type Side = 'producers' | 'consumers';

type Member = Counted & { service: string; group: string };

export const matchOf = ({ system, name }: Destination, side: Side): Match => ({
  peer_type: 'queue',
  peer_system: system,
  peer: name,
  kind: side === 'producers' ? 'producer' : 'consumer',
});

const SERVICE: Column<Member> = {
  id: 'service',
  header: 'Service',
  cell: ({ service }) => <ServiceLink name={service} />,
};
const GROUP: Column<Member> = {
  id: 'group',
  header: 'Consumer group',
  cell: ({ group }) => (
    <span className={group ? 'ellipsis' : 'muted'} title={group}>
      {group || '–'}
    </span>
  ),
};
const NUMBERS = [
  numberColumn('calls'),
  numberColumn('rate'),
  numberColumn('errors'),
  numberColumn('p50', true),
  numberColumn('p95'),
  numberColumn('p99', true),
];

const SIDES = {
  producers: { title: 'Producers', columns: [SERVICE, ...NUMBERS] },
  consumers: { title: 'Consumers', columns: [SERVICE, GROUP, ...NUMBERS] },
};

interface Props {
  query: UseQueryResult<MessagingAnswer>;
  destination: Destination;
  side: Side;
}

/** The services on one side of a destination, and their charts. */
export function SidePanels({ query, destination, side }: Props) {
  const navigate = useNavigate();
  const match = matchOf(destination, side);
  const rows = (destination[side]?.services ?? []).map((row) => ({
    ...row,
    match: { ...match, service: row.service, peer_scope: row.group },
  }));
  const charts = useRed({ ...match, maxDataPoints: 100 }, rows.length > 0);
  const { title, columns } = SIDES[side];
  const empty = (
    <Message title={`No ${side}`}>They may be idle in this window, or may not be traced.</Message>
  );
  return (
    <>
      <Panel
        title={`${title} of ${destination.name || '(no name)'}`}
        query={query}
        height={Math.min(5, (rows.length || 2) + 1) * 34 + 1}
        empty={() => rows.length === 0 && empty}
      >
        {() => (
          <DataTable
            label={title}
            rows={rows}
            columns={columns}
            rowKey={({ service, group }) => JSON.stringify([service, group])}
            onOpen={(row) => navigate(spansLink(row.match, 'typical'))}
          />
        )}
      </Panel>
      {rows.length > 0 && (
        <RedCharts query={charts} of={{ name: `${destination.name} ${side}`, spans: keptMatch(match) }} />
      )}
    </>
  );
}
