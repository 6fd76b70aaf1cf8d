import { Choice } from './choice.tsx';

export const STEPS = new Map([
  ['auto', 'Auto'],
  ['1', '1 s'],
  ['10', '10 s'],
  ['60', '1 min'],
  ['300', '5 min'],
  ['3600', '1 h'],
]);

const TOPS = new Map(['5', '10', '25', '100'].map((count) => [count, count]));

interface GroupsAndStepProps {
  grouped: boolean;
  maxGroups: string;
  step: string | undefined;
  ask: (changes: { maxGroups?: string; step?: string }) => void;
}

/** How many groups are drawn, and how finely. */
export function GroupsAndStep({ grouped, maxGroups, step, ask }: GroupsAndStepProps) {
  return (
    <>
      {grouped && (
        <Choice
          label="Busiest"
          labels={TOPS}
          value={maxGroups}
          onChange={(maxGroups) => ask({ maxGroups })}
        />
      )}
      <Choice
        label="Step"
        labels={STEPS}
        value={step ?? 'auto'}
        onChange={(step) => ask({ step: step === 'auto' ? undefined : step })}
      />
    </>
  );
}
