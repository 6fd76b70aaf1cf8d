import { ActionIcon, Button } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import { MAX_CONDITIONS } from '../../../../src/traces/search/limits.ts';
import { FilterBox } from '../../components/filter-box.tsx';
import { filterMistake } from '../../components/filter-box-mistake.tsx';
import classes from './search.module.css';

interface Props {
  ofTraces: boolean;
  conditions: string[];
  error: Error | null;
  onChange(conditions: string[]): void;
}

/** One filter for spans. For traces, a filter for each span that a trace must have. */
export function Conditions({ ofTraces, conditions, error, onChange }: Props) {
  const mistaken = filterMistake(error)?.condition ?? 0;
  return (
    <div className={classes.conditions}>
      {conditions.map((condition, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a condition is known only by its position
        <div key={index} className={classes.condition}>
          {ofTraces && (
            <span className={classes.lead}>{index === 0 ? 'Has a span where' : 'and a span where'}</span>
          )}
          <FilterBox
            label={index === 0 ? undefined : `Filter ${index + 1}`}
            value={condition}
            error={index === mistaken ? error : undefined}
            onChange={(q) => onChange(conditions.with(index, q))}
          />
          {conditions.length > 1 && (
            <ActionIcon
              variant="default"
              size={30}
              aria-label={`Remove filter ${index + 1}`}
              onClick={() => onChange(conditions.toSpliced(index, 1))}
            >
              <X />
            </ActionIcon>
          )}
        </div>
      ))}
      {ofTraces && (
        <div className={classes.hint}>
          <Button
            size="compact-xs"
            leftSection={<Plus />}
            disabled={conditions.length >= MAX_CONDITIONS}
            onClick={() => onChange([...conditions, ''])}
          >
            Another span
          </Button>
          One span must meet all of a line. Different lines may be met by different spans of the trace.
        </div>
      )}
    </div>
  );
}
