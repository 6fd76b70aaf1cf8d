import { ApiError } from '../api/client.ts';
import classes from './filter-box.module.css';

/** The problem document of an error, if it is about a place in a filter. */
export function filterMistake(error: Error | null | undefined) {
  if (!(error instanceof ApiError) || typeof error.problem.position !== 'number') return undefined;
  return error.problem as { detail: string; position: number; length: number; condition?: number };
}

const CONTEXT = 60;

export function Mistake({
  filter,
  detail,
  position,
  length,
}: { filter: string } & NonNullable<ReturnType<typeof filterMistake>>) {
  const end = position + Math.min(length, CONTEXT);
  return (
    <div className={classes.mistake} role="alert">
      <code className="mono">
        {filter.slice(Math.max(0, position - CONTEXT), position)}
        <mark>{filter.slice(position, end) || ' '}</mark>
        {filter.slice(end, end + CONTEXT)}
      </code>
      <span className="error">{detail}</span>
    </div>
  );
}
