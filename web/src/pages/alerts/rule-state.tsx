import type { UseQueryResult } from '@tanstack/react-query';
import type { RuleStatus, RulesAnswer } from '../../../../src/alerts/answers.ts';
import { useStateApi } from '../../api/use-state-api.ts';
import { Badge } from '../../components/badge.tsx';

const LABELS = { firing: 'Firing', failing: 'Cannot be evaluated', quiet: 'Quiet', disabled: 'Off' };

export const useRules = (): UseQueryResult<RulesAnswer> => useStateApi('/api/alerts', 15_000);

/** Whatever needs attention comes first. */
export const urgencyOf = ({ state }: RuleStatus): number => Object.keys(LABELS).indexOf(state);

export function RuleState({ status: { state, rule, problems } }: { status: RuleStatus }) {
  const tone = { firing: rule.severity, failing: 'warning' }[state as string];
  return (
    <Badge tone={tone}>
      {LABELS[state]}
      {state === 'firing' && problems.length > 1 && ` for ${problems.length}`}
    </Badge>
  );
}
