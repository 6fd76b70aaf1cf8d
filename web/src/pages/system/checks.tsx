import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Report } from '../../../../src/audit/answers.ts';
import type { Verdict } from '../../../../src/rollup/verify.ts';
import { sendJson } from '../../api/client.ts';
import { useApi } from '../../api/use-api.ts';
import { ListCard } from '../../components/list-card.tsx';
import { formatCount, plural } from '../../format/numbers.ts';
import { formatDateTime } from '../../format/time.ts';

export function AuditCard() {
  const query = useApi<Report>(
    '/api/audit',
    {},
    {
      staleTime: 600_000,
    },
  );
  return (
    <ListCard
      title="Audit"
      query={query}
      rows={({ findings }) => findings}
      rowKey={({ rule, table, message }) => rule + table + message}
      empty={`The ${plural(query.data?.tables ?? 0, 'table')} and views keep the storage contract.`}
      columns={[
        {
          header: 'Rule',
          cell: ({ rule, severity }) => (
            <span className={severity === 'error' ? 'error' : undefined}>
              {rule}, {severity}
            </span>
          ),
        },
        { header: 'Table', cell: ({ table }) => table },
        { header: 'Finding', cell: ({ message }) => message },
        { header: 'Fix', cell: ({ fix }) => fix },
      ]}
    />
  );
}

/** It reads raw rows, so it runs only when asked. */
export function VerifyCard() {
  const query = useQuery({
    queryKey: ['/api/verify'],
    queryFn: () => sendJson<Verdict>('POST', '/api/verify?from=now-3h'),
    enabled: false,
  });
  const empty = query.data
    ? `Every rollup agrees with its source, in ${plural(query.data.compared, 'comparison')}.`
    : 'Compares each rollup with its source. For the whole store, or to repair, run "truespan verify".';
  return (
    <ListCard
      title="Verify"
      actions={
        <Button size="compact-xs" loading={query.isFetching} onClick={() => query.refetch()}>
          Verify the last 3 hours
        </Button>
      }
      query={query}
      rows={({ differences }) => differences}
      rowKey={({ table, from, node }) => table + from + node}
      empty={empty}
      columns={[
        {
          header: 'Table',
          cell: ({ table, node }) => <span className="error">{node ? `${table} on ${node}` : table}</span>,
        },
        { header: 'Differs from', cell: ({ source }) => source },
        { header: 'In the hour from', cell: ({ from }) => formatDateTime(Date.parse(from)) },
        { header: 'Rows', numeric: true, cell: ({ rows }) => formatCount(rows) },
      ]}
    />
  );
}
