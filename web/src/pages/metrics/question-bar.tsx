import { TagsInput } from '@mantine/core';
import type { LabelsAnswer } from '../../../../src/metrics/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Choice } from '../../components/choice.tsx';
import { GroupsAndStep } from '../../components/groups-and-step.tsx';
import classes from '../../components/question.module.css';
import { describeAgg, type MetricQuestion } from './question.ts';

interface Props {
  question: MetricQuestion;
  /** Those that mean something for the metric. */
  aggs: string[];
  maxGroups: string;
  step: string | undefined;
  onChange(change: {
    agg?: string;
    label?: string[];
    groupBy?: string[];
    maxGroups?: string;
    step?: string;
  }): void;
}

export function QuestionBar({ question, aggs, maxGroups, step, onChange: ask }: Props) {
  const { metric, service, agg = '', label = [], groupBy = [] } = question;
  const labels =
    useScopedApi<LabelsAnswer>(
      '/api/metrics/labels',
      { metric, service, limit: 50 },
      { enabled: metric !== '' },
    ).data?.labels ?? [];
  const keys = labels.map(({ key }) => key);
  const filters = labels.flatMap(({ key, values }) => values.map(({ value }) => `${key}=${value}`));
  const list = { className: classes.groupBy, size: 'xs', limit: 100, splitChars: [] };
  return (
    <div className={classes.question}>
      <Choice
        label="Aggregate"
        labels={new Map(aggs.map((each) => [each, describeAgg(each)]))}
        value={agg}
        onChange={(agg) => ask({ agg })}
      />
      <TagsInput
        {...list}
        label="Where"
        placeholder={label.length === 0 ? 'key=value, or with != =~ !~' : undefined}
        data={[...new Set(filters)].filter((filter) => !filter.includes('\n'))}
        value={label}
        onChange={(chosen) => ask({ label: chosen })}
      />
      <TagsInput
        {...list}
        label="Group by"
        placeholder={groupBy.length === 0 ? 'Any label' : undefined}
        data={[...new Set(['service', 'env', ...keys])]}
        value={groupBy}
        onChange={(chosen) => ask({ groupBy: chosen })}
      />
      <GroupsAndStep grouped={groupBy.length > 0} maxGroups={maxGroups} step={step} ask={ask} />
    </div>
  );
}
