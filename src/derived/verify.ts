import { join, sql, trusted } from '../clickhouse/sql.ts';
import { unmarkedMinutes } from '../cluster/arrivals.ts';
import type { Verdict } from '../rollup/verify.ts';
import { byShardOf } from '../schema/by-shard.ts';
import type { Storage } from '../schema/storage.ts';
import { formatWindow } from '../time/text.ts';
import { fromSeconds, hours, isEmpty, now, split, subtract, type Window, widen } from '../time/time.ts';
import { bucketOf, common, inAny, rowsByMinute, secondOf, windowsOf, without } from './buckets.ts';
import {
  currentRows,
  type Derivation,
  type DerivedTier,
  type Origin,
  originsOf,
  replaceBuckets,
  rightRows,
  type Store,
} from './derivation.ts';
import { countDifferences } from './differences.ts';
import { foreseeMarks, minutesOf } from './marks.ts';
import { stretchesOf } from './stretches.ts';

const ALL_TIME = { from: fromSeconds(0), to: fromSeconds(2 ** 32 - 3600) };

/** The hours in which these derivations have raw rows or buckets, oldest first. */
export async function derivedHours(
  storage: Storage,
  sources: readonly Derivation[],
  window: Window = ALL_TIME,
): Promise<Window[]> {
  await storage.schema();
  const wide = widen(window, hours(1));
  const selects = sources
    .flatMap(({ raw, tiers }) => [
      sql`${trusted(raw.name)} WHERE true`,
      ...tiers.map((tier) => sql`${trusted(tier.name)} WHERE role = 'seal'`),
    ])
    .map(
      (rows) => sql`SELECT DISTINCT toUInt32(toStartOfHour(time)) AS hour FROM ${rows} AND ${inAny([wide])}`,
    );
  if (selects.length === 0) return [];
  const rows = await storage.engine.query<{ hour: number }>(
    sql`SELECT DISTINCT hour FROM (${join(selects, ' UNION ALL ')}) ORDER BY hour`,
  );
  return rows.map(({ hour }) => ({ from: fromSeconds(hour), to: fromSeconds(hour + 3600) }));
}

/** Compares each tier with what the worker would write now, except in the buckets that it is yet to do. */
export async function verifyDerived(
  storage: Storage,
  sources: readonly Derivation[],
  { window, repair, signal }: { window?: Window; repair: boolean; signal?: AbortSignal },
): Promise<Verdict> {
  const { engine, lease } = storage;
  const { coverage } = await storage.schema();
  const verdict: Verdict = { compared: 0, differences: [] };

  async function check(source: Derivation, tier: DerivedTier, hour: Window): Promise<void> {
    await coverage.reread();
    const store: Store = {
      query: (query) => engine.query(query, signal),
      completeFrom: (table) => coverage.completeFrom(table, now()),
      byShard: byShardOf(storage),
      unmarkedMinutes: () => unmarkedMinutes(engine, source.raw.signal),
    };
    for (const origin of originsOf(store, source, tier, await settled(store, source, tier, hour))) {
      if (origin.finer === undefined && (await hasLostContext(store, source, hour))) continue;
      let rows = 0;
      for (const windows of await inStretches(store, source, tier, origin)) {
        const wrong = await wrongBuckets(store, source, tier, { ...origin, windows });
        for (const bucket of wrong) rows += bucket.rows;
        if (repair && wrong.length > 0) {
          const mended = {
            ...origin,
            windows: windowsOf(
              wrong.map(({ start }) => start),
              tier.step,
            ),
          };
          const right = await rightRows(store, source, tier, mended);
          await replaceBuckets(engine, source, tier, {
            windows: mended.windows,
            rows: right,
            serial: Date.now() * 1000,
          });
        }
      }
      verdict.compared++;
      const from = (origin.finer ?? source.raw).name;
      if (rows > 0)
        verdict.differences.push({
          table: tier.name,
          source: from,
          ...formatWindow(hour),
          rows,
          repaired: repair,
        });
    }
  }

  for (const source of sources) {
    for (const hour of await derivedHours(storage, [source], window)) {
      // Under the lease, no batch is between storing its rows and marking their minutes.
      for (const tier of source.tiers) await lease(() => check(source, tier, hour));
    }
  }
  return verdict;
}

async function settled(store: Store, source: Derivation, tier: DerivedTier, hour: Window): Promise<Window[]> {
  const marks = await foreseeMarks(store, source, hour.to, source.affected);
  const behind = minutesOf(marks.filter(({ stage }) => stage <= source.tiers.indexOf(tier)));
  return without([hour], windowsOf(new Set(behind.map((minute) => bucketOf(minute, tier.step))), tier.step));
}

/** Whether raw rows that helped to decide this hour have expired. The tier then knows better than those that are left. */
async function hasLostContext(
  store: Store,
  { raw, tiers, reach = hours(0) }: Derivation,
  hour: Window,
): Promise<boolean> {
  const lost = { from: subtract(hour.from, reach), to: store.completeFrom(raw) };
  if (isEmpty(lost)) return false;
  return (await rowsByMinute(store, tiers.at(-1) as DerivedTier, [lost], sql`role = 'seal'`)).size > 0;
}

async function inStretches(
  store: Store,
  source: Derivation,
  tier: DerivedTier,
  origin: Origin,
): Promise<Window[][]> {
  const starts = origin.windows.flatMap((window) =>
    [...split(window, tier.step)].map(({ from }) => bucketOf(secondOf(from), tier.step)),
  );
  const stretches = await stretchesOf(
    store,
    source,
    tier,
    starts.map((start) => ({ start })),
  );
  return stretches.map((stretch) =>
    common(
      origin.windows,
      windowsOf(
        stretch.map(({ start }) => start),
        tier.step,
      ),
    ),
  );
}

async function wrongBuckets(
  store: Store,
  source: Derivation,
  tier: DerivedTier,
  origin: Origin,
): Promise<{ start: number; rows: number }[]> {
  const right = sql`(${await rightRows(store, source, tier, origin)})`;
  const held = sql`(SELECT * FROM ${currentRows(tier, origin.windows)})`;
  const wrong = await store.query<{ start: number; rows: number }>(countDifferences(source, right, held));
  if (wrong.length === 0 || origin.finer || !source.betterInformed) return wrong;
  const trusty = await store.query<{ start: number }>(
    sql`SELECT toUInt32(time) AS start FROM (${source.betterInformed(held, right)})`,
  );
  return wrong.filter(({ start }) => !trusty.some((bucket) => bucket.start === start));
}
