import type { TimelineAnswer } from '../../../../src/profiles/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel, type PanelFrame } from '../../components/panel.tsx';
import { TimeChart } from '../../components/time-chart.tsx';
import { valuesByStep } from '../../components/time-grid.ts';
import { formatAmount } from './amounts.ts';

export type Chosen = { service: string; type: string; measure?: string };

export const NO_PROFILES = (
  <Message title="No profiles in this window">
    None of this service and type began in it. Try a longer window, or another environment.
  </Message>
);

/** Without a title it says what its values are. */
export function TimelinePanel({ chosen, title, ...frame }: Partial<PanelFrame> & { chosen: Chosen }) {
  const query = useScopedApi<TimelineAnswer>('/api/profiles/timeline', chosen);
  const meaning = query.data?.merge === 'mean' ? 'Mean of the snapshots' : 'For each profiled second';
  return (
    <Panel
      {...frame}
      title={title ?? meaning}
      query={query}
      empty={({ points }) => points.length === 0 && NO_PROFILES}
    >
      {({ meta, measure, unit, points }) => (
        <TimeChart
          label={`${measure} over time`}
          meta={meta}
          service={chosen.service}
          format={(value) => formatAmount(value, unit)}
          series={[
            {
              label: measure,
              colour: 'var(--accent)',
              values: valuesByStep(meta, points, ({ value }) => value),
            },
          ]}
        />
      )}
    </Panel>
  );
}
