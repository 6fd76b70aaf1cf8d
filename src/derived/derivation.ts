import type { Engine } from '../clickhouse/engine.ts';
import { and, join, type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { LONGEST_LIFETIME } from '../rollup/family.ts';
import type { Reading } from '../rollup/reading.ts';
import { type ComputedColumn, choice, second, serial } from '../schema/columns.ts';
import type { RawTable, TimedTable } from '../schema/tables.ts';
import { type Duration, days, hours, inSeconds, minutes, type Window } from '../time/time.ts';
import { cutAt, inAny } from './buckets.ts';

export type Store = Pick<Reading, 'query' | 'completeFrom' | 'unmarkedMinutes' | 'byShard'>;

/** What tells one tier from another. They all have the same columns. */
export interface TierPlan extends Pick<TimedTable, 'name' | 'lifetime' | 'partition' | 'locality'> {
  readonly step: Duration;
  /** The name of the earlier tier that it is worked out from. By default, the first. */
  readonly from?: string;
  /** The rows of a finer tier that it holds. */
  readonly only?: Sql;
  /** Keys that it adds up over, and leaves blank. */
  readonly without?: readonly string[];
}

export interface DerivedTier extends TimedTable, TierPlan {
  readonly derivation: string;
  /** The first tier has none, and is worked out from raw rows. */
  readonly finer?: DerivedTier;
}

interface Definition {
  readonly name: string;
  readonly comment: string;
  readonly raw: RawTable;
  /** In the order of the sorting key. Time follows them. */
  readonly keys: Record<string, ComputedColumn>;
  /** Keys that go after time. */
  readonly trailing: Record<string, ComputedColumn>;
  /** `merge` makes one row of several: an aggregate function's name, or a whole expression over the finer rows. */
  readonly measures: Record<string, { column: ComputedColumn; merge: string | Sql }>;
  /** The rows that coarser tiers hold. */
  readonly lasting: Sql;
  /** A SETTINGS clause for the statements that write its tiers. */
  readonly settings?: Sql;
  /** The first has a step of one minute, and no step is shorter than the one before. */
  readonly plans?: readonly TierPlan[];
  readonly layout?: { time: ComputedColumn; settings: Record<string, number> };
  /**
   * How far before a minute the raw rows lie that decide its rows. The same raw rows give the same rows whenever
   * they are worked out, which is what `verify` goes by.
   */
  readonly reach?: Duration;
  /**
   * Where that has no bound: a SELECT of each `time` whose `held` rows were worked out with the help of raw rows that
   * the `recomputed` ones could not find. Both are subqueries.
   */
  betterInformed?(held: Sql, recomputed: Sql): Sql;
  /** A SELECT of every column and `time`, one row for each key and minute, for the raw rows in these windows. */
  compute(store: Store, windows: Window[]): Promise<Sql>;
  /** The other minutes, in seconds since 1970, whose rows may be changed by new raw rows in these windows. */
  affected(store: Store, windows: Window[]): Promise<number[]>;
}

/** Aggregates that need a join or an order across batches, so that no view can keep them. */
export interface Derivation extends Definition {
  /** In the order in which they are brought up to date. */
  readonly tiers: readonly [DerivedTier, ...DerivedTier[]];
}

function usualPlans(name: string): TierPlan[] {
  return [
    // It lives as long as raw rows, so that whatever can still change can also be carried upward.
    { name: `${name}_1m`, step: minutes(1), lifetime: 'raw', partition: 'day' },
    { name: `${name}_10m`, step: minutes(10), lifetime: days(90), partition: 'day' },
    { name: `${name}_1h`, step: hours(1), lifetime: LONGEST_LIFETIME, partition: 'month' },
  ];
}

/**
 * Each generation of a bucket has one `seal` row, even when it has no other. An insert is atomic within a partition,
 * so a seal commits the rows that came with it. Merges drop the rows that a later generation has replaced.
 */
export function derivation(definition: Definition): Derivation {
  const { name, comment, keys, trailing, measures, layout, plans = usualPlans(name) } = definition;
  const key = { role: choice(['seal', 'row']), ...keys, time: layout?.time ?? second, ...trailing };
  const values = Object.fromEntries(Object.entries(measures).map(([name, { column }]) => [name, column]));
  const tiers: DerivedTier[] = [];
  for (const plan of plans) {
    tiers.push({
      derivation: name,
      signal: definition.raw.signal,
      comment,
      engine: 'ReplacingMergeTree(generation)',
      stored: { ...key, ...values, generation: serial },
      orderBy: Object.keys(key),
      indexes: {},
      settings: { index_granularity: 1024, ...layout?.settings },
      finer: tiers.find((tier) => tier.name === plan.from) ?? tiers[0],
      ...plan,
    });
  }
  return { ...definition, tiers: tiers as [DerivedTier, ...DerivedTier[]] };
}

function columnsOf({ keys, trailing, measures }: Derivation): string[] {
  return Object.keys({ ...keys, ...trailing, ...measures });
}

export const columnList = (source: Derivation): Sql => trusted(`${columnsOf(source).join(', ')}, time`);

function seals(tier: DerivedTier, windows: Window[]): Sql {
  return sql`${trusted(tier.name)} WHERE role = 'seal' AND ${inAny(windows)}`;
}

/** What follows FROM, to read each bucket's newest generation. More conditions may follow after AND. */
export function currentRows(tier: DerivedTier, windows: Window[]): Sql {
  return sql`${trusted(tier.name)}
    WHERE role = 'row' AND ${inAny(windows)}
      AND (time, generation) IN (SELECT time, max(generation) FROM ${seals(tier, windows)} GROUP BY time)`;
}

/** The rows of a coarser tier, as `compute` gives those of the finest. `finer` follows FROM, and ends in a condition. */
function coarsen(source: Derivation, tier: DerivedTier, finer: Sql): Sql {
  const keys = Object.keys({ ...source.keys, ...source.trailing });
  const kept = trusted(keys.filter((key) => !tier.without?.includes(key)).join(', '));
  const merged = [
    ...(tier.without ?? []).map((name) => ({
      name,
      merge: trusted(`defaultValueOfArgumentType(any(${name}))`),
    })),
    ...Object.entries(source.measures).map(([name, { merge }]) => ({
      name,
      merge: typeof merge === 'string' ? trusted(`${merge}(${name})`) : merge,
    })),
  ];
  // An alias would hide the column of its name from the other expressions, so names are given back outside.
  return sql`
    SELECT ${kept}, ${trusted(merged.map(({ name }) => `merged_${name} AS ${name}`).join(', '))}, bucket AS time
    FROM (
      SELECT ${kept}, ${join(merged.map(({ name, merge }) => sql`${merge} AS ${trusted(`merged_${name}`)}`))},
        toStartOfInterval(time, toIntervalSecond(${inSeconds(tier.step)})) AS bucket
      FROM ${finer} AND ${and([source.lasting, ...(tier.only ? [tier.only] : [])])}
      GROUP BY ${kept}, bucket)`;
}

/** Some windows of a tier, and the table that says what it should hold there: a finer tier, or else raw rows. */
export interface Origin {
  finer?: DerivedTier;
  windows: Window[];
}

/**
 * Divides windows by the nearest finer table that is complete in them. Where none is they are left out, since
 * working from a table that has lost rows would erase history. So they are where the tier itself has expired.
 */
export function originsOf(store: Store, { raw }: Derivation, tier: DerivedTier, windows: Window[]): Origin[] {
  const origins: Origin[] = [];
  let open = cutAt(windows, store.completeFrom(tier)).after;
  for (let finer = tier.finer; open.length > 0; finer = finer.finer) {
    const { before, after } = cutAt(open, store.completeFrom(finer ?? raw));
    if (after.length > 0) origins.push({ finer, windows: after });
    if (finer === undefined) break;
    open = before;
  }
  return origins;
}

/** A SELECT of what a tier should hold. */
export async function rightRows(
  store: Store,
  source: Derivation,
  tier: DerivedTier,
  { finer, windows }: Origin,
): Promise<Sql> {
  if (finer) return coarsen(source, tier, currentRows(finer, windows));
  const computed = await source.compute(store, windows);
  return tier.finer ? coarsen(source, tier, sql`(${computed}) WHERE true`) : computed;
}

/** Replaces whole buckets. The new generation is at least `serial`, and above any that they have had. */
export async function replaceBuckets(
  engine: Engine,
  source: Derivation,
  tier: DerivedTier,
  { windows, rows, serial }: { windows: Window[]; rows: Sql; serial: number },
): Promise<void> {
  const blanks = columnsOf(source).map((name) => sql`defaultValueOfArgumentType(any(${trusted(name)}))`);
  const starts = windows.map(
    ({ from, to }) => sql`range(${from / 1_000_000_000n}, ${to / 1_000_000_000n}, ${inSeconds(tier.step)})`,
  );
  const generation = sql`(SELECT greatest(max(generation) + 1, ${serial}) FROM ${seals(tier, windows)})`;
  const held = sql`SELECT ${columnList(source)}, 'row' FROM (${rows})`;
  const sealed = sql`
    SELECT ${join(blanks)}, toDateTime(arrayJoin(arrayConcat(${join(starts)})), 'UTC'), 'seal'
    FROM (SELECT * FROM ${trusted(tier.name)} WHERE false)`;
  // An insert is not atomic across shards, so there the seals follow once all rows are in.
  for (const select of engine.cluster ? [held, sealed] : [sql`${held} UNION ALL ${sealed}`]) {
    await engine.execute(sql`
      INSERT INTO ${trusted(tier.name)} (${columnList(source)}, role, generation)
      SELECT *, ${generation} FROM (${select}) ${source.settings ?? sql``}`);
  }
}
