import { Button } from '@mantine/core';
import { Link, Navigate, useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import type { Burn, SloStatus } from '../../../../src/slos/answers.ts';
import { useMayEdit } from '../../api/use-state-api.ts';
import { Badge } from '../../components/badge.tsx';
import { Facts } from '../../components/facts.tsx';
import { ListCard, type ListColumn } from '../../components/list-card.tsx';
import { Page } from '../../components/page.tsx';
import { Card, QueryFailed } from '../../components/panel.tsx';
import { formatMs } from '../../format/numbers.ts';
import { serviceLink } from '../../url/links.ts';
import { DeleteButton } from '../problems/delete-button.tsx';
import classes from '../problems/problems.module.css';
import { HISTORIES, HistoryPanel, useSlo } from './history-panel.tsx';
import { SloForm } from './slo-form.tsx';
import {
  BadRequestsLink,
  describeGoal,
  formatAttained,
  formatBudget,
  formatBurn,
  formatExhaustion,
  StateBadge,
  sloPath,
} from './slo-parts.tsx';

const BURN_COLUMNS: ListColumn<Burn>[] = [
  { header: 'Windows', cell: ({ long, short }) => `${long} and ${short}` },
  { header: 'Severity', cell: ({ severity }) => (severity === 'critical' ? 'Critical' : 'Warning') },
  { header: 'Fires above', numeric: true, cell: ({ factor }) => formatBurn(factor) },
  { header: 'Long', numeric: true, cell: ({ longRate }) => formatBurn(longRate) },
  { header: 'Short', numeric: true, cell: ({ shortRate }) => formatBurn(shortRate) },
  {
    header: 'State',
    numeric: true,
    cell: ({ firing, severity }) => (
      <Badge tone={firing ? severity : undefined}>{firing ? 'Burning' : 'Quiet'}</Badge>
    ),
  },
];

export function SloPage() {
  const { name } = useSearch({ from: '/slo' });
  return name ? <Objective key={name} name={name} /> : <Navigate to="/slos" replace />;
}

function Objective({ name }: { name: string }) {
  const query = useSlo(name);
  const [editing, setEditing] = useState(false);
  const mayEdit = useMayEdit();
  const slo = query.data?.slo;
  if (query.isError) {
    return (
      <Page title={name}>
        <QueryFailed query={query} />
      </Page>
    );
  }

  function history(measure: keyof typeof HISTORIES) {
    const question = { source: 'slo', name, measure } as const;
    return {
      question,
      keep: { type: 'timeseries', title: `${HISTORIES[measure].label}: ${name}`, question } as const,
    };
  }
  const facts = slo && (
    <>
      <StateBadge slo={slo} />
      <span className="ellipsis">{describeGoal(slo)}</span>
    </>
  );
  const actions = mayEdit && slo?.origin === 'saved' && (
    <div className={classes.actions}>
      <DeleteButton path={sloPath(name)} list="/slos" />
      <Button onClick={() => setEditing(true)}>Edit</Button>
    </div>
  );
  return (
    <Page title={name} facts={facts} actions={actions}>
      {slo?.description && <p className={classes.reason}>{slo.description}</p>}
      <div className={classes.columns}>
        <HistoryPanel title="Error budget left" height={220} {...history('budget')} />
        <Card title="About">{slo && <About slo={slo} />}</Card>
      </div>
      <div className={classes.columns}>
        <HistoryPanel title="Burn rate in the chosen window" height={180} {...history('burnRate')} />
        <ListCard
          title={slo?.alert === false ? 'Burn alerts (off)' : 'Burn alerts'}
          query={query}
          rows={({ slo }) => slo.burns}
          columns={BURN_COLUMNS}
          rowKey={({ long }) => long}
          empty="None fits this window."
        />
      </div>
      {editing && <SloForm slo={slo} onClose={() => setEditing(false)} />}
    </Page>
  );
}

function About({ slo }: { slo: SloStatus }) {
  const { service, endpoint, env, thresholdUsedMs, origin } = slo;
  const target = (
    <Link {...serviceLink({ service, endpoint })} className="link">
      {[service, endpoint].join(' ').trim()}
    </Link>
  );
  const bad = <BadRequestsLink slo={slo} />;
  return (
    <Facts
      facts={[
        ['Service', target],
        ['Environment', env ?? 'All'],
        ['Attained', formatAttained(slo.attained)],
        ['Bad requests', bad],
        ['Budget left', formatBudget(slo.budgetRemaining)],
        ['Runs out in', formatExhaustion(slo)],
        ['Threshold used', thresholdUsedMs && `${formatMs(thresholdUsedMs, 5)}, a histogram edge`],
        ['Defined in', origin === 'file' ? 'The configuration file' : undefined],
      ]}
    />
  );
}
