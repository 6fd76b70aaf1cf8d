import { Choice } from '../../components/choice.tsx';
import { GroupsAndStep } from '../../components/groups-and-step.tsx';
import classes from '../../components/question.module.css';
import { GroupBy, Subject } from './key-fields.tsx';
import { countsSpans, MEASURE_LABELS } from './measures.ts';

export interface Question {
  measure: string;
  of: string;
  groupBy: string[];
  maxGroups: string;
  step: string | undefined;
}

export function QuestionBar({
  measure,
  of,
  groupBy,
  maxGroups,
  step,
  onChange: ask,
}: Question & { onChange(change: Partial<Question>): void }) {
  return (
    <div className={classes.question}>
      <Choice
        label="Measure"
        labels={MEASURE_LABELS}
        value={measure}
        onChange={(measure) => ask({ measure })}
      />
      {!countsSpans(measure) && <Subject key={of} value={of} onChange={(of) => ask({ of })} />}
      <GroupBy names={groupBy} onChange={(groupBy) => ask({ groupBy })} />
      <GroupsAndStep grouped={groupBy.length > 0} maxGroups={maxGroups} step={step} ask={ask} />
    </div>
  );
}
