import type { UseQueryResult } from '@tanstack/react-query';
import type { QuestionOf } from '../../../../src/dashboards/definition.ts';
import type { HistoryAnswer, SloAnswer } from '../../../../src/slos/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel, type PanelFrame } from '../../components/panel.tsx';
import { TimeChart } from '../../components/time-chart.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { referenceLine } from '../problems/scales.ts';
import { formatBudget, formatBurn, OWN_SCOPE, sloPath } from './slo-parts.tsx';

export const HISTORIES = {
  budget: {
    label: 'Error budget left',
    field: 'budgetRemaining',
    scope: OWN_SCOPE,
    format: formatBudget,
    leastTop: 1,
  },
  burnRate: {
    label: 'Burn rate',
    field: 'burnRate',
    scope: { env: undefined },
    format: formatBurn,
    leastTop: 2,
  },
} as const;

export const useSlo = (name: string): UseQueryResult<SloAnswer> => useScopedApi(sloPath(name), OWN_SCOPE);

const whyEmpty = ({ points }: HistoryAnswer) =>
  points.length === 0 && (
    <Message title="No requests in this window">
      Without traffic an objective is neither met nor missed.
    </Message>
  );

export function HistoryPanel({
  question: { name, measure },
  ...frame
}: PanelFrame & { question: QuestionOf<'slo'> }) {
  const { label, field, scope, ...scale } = HISTORIES[measure];
  const service = useSlo(name).data?.slo.service;
  const query = useScopedApi<HistoryAnswer>(`${sloPath(name)}/history`, scope);
  return (
    <Panel {...frame} query={query} empty={whyEmpty}>
      {({ meta, points }) => (
        <TimeChart
          label={`${label} over time`}
          meta={meta}
          service={service}
          {...scale}
          series={[
            { label, colour: 'var(--accent)', values: valuesByStep(meta, points, (point) => point[field]) },
            ...(measure === 'burnRate' ? [referenceLine(meta, 'Sustainable', 1)] : []),
          ]}
        />
      )}
    </Panel>
  );
}
