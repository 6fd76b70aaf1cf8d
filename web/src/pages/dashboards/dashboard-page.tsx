import { Button, Group } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Navigate, useNavigate, useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import type { Dashboard } from '../../../../src/dashboards/answers.ts';
import { useMayEdit } from '../../api/use-state-api.ts';
import { Message, Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { QueryFailed } from '../../components/panel.tsx';
import { Editing } from './editing.tsx';
import { Grid } from './grid.tsx';
import { dashboardLink, exportDashboard, ORIGINS, saveCopy, useDashboard } from './store.ts';
import { useChosen, VariableBar } from './variable-bar.tsx';

export function DashboardPage() {
  const { id } = useSearch({ from: '/dashboard' });
  return id ? <Opened key={id} id={id} /> : <Navigate to="/dashboards" replace />;
}

function Opened({ id }: { id: string }) {
  const query = useDashboard(id);
  const [editedFrom, setEditedFrom] = useState<Dashboard>();
  // An edit outlives a failed refresh, and the dashboard's deletion.
  if (editedFrom)
    return <Editing base={editedFrom} latest={query.data} onDone={() => setEditedFrom(undefined)} />;
  if (query.data)
    return <Viewing dashboard={query.data} error={query.error} onEdit={() => setEditedFrom(query.data)} />;
  return <Page title="Dashboard">{query.isError ? <QueryFailed query={query} /> : <div aria-busy />}</Page>;
}

function Viewing({
  dashboard,
  error,
  onEdit,
}: {
  dashboard: Dashboard;
  error: Error | null;
  onEdit(): void;
}) {
  const { origin, definition } = dashboard;
  const navigate = useNavigate();
  const mayEdit = useMayEdit();
  const chosen = useChosen(definition.variables);
  const copy = useMutation({
    mutationFn: () => saveCopy(definition),
    onSuccess: ({ id }) => navigate(dashboardLink(id)),
  });
  const actions = (
    <Group gap={8}>
      <Button onClick={() => exportDashboard(dashboard)}>Export</Button>
      {mayEdit && (
        <Button loading={copy.isPending} onClick={() => copy.mutate()}>
          Save a copy
        </Button>
      )}
      {mayEdit && origin === 'saved' && <Button onClick={onEdit}>Edit</Button>}
    </Group>
  );
  const failure = copy.error ?? error;
  return (
    <Page title={definition.name} facts={origin !== 'saved' && ORIGINS[origin]} actions={actions}>
      {failure && <Notice failed>{failure.message}</Notice>}
      {definition.description && <p className="muted">{definition.description}</p>}
      <VariableBar variables={definition.variables} chosen={chosen} />
      {definition.panels.length > 0 ? (
        <Grid panels={definition.panels} chosen={chosen} />
      ) : (
        <Message title="No panels">
          {origin === 'built-in'
            ? 'None of its metrics was reported in this window.'
            : 'Edit it to add one, or use “Add to dashboard” on a chart.'}
        </Message>
      )}
    </Page>
  );
}
