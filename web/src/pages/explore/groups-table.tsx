import { Link, linkOptions, useNavigate, useSearch } from '@tanstack/react-router';
import { allOf, term, writeKey } from '../../../../src/search/write.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import classes from '../../components/question.module.css';
import { formatCount } from '../../format/numbers.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import type { Group } from './groups.ts';
import { countsSpans, MEASURE_LABELS } from './measures.ts';
import type { Question } from './question-bar.tsx';

interface Props {
  groups: Group[];
  question: Question;
  /** Of all the spans asked about. */
  filter: string;
  format: (value: number | null) => string;
}

export function GroupsTable({ groups, question: { measure, of }, filter, format }: Props) {
  const { sort } = useSearch({ from: '/explore' });
  const setSearch = useSetSearch();
  const navigate = useNavigate();
  const order = !countsSpans(measure) && of === 'duration' ? 'slowest' : undefined;
  const measured = allOf(filter, of !== 'duration' && `${writeKey(of)}:*`);
  const spansOf = (group: Group, more?: string | false) =>
    linkOptions({ to: '/search', search: { q: allOf(measured, group.filter, more), mode: 'spans', order } });
  const behindValue = (group: Group) => spansOf(group, measure === 'errorRate' && term('status', 'error'));

  const value: Column<Group> = {
    id: 'value',
    header: MEASURE_LABELS.get(measure) ?? measure,
    width: 120,
    numeric: true,
    sortBy: ({ total }) => total ?? Number.NEGATIVE_INFINITY,
    cell: (group) => (
      <Link {...behindValue(group)} tabIndex={-1}>
        {format(group.total)}
      </Link>
    ),
  };
  const columns: Column<Group>[] = [
    {
      id: 'group',
      header: Object.keys(groups[0]?.group ?? {}).join(' · ') || 'Group',
      sortBy: ({ label }) => label,
      cell: (group) => (
        <Link {...spansOf(group)} className={classes.group} title={group.label} tabIndex={-1}>
          <i style={{ background: group.colour }} />
          <span className="ellipsis">{group.label}</span>
        </Link>
      ),
    },
    ...(measure === 'count' ? [] : [value]),
    {
      id: 'calls',
      header: 'Spans',
      width: 120,
      numeric: true,
      sortBy: ({ calls }) => calls,
      cell: (group) => (
        <Link {...spansOf(group)} tabIndex={-1}>
          {formatCount(group.calls)}
        </Link>
      ),
    },
  ];
  return (
    <DataTable
      label="Groups"
      rows={groups}
      columns={columns}
      rowKey={({ key }) => key}
      sort={sort ?? '-calls'}
      onSort={(sort) => setSearch({ sort })}
      onOpen={(group) => navigate(behindValue(group))}
    />
  );
}
