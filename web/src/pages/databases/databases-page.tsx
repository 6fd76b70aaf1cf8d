import { useNavigate, useSearch } from '@tanstack/react-router';
import type { DatabasesAnswer } from '../../../../src/databases/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { FilterChip } from '../../components/filter-chip.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import { MEASURES } from '../../components/red-measures.tsx';
import { useSetSearch } from '../../url/use-set-search.ts';
import {
  type Counted,
  describeInstance,
  InstanceName,
  numberColumn,
  Services,
  type Trending,
  trendColumn,
} from './columns.tsx';
import { type Instance, instanceMatch } from './links.ts';
import { MonitoredPanel } from './monitored-panel.tsx';
import { RepeatsPanel } from './repeats-panel.tsx';
import { StatementsPanel } from './statements-panel.tsx';

type Database = DatabasesAnswer['databases'][number] & Counted & Trending;

const COLUMNS: Column<Database>[] = [
  { id: 'name', header: 'Database', sortBy: describeInstance, cell: (row) => <InstanceName {...row} /> },
  {
    id: 'callers',
    header: 'Callers',
    width: 170,
    cell: ({ callers }) => <Services names={callers.map(({ service }) => service)} />,
  },
  numberColumn('total', true),
  numberColumn('rate'),
  numberColumn('errors'),
  numberColumn('p50', true),
  numberColumn('p95'),
  trendColumn('p95 trend', MEASURES.p95),
];

const keyOf = ({ system, address, name }: Instance) => JSON.stringify([system, address, name]);

export function DatabasesPage() {
  const { service, system, address = '', name = '', ...sorts } = useSearch({ from: '/databases' });
  const navigate = useNavigate({ from: '/databases' });
  const setSearch = useSetSearch();
  const query = useScopedApi<DatabasesAnswer>('/api/databases', { service, limit: 500 });
  const chosen = system === undefined ? undefined : { system, address, name };
  const match = { service, ...(chosen && instanceMatch(chosen)) };

  function toggle(row: Instance): void {
    const next = chosen && keyOf(chosen) === keyOf(row) ? undefined : row;
    const search = { system: next?.system, address: next?.address, name: next?.name };
    void navigate({ search: (old) => ({ ...old, ...search }), resetScroll: false });
  }

  const filters = (
    <>
      {service !== undefined && <FilterChip label={`Called by ${service}`} clears={['service']} />}
      {chosen && <FilterChip label={describeInstance(chosen)} clears={['system', 'address', 'name']} />}
    </>
  );
  const empty = (
    <Message title="No calls to databases">
      No span in this window has the attribute db.system.name or db.system. Database instrumentation adds it.
    </Message>
  );
  return (
    <Page title="Databases" facts={filters}>
      <Panel
        title="Instances"
        hideTitle
        query={query}
        height={222}
        empty={({ databases }) => databases.length === 0 && empty}
      >
        {({ databases, meta }) => (
          <DataTable
            label="Databases"
            rows={databases.map((row) => ({
              ...row,
              meta,
              match: { peer_type: 'database', service, ...instanceMatch(row) },
            }))}
            columns={COLUMNS}
            rowKey={keyOf}
            selectedKey={chosen && keyOf(chosen)}
            sort={sorts.sort ?? '-total'}
            onSort={(sort) => setSearch({ sort })}
            onOpen={toggle}
          />
        )}
      </Panel>
      <StatementsPanel
        match={match}
        sort={sorts.statementSort ?? '-total'}
        onSort={(statementSort) => setSearch({ statementSort })}
      />
      <RepeatsPanel match={match} />
      {!chosen && <MonitoredPanel service={service} />}
    </Page>
  );
}
