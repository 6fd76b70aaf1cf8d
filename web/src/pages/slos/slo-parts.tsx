import { Link } from '@tanstack/react-router';
import { allOf, term } from '../../../../src/search/write.ts';
import type { SloStatus } from '../../../../src/slos/answers.ts';
import { Badge } from '../../components/badge.tsx';
import { formatCount, formatMs } from '../../format/numbers.ts';

const STATES = {
  'no-data': ['No data'],
  met: ['Met'],
  burning: ['Burning', 'warning'],
  exhausted: ['Exhausted', 'critical'],
};

/** An objective has its own window and environment. */
export const OWN_SCOPE = { from: undefined, env: undefined };

export const sloPath = (name: string): string => `/api/slos/${encodeURIComponent(name)}`;

export function StateBadge({ slo }: { slo: SloStatus }) {
  const [label, tone] = STATES[slo.state];
  return <Badge tone={tone}>{label}</Badge>;
}

export function describeGoal({ target, thresholdMs, window }: SloStatus): string {
  return `${target}% ${thresholdMs ? `within ${formatMs(thresholdMs)}` : 'succeed'}, over ${window}`;
}

/** Cut off and never rounded up, so that a target that was missed does not look met. */
export const formatAttained = (percent: number | null): string =>
  percent === null ? '–' : `${Math.floor(percent * 1000 + 1e-7) / 1000}%`;

const rounded = (value: number): string =>
  value
    .toLocaleString('en-US', { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 })
    .replace(/^-0$/, '0');

export const formatBudget = (share: number | null): string =>
  share === null ? '–' : `${rounded(share * 100)}%`;

export const formatBurn = (rate: number | null | undefined): string =>
  rate == null ? '–' : `${rounded(rate)}×`;

export function formatExhaustion({ secondsToExhaustion: seconds }: SloStatus): string {
  return seconds === null ? '–' : seconds === 0 ? 'Spent' : formatMs(seconds * 1000, 2);
}

export function BadRequestsLink({ slo }: { slo: SloStatus }) {
  const { service, endpoint, env, thresholdUsedMs, window, good, total } = slo;
  const q = allOf(
    term('service', service),
    endpoint !== undefined && term('endpoint', endpoint),
    term('kind', ['server', 'consumer']),
    thresholdUsedMs ? `duration:>${thresholdUsedMs.toFixed(3)}ms` : 'status:error',
  );
  return (
    <Link to="/search" search={{ q, env, mode: 'spans', from: `now-${window}`, to: 'now' }} className="link">
      {formatCount(total - good)} of {formatCount(total)}
    </Link>
  );
}
