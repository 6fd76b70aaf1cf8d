import { Button } from '@mantine/core';
import { Link, linkOptions, useNavigate, useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import type { SloStatus, SlosAnswer } from '../../../../src/slos/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { useMayEdit } from '../../api/use-state-api.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import { ServiceName } from '../../components/service-name.tsx';
import { useSetSearch } from '../../url/use-set-search.ts';
import { SloForm } from './slo-form.tsx';
import {
  describeGoal,
  formatAttained,
  formatBudget,
  formatBurn,
  formatExhaustion,
  OWN_SCOPE,
  StateBadge,
} from './slo-parts.tsx';
import classes from './slos.module.css';

const sloLink = ({ name, service }: SloStatus) => linkOptions({ to: '/slo', search: { name, service } });

const LAST = Number.MAX_VALUE;

const COLUMNS: Column<SloStatus>[] = [
  {
    id: 'name',
    header: 'Objective',
    sortBy: ({ name }) => name,
    cell: (slo) => (
      <>
        <Link {...sloLink(slo)} className={`ellipsis ${classes.name}`} title={slo.name} tabIndex={-1}>
          {slo.name}
        </Link>
        <StateBadge slo={slo} />
      </>
    ),
  },
  {
    id: 'service',
    header: 'Service',
    width: 130,
    sortBy: ({ service }) => service,
    cell: ({ service }) => <ServiceName name={service} />,
  },
  {
    id: 'goal',
    header: 'Goal',
    width: 220,
    optional: true,
    cell: (slo) => <span className="ellipsis muted">{describeGoal(slo)}</span>,
  },
  {
    id: 'attained',
    header: 'Attained',
    width: 90,
    numeric: true,
    sortBy: ({ attained }) => attained ?? -1,
    cell: ({ attained }) => formatAttained(attained),
  },
  {
    id: 'budget',
    header: 'Budget left',
    width: 180,
    sortBy: ({ budgetRemaining }) => budgetRemaining ?? LAST,
    cell: ({ budgetRemaining: left }) => (
      <>
        <span className={classes.bar}>
          <span style={{ width: `${100 * Math.max(0, left ?? 0)}%` }} />
        </span>
        <span className={`${classes.share} ${(left ?? 0) < 0 ? 'error' : ''}`}>{formatBudget(left)}</span>
      </>
    ),
  },
  {
    id: 'burn',
    header: 'Burn, 1h',
    width: 92,
    numeric: true,
    sortBy: ({ burns }) => burns[0]?.longRate ?? -1,
    cell: ({ burns }) => formatBurn(burns[0]?.longRate),
  },
  {
    id: 'exhaustion',
    header: 'Runs out in',
    width: 110,
    numeric: true,
    optional: true,
    sortBy: (slo) => slo.secondsToExhaustion ?? LAST,
    cell: formatExhaustion,
  },
];

export function SlosPage() {
  const { sort = 'budget' } = useSearch({ from: '/slos' });
  const query = useScopedApi<SlosAnswer>('/api/slos', OWN_SCOPE);
  const [adding, setAdding] = useState(false);
  const [navigate, setSearch] = [useNavigate(), useSetSearch()];
  const add = useMayEdit() && (
    <Button variant="filled" onClick={() => setAdding(true)}>
      New objective
    </Button>
  );
  const none = (
    <Message title="No objectives yet">
      An objective says what share of a service's requests must succeed, or be quick. Add one here, or under
      slos in the configuration file.
    </Message>
  );
  return (
    <Page title="Objectives" facts="Each over its own window" actions={add}>
      <Panel title="Objectives" hideTitle query={query} empty={({ slos }) => slos.length === 0 && none}>
        {({ slos }) => (
          <DataTable
            label="Objectives"
            rows={slos}
            columns={COLUMNS}
            rowKey={({ name }) => name}
            sort={sort}
            onSort={(sort) => setSearch({ sort })}
            onOpen={(slo) => navigate(sloLink(slo))}
          />
        )}
      </Panel>
      {adding && <SloForm onClose={() => setAdding(false)} />}
    </Page>
  );
}
