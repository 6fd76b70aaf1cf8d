import { comparisons, reconcile } from '../rollup/reconcile.ts';
import { hoursWithRows } from '../rollup/verify-hours.ts';
import { STILL_OPEN } from '../schema/coverage.ts';
import { chainOf } from '../schema/gaps.ts';
import { recordWork } from '../schema/ledger.ts';
import type { Schema } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import type { Aggregate, TimedTable } from '../schema/tables.ts';
import { ceilTo, EPOCH, earliest, hours, type Instant, latest, now, type Window } from '../time/time.ts';
import type { Run } from './tasks.ts';

/** The oldest time from which some source of an aggregate is whole. */
function sourcesFrom(schema: Schema, table: Aggregate): Instant {
  const tiers = chainOf(table).slice(1);
  const starts = tiers.map((tier) =>
    latest(schema.coverage.keptFrom(tier, now()), lostBefore(schema, tier) ?? EPOCH),
  );
  return ceilTo([schema.coverage.keptFrom(table.shape.raw, now()), ...starts].reduce(earliest), hours(1));
}

/** If part of an aggregate's gap has outlived every source: the end of that part. */
export function lostBefore(schema: Schema, table: Aggregate): Instant | undefined {
  const { coverage } = schema;
  const gap = coverage.gap(table);
  if (gap === undefined) return undefined;
  const end = earliest(sourcesFrom(schema, table), gap.to);
  const isLost = latest(gap.from, coverage.keptFrom(table, now())) < end;
  return isLost && coverage.hadRowsBefore(table.signal, end) ? end : undefined;
}

/** The aggregates that lack rows before `instant`, and are being fed again. */
function unfilled({ aggregates, coverage }: Schema, instant = EPOCH): Aggregate[] {
  return aggregates.filter((table) => {
    const gap = coverage.gap(table);
    return gap !== undefined && gap.to !== STILL_OPEN && gap.to > instant;
  });
}

/**
 * Fills the gaps of aggregates from their sources, an hour at a time and newest first. Each hour that is done
 * narrows the gap: readers use it at once, and a run that was interrupted goes on from there.
 */
export async function backfillGaps(storage: Storage, { abort, progress }: Run): Promise<void> {
  const schema = await storage.schema();
  const { coverage, engine } = schema;

  /** Where each gap ended when this run last looked. One that has grown since lacks hours that the run has passed. */
  const reached = new Map<Aggregate, Instant>();
  const stillDue = (hour?: Window): Aggregate[] =>
    unfilled(schema, hour?.from).filter((table) => gapEnd(table) <= (reached.get(table) ?? EPOCH));
  const gapEnd = (table: Aggregate): Instant => coverage.gap(table)?.to ?? EPOCH;

  /** What cannot be filled is given up first, or an empty table would pass for the truth about coarser ones. */
  const fill = (hour?: Window): Promise<void> =>
    storage.lease(async () => {
      await coverage.reread();
      const targets = stillDue(hour);
      await coverage.moveForward(targets.map((table) => [table, lostBefore(schema, table) ?? EPOCH]));
      const from = (table: TimedTable): Instant =>
        targets.includes(table as Aggregate)
          ? coverage.keptFrom(table, now())
          : coverage.completeFrom(table, now());
      if (hour) await reconcile(engine, ...comparisons(targets, hour, from));
      // A gap is opened without the lease.
      await coverage.reread();
      const filled = stillDue(hour).filter((table) => targets.includes(table));
      await coverage.narrowGaps(filled, hour?.from ?? EPOCH);
      for (const table of filled) reached.set(table, hour?.from ?? EPOCH);
    });

  async function work(): Promise<void> {
    await coverage.reread();
    const due = unfilled(schema);
    if (due.length === 0) return;
    for (const table of due) reached.set(table, gapEnd(table));
    const reason = `Fills ${due.map(({ name }) => name).join(', ')}.`;
    await recordWork(engine, 'backfill', 'begun', reason);
    const oldest = due.map((table) => sourcesFrom(schema, table)).reduce(earliest);
    // An hour whose raw rows have expired may be known only to a finer tier.
    const left = (await hoursWithRows(storage, due.flatMap(chainOf)))
      .filter(({ from }) => from >= oldest && unfilled(schema, from).length > 0)
      .reverse();
    for (const [index, hour] of left.entries()) {
      abort.throwIfAborted();
      await fill(hour);
      progress(index + 1, left.length);
    }
    await fill();
    await recordWork(engine, 'backfill', 'done', reason);
  }
  await storage.lock('backfill', work, { abort });
}
