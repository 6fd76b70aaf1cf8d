import { useSearch } from '@tanstack/react-router';
import { useEffect, useMemo } from 'react';
import { isStoreEmpty, useServices, useStatus } from '../../api/queries.ts';
import { queryClient } from '../../api/use-api.ts';
import { EmptyWindow } from '../../components/empty-window.tsx';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import { SearchBox } from '../../components/search-box.tsx';
import { formatCount, plural } from '../../format/numbers.ts';
import { useDraft } from '../../url/use-draft.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { SetupPage } from '../setup/setup-page.tsx';
import { ServicesTable } from './services-table.tsx';

export function ServicesPage() {
  const status = useStatus();
  const empty = isStoreEmpty(status.data);
  // Answers cached while the store was empty must not greet the first span.
  useEffect(() => (empty ? () => void queryClient.invalidateQueries() : undefined), [empty]);
  // The two are asked together, and a list that has services need not wait for the status.
  const hasServices = Boolean(useServices().data?.services.length);
  if (!status.isFetched && !hasServices) return null;
  return empty ? <SetupPage /> : <ServiceList />;
}

function ServiceList() {
  const search = useSearch({ from: '/' });
  const setSearch = useSetSearch();
  const [find, setFind] = useDraft(search.find ?? '', (text) => setSearch({ find: text || undefined }));
  const query = useServices();
  const all = query.data?.services;
  const shown = useMemo(
    () => all?.filter(({ name }) => name.toLowerCase().includes(find.trim().toLowerCase())) ?? [],
    [all, find],
  );
  const count = all && (
    <span>
      {find && `${formatCount(shown.length)} of `}
      {query.data?.truncated && 'the busiest '}
      {plural(all.length, 'service')}
    </span>
  );
  const empty = () => {
    if (all?.length === 0) return <EmptyWindow />;
    return shown.length === 0 && <Message title="No service matches">No name contains “{find}”.</Message>;
  };
  return (
    <Page
      title="Services"
      facts={count}
      actions={<SearchBox label="Filter services" value={find} onChange={setFind} />}
    >
      <Panel title="Services" hideTitle query={query} empty={empty}>
        {() => (
          <ServicesTable
            services={shown}
            sort={search.sort ?? '-rate'}
            onSort={(sort) => setSearch({ sort })}
          />
        )}
      </Panel>
    </Page>
  );
}
