import type { UseQueryResult } from '@tanstack/react-query';
import type { ExceptionAnswer } from '../../../../src/exceptions/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel, type PanelFrame } from '../../components/panel.tsx';
import { TimeChart } from '../../components/time-chart.tsx';
import { formatCount } from '../../format/numbers.ts';
import { formatSeen, trendOf } from '../exceptions/group-parts.tsx';

export const exceptionPath = (id: string): string => `/api/exceptions/${encodeURIComponent(id)}`;

export const useException = (id: string): UseQueryResult<ExceptionAnswer> =>
  useScopedApi(exceptionPath(id), { maxDataPoints: 100 });

const whyEmpty = ({ group }: ExceptionAnswer) =>
  group.count === 0 && (
    <Message title="It did not occur in this window">
      {group.lastSeen ? `It was last seen ${formatSeen(group.lastSeen)}.` : 'Try another environment.'}
    </Message>
  );

export function OccurrencesPanel({ id, ...frame }: PanelFrame & { id: string }) {
  return (
    <Panel {...frame} query={useException(id)} empty={whyEmpty}>
      {({ meta, group }) => (
        <TimeChart
          label="Occurrences over time"
          meta={meta}
          format={formatCount}
          leastTop={4}
          series={[{ label: 'Occurrences', colour: 'var(--error)', values: trendOf(meta, group) }]}
        />
      )}
    </Panel>
  );
}
