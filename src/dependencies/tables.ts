import { sql } from '../clickhouse/sql.ts';
import { inAny } from '../derived/buckets.ts';
import { currentRows, type Derivation, derivation, type Store } from '../derived/derivation.ts';
import { type ComputedColumn, choice, count64, hash64, label, name } from '../schema/columns.ts';
import { add, days, now, subtract, type Window } from '../time/time.ts';
import { spansTable } from '../traces/tables.ts';
import { keysOfSpans, MAX_SKEW } from './references.ts';
import { addLatencies, computeRelations, RELATIONS } from './relations.ts';

const total: ComputedColumn = { kind: 'total', type: 'Int128', codec: hash64.codec };
/** Latency buckets, and the weighted calls in each. */
const histogram: ComputedColumn = {
  kind: 'list',
  type: 'Tuple(Array(UInt16), Array(Int64))',
  codec: hash64.codec,
};
const count = { column: count64, merge: 'sum' };

/** All relations share one table, so that one pass over the spans and one atomic insert serve them all. */
export const dependencies: Derivation = derivation({
  name: 'dependencies',
  comment: 'Weighted calls between a service and another party. `relation` says what the other columns name.',
  raw: spansTable,
  keys: {
    relation: choice(RELATIONS),
    service: label,
    env: label,
    other: label,
    other_detail: name,
    own_detail: name,
  },
  trailing: { awaited: hash64 },
  measures: {
    calls: count,
    errors: count,
    spans: count,
    nanoseconds: { column: total, merge: 'sum' },
    latency: { column: histogram, merge: addLatencies('latency') },
  },
  lasting: sql`relation != 'waiting'`,
  compute: (store, windows) => computeRelations(store, windows, RELATIONS),
  affected: findWaiting,
  betterInformed: (held, recomputed) => sql`
    SELECT time FROM (
      SELECT time, awaited, true AS is_held FROM ${held}
      UNION ALL SELECT time, awaited, false FROM ${recomputed} WHERE relation = 'waiting')
    GROUP BY time
    HAVING countIf(is_held) > 0 AND uniqExactIf(awaited, awaited != 0) > uniqExactIf(awaited, awaited != 0 AND is_held)`,
});

/** The minutes whose spans were waiting for a parent, root or link target that lies in these windows. */
async function findWaiting(store: Store, windows: Window[]): Promise<number[]> {
  const since = { from: subtract((windows[0] as Window).from, MAX_SKEW), to: add(now(), days(365)) };
  const waiting = sql`${currentRows(dependencies.tiers[0], [since])} AND relation = 'waiting'`;
  const rows = await store.query<{ minute: number }>(
    sql`SELECT DISTINCT toUInt32(time) AS minute FROM ${waiting} AND awaited IN ${keysOfSpans(inAny(windows))}`,
  );
  return rows.map(({ minute }) => minute);
}
