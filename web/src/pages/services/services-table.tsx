import { Skeleton } from '@mantine/core';
import { useDebouncedState } from '@mantine/hooks';
import { Link, useNavigate } from '@tanstack/react-router';
import { createContext, use, useMemo } from 'react';
import type { RedAnswer, ServicesAnswer } from '../../../../src/traces/answers.ts';
import { useRed } from '../../api/queries.ts';
import { type Column, DataTable } from '../../components/data-table.tsx';
import { MEASURES, type Measure, measureColumn } from '../../components/red-measures.tsx';
import { ServiceName } from '../../components/service-name.tsx';
import { Sparkline } from '../../components/sparkline.tsx';
import { settledValues, valuesByStep } from '../../components/time-grid.ts';
import { serviceLink } from '../../url/links.ts';
import { ProblemBadge } from './problem-badge.tsx';

type Service = ServicesAnswer['services'][number];

/** Up to this many services, one request covers all trends and scrolling asks for nothing. */
const FEW = 50;

interface TrendAnswer {
  data: RedAnswer | undefined;
  error: Error | null;
}

const Trends = createContext<Partial<Record<Service['population'], TrendAnswer>>>({});

function useTrends(services: Service[], population: Service['population']): TrendAnswer {
  const names = services.filter((service) => service.population === population).map(({ name }) => name);
  const search = {
    service: names.sort(),
    kind: population === 'all' ? 'all' : undefined,
    groupBy: 'service',
    maxGroups: names.length,
    maxDataPoints: 61,
  };
  const { data, error } = useRed(search, names.length > 0);
  return useMemo(() => ({ data, error }), [data, error]);
}

function Trend({ service, measure, colour }: { service: Service; measure: Measure; colour: string }) {
  const { data: answer, error } = use(Trends)[service.population] ?? {};
  if (error) {
    return (
      <small className="muted" title={error.message}>
        Could not load
      </small>
    );
  }
  const series = answer?.series.find(({ group }) => group.service === service.name);
  if (!answer || !series) return <Skeleton height={14} animate={false} opacity={0.35} />;
  const values = settledValues(answer.meta, valuesByStep(answer.meta, series.points, measure.of));
  return <Sparkline values={values} colour={values.some(Boolean) ? colour : 'var(--line-strong)'} />;
}

const number = (id: keyof typeof MEASURES) => measureColumn<Service>(id, ({ name }) => ({ service: name }));

const trend = (id: keyof typeof MEASURES, colour: string): Column<Service> => ({
  id: `${id}-trend`,
  header: 'Trend',
  width: 'clamp(90px, 13.5cqw, 260px)',
  cell: (service) => <Trend service={service} measure={MEASURES[id]} colour={colour} />,
});

const COLUMNS: Column<Service>[] = [
  {
    id: 'name',
    header: 'Service',
    sortBy: ({ name }) => name,
    cell: ({ name, population }) => (
      <>
        <Link {...serviceLink({ service: name })} tabIndex={-1} style={{ fontWeight: 500 }}>
          <ServiceName name={name} />
        </Link>
        {population === 'all' && (
          <small
            className="muted"
            title="It has no server or consumer spans, so all of its spans are counted."
          >
            all spans
          </small>
        )}
        <ProblemBadge service={name} tabIndex={-1} />
      </>
    ),
  },
  { ...number('calls'), optional: true },
  number('rate'),
  trend('rate', 'var(--faint)'),
  number('errors'),
  trend('errors', 'var(--error)'),
  { ...number('p50'), optional: true },
  number('p95'),
  { ...number('p99'), optional: true },
  { ...trend('p95', 'var(--accent)'), header: 'p95 trend' },
];

interface Props {
  services: Service[];
  sort: string;
  onSort: (sort: string) => void;
}

export function ServicesTable({ services, sort, onSort }: Props) {
  const navigate = useNavigate();
  const [visible, setVisible] = useDebouncedState<Service[]>([], 150);
  const charted = services.length <= FEW ? services : visible;
  const entry = useTrends(charted, 'entry');
  const all = useTrends(charted, 'all');
  const trends = useMemo(() => ({ entry, all }), [entry, all]);
  return (
    <Trends value={trends}>
      <DataTable
        label="Services"
        rows={services}
        columns={COLUMNS}
        rowKey={({ name }) => name}
        sort={sort}
        onSort={onSort}
        onOpen={({ name }) => navigate(serviceLink({ service: name }))}
        onVisible={setVisible}
      />
    </Trends>
  );
}
