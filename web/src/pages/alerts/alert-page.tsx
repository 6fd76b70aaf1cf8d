import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { type SyntheticEvent, useId, useState } from 'react';
import type { RuleStatus } from '../../../../src/alerts/answers.ts';
import { change, useMayEdit } from '../../api/use-state-api.ts';
import { Message, Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Card, QueryFailed } from '../../components/panel.tsx';
import { DeleteButton } from '../problems/delete-button.tsx';
import shared from '../problems/problems.module.css';
import classes from './alerts.module.css';
import { NEW_RULE, toBody, toDraft } from './draft.ts';
import { ReplayPanels } from './replay-panels.tsx';
import { RuleFields } from './rule-fields.tsx';
import { RuleState, useRules } from './rule-state.tsx';

export function AlertPage() {
  const { name } = useSearch({ from: '/alert' });
  const query = useRules();
  const status = query.data?.rules.find(({ rule }) => rule.name === name);
  if (name === undefined || status) return <Editor key={name} status={status} />;
  return (
    <Page title={name}>
      {query.isError && <QueryFailed query={query} />}
      {query.isSuccess && <Message title="No rule has this name">It may have been deleted.</Message>}
    </Page>
  );
}

/** Anyone may change the fields and see the replay. Only saving needs a role, and a rule that is not the file's. */
function Editor({ status }: { status?: RuleStatus }) {
  const [draft, setDraft] = useState(() => toDraft(status?.rule ?? NEW_RULE));
  const [navigate, form] = [useNavigate(), useId()];
  const maySave = useMayEdit() && status?.origin !== 'file';
  const path = status ? `/api/alerts/${encodeURIComponent(status.rule.name)}` : '/api/alerts';
  const save = useMutation({
    mutationFn: () => change(status ? 'PUT' : 'POST', path, toBody(draft)),
    onSuccess: () => navigate({ to: '/alerts' }),
  });
  function onSubmit(event: SyntheticEvent): void {
    event.preventDefault();
    if (maySave) save.mutate();
  }

  const facts = status && (
    <>
      <RuleState status={status} />
      {status.origin === 'file' && (
        <span className="ellipsis">From the configuration file. Changes here are only replayed.</span>
      )}
    </>
  );
  const actions = maySave && (
    <div className={shared.actions}>
      {status && <DeleteButton path={path} list="/alerts" />}
      <Button type="submit" form={form} variant="filled" loading={save.isPending}>
        Save
      </Button>
    </div>
  );
  return (
    <Page title={status?.rule.name ?? 'New rule'} facts={facts} actions={actions}>
      {save.error && <Notice failed>{save.error.message}</Notice>}
      {status?.problems.slice(0, 3).map(({ id, title, reason }) => (
        <Notice key={id}>
          <Link to="/problem" search={{ id }} className="link">
            {title}
          </Link>{' '}
          {reason}
        </Notice>
      ))}
      <Card title="Rule">
        <form id={form} className={classes.form} onSubmit={onSubmit}>
          <RuleFields
            draft={draft}
            isNew={!status}
            onChange={(some) => setDraft((old) => ({ ...old, ...some }))}
          />
        </form>
      </Card>
      {(draft.signal !== 'promql' || draft.expression.trim() !== '') && <ReplayPanels draft={draft} />}
    </Page>
  );
}
