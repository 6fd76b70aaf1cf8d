import { Button, FileButton, Group, Modal, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { useRef, useState } from 'react';
import type { Dashboard, DashboardsAnswer } from '../../../../src/dashboards/answers.ts';
import { useMayEdit } from '../../api/use-state-api.ts';
import { ActionButton } from '../../components/action-button.tsx';
import { ActionForm } from '../../components/action-form.tsx';
import { ListCard, type ListColumn } from '../../components/list-card.tsx';
import { Notice } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { SearchBox } from '../../components/search-box.tsx';
import { formatDateTime } from '../../format/time.ts';
import { useDraft } from '../../url/use-draft.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import {
  changeDashboard,
  createDashboard,
  dashboardLink,
  dashboardPath,
  importDashboard,
  ORIGINS,
  useDashboards,
} from './store.ts';

type Row = DashboardsAnswer['dashboards'][number];

const COLUMNS: ListColumn<Row>[] = [
  {
    header: 'Name',
    cell: ({ id, name }) => (
      <Link {...dashboardLink(id)} className="link">
        {name}
      </Link>
    ),
  },
  { header: 'About', cell: ({ description }) => <span className="muted">{description}</span> },
  { header: 'Origin', cell: ({ origin }) => ORIGINS[origin] },
  { header: 'Panels', numeric: true, cell: ({ panels }) => panels },
  {
    header: 'Changed',
    numeric: true,
    cell: ({ updatedAt }) => (updatedAt ? formatDateTime(Date.parse(updatedAt)) : '–'),
  },
];

const REMOVAL: ListColumn<Row> = {
  header: 'Actions',
  numeric: true,
  cell: ({ id, name, origin }) =>
    origin === 'saved' && (
      <ActionButton label="Delete" of={name} final act={() => changeDashboard('DELETE', dashboardPath(id))} />
    ),
};

export function DashboardsPage() {
  const query = useDashboards();
  const mayEdit = useMayEdit();
  const navigate = useNavigate();
  const [naming, setNaming] = useState(false);
  const setSearch = useSetSearch();
  const [find, setFind] = useDraft(useSearch({ from: '/dashboards' }).find ?? '', (text) =>
    setSearch({ find: text || undefined }),
  );
  const forgetFile = useRef<() => void>(null);
  const open = ({ id }: Dashboard) => navigate(dashboardLink(id));
  const upload = useMutation({
    mutationFn: importDashboard,
    onSuccess: open,
    onError: () => forgetFile.current?.(),
  });
  const actions = mayEdit && (
    <Group gap={8}>
      <FileButton
        accept=".json,application/json"
        resetRef={forgetFile}
        onChange={(file) => file && upload.mutate(file)}
      >
        {(props) => (
          <Button {...props} loading={upload.isPending}>
            Import
          </Button>
        )}
      </FileButton>
      <Button variant="filled" onClick={() => setNaming(true)}>
        New dashboard
      </Button>
    </Group>
  );
  return (
    <Page title="Dashboards" actions={actions}>
      {upload.error && <Notice failed>{upload.error.message}</Notice>}
      {query.data?.warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      <ListCard
        title="All dashboards"
        actions={<SearchBox label="Find a dashboard" value={find} onChange={setFind} />}
        query={query}
        rows={({ dashboards }) =>
          dashboards.filter(({ name }) => name.toLowerCase().includes(find.trim().toLowerCase()))
        }
        columns={mayEdit ? [...COLUMNS, REMOVAL] : COLUMNS}
        rowKey={({ id }) => id}
        empty={
          find
            ? 'No name contains that text.'
            : 'None yet. Add a chart to one from any explorer. Those for hosts, the JVM, Node.js and Go appear when their metrics do.'
        }
      />
      <Modal opened={naming} onClose={() => setNaming(false)} title="New dashboard">
        <ActionForm action="Create" stacked submit={(fields) => createDashboard(fields).then(open)}>
          <TextInput name="name" label="Name" required maxLength={120} w="100%" data-autofocus />
        </ActionForm>
      </Modal>
    </Page>
  );
}
