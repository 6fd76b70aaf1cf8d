import { SegmentedControl } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { FilterBox } from '../../components/filter-box.tsx';
import { filterMistake } from '../../components/filter-box-mistake.tsx';
import { Page } from '../../components/page.tsx';
import { useAsk } from '../../url/use-ask.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { FieldsPanel } from './fields-panel.tsx';
import { LevelsPanel, useLevelCounts } from './levels-panel.tsx';
import { LogDetails } from './log-details.tsx';
import classes from './logs.module.css';
import { PatternsPanel } from './patterns-panel.tsx';
import { ContextPanel, NoLogs, RecordsPanel, TailPanel } from './records-panels.tsx';

const VIEWS = [
  { value: 'records', label: 'Records' },
  { value: 'patterns', label: 'Patterns' },
  { value: 'live', label: 'Live tail' },
];

/** Keys are separated by commas, so a key's own commas and percent signs are escaped. */
const readColumns = (text = ''): string[] =>
  text
    .split(',')
    .filter(Boolean)
    .map((key) => new URLSearchParams(`key=${key}`).get('key') ?? key);

export function LogsPage() {
  const { q = '', view, log, around, of, columns, sort } = useSearch({ from: '/logs' });
  const ask = useAsk();
  const setSearch = useSetSearch();
  const levels = useLevelCounts(q);
  const fields = readColumns(columns);
  const shown = VIEWS.find(({ value }) => value === view)?.value ?? 'records';
  const closed = { log: undefined, around: undefined, of: undefined };

  function main() {
    if (around) return <ContextPanel key={around} around={around} of={of === 'service' ? of : 'source'} />;
    if (shown === 'live') return <TailPanel q={q} fields={fields} />;
    if (shown === 'records') return <RecordsPanel q={q} fields={fields} />;
    const nothing = <NoLogs filtered={q !== ''} />;
    return (
      <PatternsPanel
        title="Patterns"
        q={q}
        nothing={nothing}
        sort={sort}
        onSort={(sort) => setSearch({ sort })}
      />
    );
  }

  return (
    <Page
      title="Logs"
      facts={
        <SegmentedControl
          aria-label="View"
          data={VIEWS}
          value={shown}
          onChange={(view) => ask({ view, ...closed })}
        />
      }
    >
      <div>
        <FilterBox
          signal="logs"
          value={q}
          onChange={(q) => ask({ q: q || undefined, ...closed })}
          error={levels.error}
        />
      </div>
      {!filterMistake(levels.error) && (
        <>
          {!around && <LevelsPanel q={q} query={levels} />}
          <div className={classes.panes} data-open={log !== undefined}>
            {log === undefined && <FieldsPanel q={q} columns={fields} />}
            {main()}
            {log !== undefined && <LogDetails id={log} />}
          </div>
        </>
      )}
    </Page>
  );
}
