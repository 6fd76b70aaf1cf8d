import { type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { columnList, type Derivation } from './derivation.ts';

/** Floats that were added in another order differ in their last digits. */
const TOLERANCE = 1e-9;

/** A SELECT of the `start` of each bucket in which two subqueries differ, and in how many `rows`. */
export function countDifferences(source: Derivation, right: Sql, held: Sql): Sql {
  const keys = trusted([...Object.keys({ ...source.keys, ...source.trailing }), 'time'].join(', '));
  const agreements = Object.entries(source.measures).map(([name, { column }]) => {
    const [a, b] = [`anyIf(${name}, is_held)`, `anyIf(${name}, NOT is_held)`];
    if (column.kind !== 'float') return `${a} = ${b}`;
    const near = `isFinite(${a} - ${b}) AND abs(${a} - ${b}) <= ${TOLERANCE} * (1 + abs(${a}))`;
    return `(${a} = ${b} OR (isNaN(${a}) AND isNaN(${b})) OR (${near}))`;
  });
  return sql`
    SELECT toUInt32(time) AS start, toUInt32(count()) AS rows FROM (
      SELECT time FROM (
        SELECT ${columnList(source)}, false AS is_held FROM ${right}
        UNION ALL
        SELECT ${columnList(source)}, true AS is_held FROM ${held})
      GROUP BY ${keys}
      HAVING NOT (count() = 2 AND countIf(is_held) = 1 AND ${trusted(agreements.join(' AND '))}))
    GROUP BY start`;
}
