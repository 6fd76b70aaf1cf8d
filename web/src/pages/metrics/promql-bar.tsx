import type { QuestionOf } from '../../../../src/dashboards/definition.ts';
import { Choice } from '../../components/choice.tsx';
import { STEPS } from '../../components/groups-and-step.tsx';
import { PromqlBox } from '../../components/promql-box.tsx';
import classes from '../../components/question.module.css';

const UNITS = new Map(
  Object.entries({
    none: 'None',
    s: 'Seconds',
    ms: 'Millis',
    By: 'Bytes',
    'By/s': 'Bytes/s',
    '1/s': 'Per second',
    '%': 'Percent',
  }),
);

type Question = QuestionOf<'promql'>;

export function PromqlBar({
  question,
  onChange,
}: {
  question: Question;
  onChange(change: Partial<Question>): void;
}) {
  return (
    <div className={classes.question}>
      <div className={classes.expression}>
        <PromqlBox value={question.query} onChange={(query) => onChange({ query })} />
      </div>
      <Choice
        label="Unit"
        labels={UNITS}
        value={question.unit ?? 'none'}
        onChange={(unit) => onChange({ unit: unit === 'none' ? undefined : unit })}
      />
      <Choice
        label="Step"
        labels={STEPS}
        value={String(question.step ?? 'auto')}
        onChange={(step) => onChange({ step: Number(step) || undefined })}
      />
    </div>
  );
}
