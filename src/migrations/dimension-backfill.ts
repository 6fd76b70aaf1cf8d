import { join, sql, trusted, within } from '../clickhouse/sql.ts';
import { nodesOf, onEach } from '../cluster/nodes.ts';
import { sumBy } from '../lists/lists.ts';
import { reconcileHour } from '../rollup/reconcile.ts';
import { recordWork } from '../schema/ledger.ts';
import { readPartitions } from '../schema/partitions.ts';
import type { Schema } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import { add, fromSeconds, hours, type Instant, now, type Window } from '../time/time.ts';
import { spansTable, wideFamily } from '../traces/tables.ts';
import { type DayToFill, fillRawSpans, lacks } from './dimension-values.ts';
import type { Run } from './tasks.ts';

/** A process that had not yet seen the dimension may load more spans without it during a pass. */
const PASSES = 3;

/** Newest first. Each tier is asked on each node, since an interrupted reconcile may have reached only some. */
async function hoursLacking({ engine, coverage }: Schema, name: string, day: Window): Promise<Window[]> {
  const selects = wideFamily.tiers
    .filter((tier) => coverage.completeFrom(tier, now()) <= day.from)
    .map(
      (tier) => sql`
        SELECT intDiv(toUInt32(time), 3600) * 3600 AS start FROM ${trusted(tier.name)}
        WHERE ${within(sql`time`, day)} AND ${lacks(name)} GROUP BY start HAVING sum(spans) != 0`,
    );
  if (selects.length === 0) return [];
  const query = sql`SELECT DISTINCT toUInt32(start) AS second FROM (${join(selects, ' UNION ALL ')})`;
  const rows = await onEach(nodesOf(engine), (node) => node.engine.query<{ second: number }>(query));
  return [...new Set(rows.flat().map(({ second }) => second))]
    .sort((a, b) => b - a)
    .map((second) => ({ from: fromSeconds(second), to: add(fromSeconds(second), hours(1)) }));
}

async function daysToFill(schema: Schema, name: string, limit: number): Promise<DayToFill[]> {
  await schema.reread();
  if (wideFamily.tiers.some((tier) => schema.coverage.gap(tier)))
    throw new Error('The wide rollups await a backfill of their own. First run: truespan migrate apply');
  const rawFrom: Instant = schema.coverage.completeFrom(spansTable, now());
  const days: DayToFill[] = [];
  for (const partition of await readPartitions(nodesOf(schema.engine), [spansTable])) {
    if (partition.window.to <= rawFrom) continue;
    const lacking = (await hoursLacking(schema, name, partition.window)).filter(
      ({ from }) => from >= rawFrom,
    );
    if (lacking.length > 0) days.unshift({ name, partition, hours: lacking, limit });
  }
  return days;
}

/**
 * Gives stored spans a dimension: raw rows a day at a time, and then each hour of the wide tiers through reconcile.
 * What is left to do is read from the tiers themselves, so it may be interrupted anywhere and run again. Meanwhile
 * answers are right, since a tier's row without the dimension sends its question to raw spans.
 */
export async function backfillDimension(
  storage: Storage,
  { name, limit }: { name: string; limit: number },
  { abort, progress }: Run,
): Promise<void> {
  const schema = await storage.schema();
  const { engine } = schema;
  const step = `backfill dimension ${name}`;

  async function work(): Promise<void> {
    let done = 0;
    for (let pass = 0; pass < PASSES; pass++) {
      const days = await daysToFill(schema, name, limit);
      if (days.length === 0) break;
      if (pass === 0) await recordWork(engine, step, 'begun');
      const all = done + sumBy(days, (day) => day.hours.length);
      progress(done, all);
      for (const day of days) {
        await fillRawSpans(storage, day, abort);
        for (const hour of day.hours) {
          abort.throwIfAborted();
          await storage.lease(() => reconcileHour(storage, wideFamily.tiers, hour));
          progress(++done, all);
        }
      }
    }
    if (done > 0) await recordWork(engine, step, 'done');
  }
  await storage.lock('backfill', work, { abort });
}
