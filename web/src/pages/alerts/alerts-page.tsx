import { Button } from '@mantine/core';
import { Link, linkOptions, useNavigate, useSearch } from '@tanstack/react-router';
import { useCallback } from 'react';
import type { RuleStatus } from '../../../../src/alerts/answers.ts';
import { useMayEdit } from '../../api/use-state-api.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { QueryFailed } from '../../components/panel.tsx';
import { SearchBox } from '../../components/search-box.tsx';
import { plural } from '../../format/numbers.ts';
import { useDraft } from '../../url/use-draft.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import classes from './alerts.module.css';
import { RuleState, urgencyOf, useRules } from './rule-state.tsx';

const ruleLink = ({ rule: { name } }: RuleStatus) => linkOptions({ to: '/alert', search: { name } });

function describeScope({
  rule: { service = [], endpoint = [], env = [], label = [], q = '' },
}: RuleStatus): string {
  return (
    [service.join(', '), endpoint.join(', '), env.join(', '), ...label, q].filter(Boolean).join(' · ') ||
    'All'
  );
}

const quiet = (text: string) => (
  <span className="ellipsis muted" title={text}>
    {text}
  </span>
);

const COLUMNS: Column<RuleStatus>[] = [
  {
    id: 'name',
    header: 'Rule',
    width: '28%',
    cell: (status) => (
      <>
        <Link
          {...ruleLink(status)}
          className={`ellipsis ${classes.name}`}
          title={status.rule.name}
          tabIndex={-1}
        >
          {status.rule.name}
        </Link>
        <RuleState status={status} />
      </>
    ),
  },
  { id: 'condition', header: 'Fires when', cell: ({ condition }) => quiet(condition) },
  { id: 'scope', header: 'Of', width: '28%', cell: (status) => quiet(describeScope(status)) },
  {
    id: 'severity',
    header: 'Severity',
    width: 90,
    optional: true,
    cell: ({ rule }) => quiet(rule.severity === 'critical' ? 'Critical' : 'Warning'),
  },
  {
    id: 'origin',
    header: 'Kept in',
    width: 80,
    optional: true,
    cell: ({ origin }) => quiet(origin === 'file' ? 'File' : 'Store'),
  },
];

export function AlertsPage() {
  const setSearch = useSetSearch();
  const saveFind = useCallback((find: string) => setSearch({ find: find || undefined }), [setSearch]);
  const [find, setFind] = useDraft(useSearch({ from: '/alerts' }).find ?? '', saveFind);
  const query = useRules();
  const navigate = useNavigate();
  const mayEdit = useMayEdit();
  const all = query.data?.rules;
  const rows = (all ?? [])
    .filter((status) =>
      `${status.rule.name} ${describeScope(status)}`.toLowerCase().includes(find.toLowerCase()),
    )
    .sort((a, b) => urgencyOf(a) - urgencyOf(b));
  const actions = (
    <>
      <SearchBox label="Find a rule or service" value={find} onChange={setFind} />
      {mayEdit && (
        <Button variant="filled" onClick={() => navigate({ to: '/alert' })}>
          New rule
        </Button>
      )}
    </>
  );
  return (
    <Page title="Alert rules" facts={all && plural(all.length, 'rule')} actions={actions}>
      <section className={classes.list} aria-label="Rules" aria-busy={query.isPending}>
        {query.isError ? (
          <QueryFailed query={query} />
        ) : all?.length === 0 ? (
          <Message title="No rules yet">
            A rule opens a problem when a measure of spans, logs or metrics crosses a threshold. Add one here,
            or under rules in the configuration file.
          </Message>
        ) : all && rows.length === 0 ? (
          <Message title="No rule matches">Try other words.</Message>
        ) : (
          <DataTable
            label="Rules"
            rows={rows}
            columns={COLUMNS}
            rowKey={({ rule }) => rule.name}
            onOpen={(status) => navigate(ruleLink(status))}
          />
        )}
      </section>
    </Page>
  );
}
