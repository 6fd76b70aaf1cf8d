import { and, join, type Sql, sql, trusted, within } from '../clickhouse/sql.ts';
import { type Duration, inSeconds, seconds, type Window } from '../time/time.ts';
import type { Aggregate, Shape } from './tables.ts';

export function startOf(time: string, step: Duration): string {
  return step === seconds(1)
    ? `toDateTime(${time})`
    : `toStartOfInterval(${time}, toIntervalSecond(${inSeconds(step)}))`;
}

/** The expression for a key or measure of a shape: over a tier of it if one is given, else over a raw row. */
export function expressionOf(shape: Shape, name: string, tier?: Aggregate): string {
  const computed = shape.keys[name] ?? shape.measures[name];
  if (computed === undefined) throw new Error(`No aggregate of ${shape.raw.name} has a column ${name}.`);
  return tier ? name : computed.from;
}

/**
 * The rows of an aggregate, as worked out from `source`: a finer tier, or else raw rows. Views and reconcile both
 * use this, so they cannot disagree on what a tier should hold. A view has no window, and sees one batch.
 */
export function aggregation(target: Aggregate, source: Aggregate | undefined, window?: Window): Sql {
  const { shape, step } = target;
  const table = (source ?? shape.raw).name;
  const time = `${table}.time`;
  const keys = Object.keys(shape.keys).map((name) => {
    const expression = name === 'time' ? startOf(time, step) : expressionOf(shape, name, source);
    return trusted(expression === name ? name : `${expression} AS ${name}`);
  });
  const sums = Object.entries(shape.measures).map(([name, { column }]) => {
    const sum = window ? column.sum : (column.sumOfBatch ?? column.sum);
    return trusted(`${sum(expressionOf(shape, name, source))} AS ${name}`);
  });
  const conditions = [
    ...(window ? [within(trusted(time), window)] : []),
    ...(shape.where && !source ? [trusted(shape.where)] : []),
  ];
  const where = conditions.length > 0 ? sql` WHERE ${and(conditions)}` : sql``;
  const groupBy = trusted(target.orderBy.join(', '));
  return sql`SELECT ${join([...keys, ...sums])} FROM ${trusted(table)}${where} GROUP BY ${groupBy}`;
}
