import { SegmentedControl } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { Meta } from '../../../../src/api/meta.ts';
import type { QuestionOf } from '../../../../src/dashboards/definition.ts';
import { allOf, term } from '../../../../src/search/write.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { FilterBox } from '../../components/filter-box.tsx';
import classes from '../../components/question.module.css';
import type { Search } from '../../url/search.ts';

const ENTRY_KINDS = ['server', 'consumer'];

/** The URL's part in choosing spans. `kind` is `entry`, `all`, or absent. */
interface Choice {
  q?: string;
  kind?: string;
}

export function keptSpans({ q, kind }: Choice): QuestionOf<'spans'> {
  return { source: 'spans', q, kind: kind === 'entry' || kind === 'all' ? kind : undefined };
}

export interface Population<Answer> {
  query: UseQueryResult<Answer>;
  /** Parameters that ask another route about the same spans. */
  search: Search;
  /** The same spans as filter text, for a link to Search. */
  filter: string;
  entryOnly: boolean;
}

/**
 * Asks a route about the chosen spans. Unless the user chose, those are the entry spans, which count each request
 * once. When none of them matches, as with a filter on a statement, all spans are taken.
 */
export function usePopulation<Answer extends { meta: Meta }>(
  path: string,
  { q, kind }: Choice,
  more: Search,
  isEmpty: (answer: Answer) => boolean,
): Population<Answer> {
  const chosen = { q, kind: kind === 'entry' ? ENTRY_KINDS : kind };
  const first = useScopedApi<Answer>(path, { ...more, ...chosen });
  const widen = kind === undefined && first.data !== undefined && isEmpty(first.data);
  const widened = { q, kind: 'all' };
  const second = useScopedApi<Answer>(path, { ...more, ...widened }, { enabled: widen });
  const query = widen ? second : first;
  const entryOnly = query.data?.meta.population?.startsWith('entry') ?? kind !== 'all';
  return {
    query,
    search: widen ? widened : chosen,
    filter: allOf(q, entryOnly && term('kind', ENTRY_KINDS)),
    entryOnly,
  };
}

interface Props {
  q: string | undefined;
  population: Population<unknown>;
  onChange(change: Choice): void;
}

export function PopulationBar({ q = '', population, onChange }: Props) {
  return (
    <div className={classes.population}>
      <div>
        <FilterBox
          value={q}
          onChange={(q) => onChange({ q: q || undefined })}
          error={population.query.error}
        />
      </div>
      <SegmentedControl
        aria-label="Spans"
        value={population.entryOnly ? 'entry' : 'all'}
        onChange={(kind) => onChange({ kind })}
        data={[
          { value: 'entry', label: 'Entry spans' },
          { value: 'all', label: 'All spans' },
        ]}
      />
    </div>
  );
}
