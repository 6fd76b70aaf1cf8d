import { ActionIcon, Button, SegmentedControl } from '@mantine/core';
import { useQueryClient } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { RefreshCw } from 'lucide-react';
import { filterMistake } from '../../components/filter-box-mistake.tsx';
import { Page } from '../../components/page.tsx';
import { Conditions } from './conditions.tsx';
import { ExportMenu } from './export-menu.tsx';
import { ResultsPanel } from './results-panel.tsx';
import classes from './search.module.css';
import { useResults } from './use-results.ts';
import { VolumePanel } from './volume-panel.tsx';

const MODES = [
  { value: 'spans', label: 'Spans' },
  { value: 'traces', label: 'Traces' },
];
const ORDERS = [
  { value: 'newest', label: 'Newest' },
  { value: 'slowest', label: 'Slowest' },
];

export function SearchPage() {
  const { q = '', q2, q3, q4, q5, ...chosen } = useSearch({ from: '/search' });
  const navigate = useNavigate({ from: '/search' });
  const queries = useQueryClient();
  const mode = chosen.mode === 'traces' ? 'traces' : 'spans';
  const order = chosen.order === 'slowest' ? 'slowest' : 'newest';
  const conditions = mode === 'traces' ? [q, q2, q3, q4, q5].filter((given) => given !== undefined) : [q];
  const search = { q: conditions, order };
  const results = useResults(mode, search);

  const change = (changes: Record<string, string | undefined>) =>
    navigate({ search: (old) => ({ ...old, ...changes }), resetScroll: false });
  const refresh = () => queries.resetQueries({ queryKey: ['search'] });

  function setConditions(next: string[]) {
    if (JSON.stringify(next) === JSON.stringify(conditions)) return void refresh();
    const [first, q2, q3, q4, q5] = next;
    void change({ q: first || undefined, q2, q3, q4, q5 });
  }

  const elsewhere = { q: q || undefined, kind: 'all' };
  return (
    <Page
      title="Search"
      facts={
        <SegmentedControl
          aria-label="What to find"
          data={MODES}
          value={mode}
          onChange={(mode) => change({ mode })}
        />
      }
      actions={
        <div className={classes.actions}>
          <Button renderRoot={(props) => <Link to="/explore" search={elsewhere} {...props} />}>
            Chart in Explore
          </Button>
          <Button renderRoot={(props) => <Link to="/outliers" search={elsewhere} {...props} />}>
            Find outliers
          </Button>
        </div>
      }
    >
      <Conditions
        ofTraces={mode === 'traces'}
        conditions={conditions}
        error={results.error}
        onChange={setConditions}
      />
      {!filterMistake(results.error) && (
        <>
          <VolumePanel
            title={conditions.length > 1 ? 'Spans that meet the first line' : 'Matching spans'}
            q={q}
          />
          <ResultsPanel
            mode={mode}
            results={results}
            filtered={conditions.some(Boolean)}
            actions={
              <>
                <SegmentedControl
                  aria-label="Order"
                  data={ORDERS}
                  value={order}
                  onChange={(order) => change({ order })}
                />
                <ExportMenu mode={mode} search={search} />
                <ActionIcon
                  variant="default"
                  size={30}
                  aria-label="Search again"
                  title="Search again"
                  onClick={refresh}
                >
                  <RefreshCw />
                </ActionIcon>
              </>
            }
          />
        </>
      )}
    </Page>
  );
}
