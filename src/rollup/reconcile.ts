import type { Engine, Node } from '../clickhouse/engine.ts';
import { type Sql, sql, trusted, within } from '../clickhouse/sql.ts';
import { inReadOrder, syncedWritersOf } from '../cluster/nodes.ts';
import { aggregation } from '../schema/aggregation.ts';
import type { Measure } from '../schema/columns.ts';
import type { Storage } from '../schema/storage.ts';
import type { Aggregate, TimedTable } from '../schema/tables.ts';
import { type Instant, now, type Window, widen } from '../time/time.ts';

const RECONCILE_ID = 'truespan-reconcile';

/** An aggregate, and the table that says what it should hold in a window. */
export interface Comparison {
  target: Aggregate;
  /** A finer tier, or undefined for raw rows. */
  source: Aggregate | undefined;
  window: Window;
}

/**
 * What can be checked in a window that lies within one hour, finest tier first. A table is skipped where it is no
 * longer complete, and compared with the nearest finer table that is; a tier that has outlived all those is the
 * truth. Comparing with an incomplete table would erase history.
 */
export function comparisons(
  aggregates: readonly Aggregate[],
  window: Window,
  completeFrom: (table: TimedTable) => Instant,
): Comparison[] {
  const complete = (table: TimedTable): boolean => completeFrom(table) <= window.from;
  return aggregates.filter(complete).flatMap((target) => {
    let source = target.finer;
    while (source && !complete(source)) source = source.finer;
    return source || complete(target.shape.raw)
      ? [{ target, source, window: widen(window, target.step) }]
      : [];
  });
}

/** The rows that, added to the target, make it equal to its source. */
export function difference({ target, source, window }: Comparison): Sql {
  const keys = trusted(target.orderBy.join(', '));
  const each = (form: (name: string, measure: Measure) => string, separator = ', '): Sql =>
    trusted(
      Object.entries(target.shape.measures)
        .map(([name, { column }]) => form(name, column))
        .join(separator),
    );
  return sql`
    SELECT ${keys}, ${each((name, { sum }) => `${sum(name)} AS ${name}_gap`)}
    FROM (
      ${aggregation(target, source, window)}
      UNION ALL
      SELECT ${keys}, ${each((name, { negate }) => negate(name))} FROM ${trusted(target.name)} WHERE ${within(sql`time`, window)}
    )
    GROUP BY ${keys}
    HAVING ${each((name, { isNotZero }) => isNotZero(`${name}_gap`), ' OR ')}`;
}

/** The nodes on which these can be compared. On a cluster, each shard's aggregates hold its own raw rows. */
export function nodesToCompare(engine: Engine, due: readonly Comparison[]): Promise<readonly Node[]> {
  const tables = due.flatMap(({ target, source }) => [target, source ?? target.shape.raw]);
  return syncedWritersOf(engine, [...new Set(tables)]);
}

/**
 * Inserts the difference, which the views carry on to coarser tiers. Doing so twice changes nothing. The caller
 * holds the lease, since an insert in flight would look like a difference.
 */
export async function reconcile(engine: Engine, ...due: Comparison[]): Promise<void> {
  await inReadOrder(await nodesToCompare(engine, due), async (node) => {
    // One that lost its caller may still be running on a server, about to insert the same difference.
    await node.engine.settle(RECONCILE_ID);
    for (const comparison of due) {
      const { name, stored } = comparison.target;
      const columns = trusted(Object.keys(stored).join(', '));
      const insert = sql`INSERT INTO ${trusted(name)} (${columns}) ${difference(comparison)}`;
      await node.engine.execute(insert, RECONCILE_ID);
    }
  });
}

/** Reconciles all that can be in a window within one hour. The caller holds the lease, under which coverage stands still. */
export async function reconcileHour(
  storage: Storage,
  aggregates: readonly Aggregate[],
  window: Window,
): Promise<void> {
  const { coverage } = await storage.schema();
  await coverage.reread();
  await reconcile(
    storage.engine,
    ...comparisons(aggregates, window, (table) => coverage.completeFrom(table, now())),
  );
}
