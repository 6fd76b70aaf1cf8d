import { bySignal } from '../api/signals.ts';
import type { Engine } from '../clickhouse/engine.ts';
import { parameter, sql, within } from '../clickhouse/sql.ts';
import type { Derivation, DerivedTier } from '../derived/derivation.ts';
import type { Storage } from '../schema/storage.ts';
import { hours, type Window, widen } from '../time/time.ts';
import type { Unsettled } from './answers.ts';

/** Derived rows are moved as they are. These tell where they may not fit the raw rows that are moved with them. */

/** The steps that the marks of a finished minute count. */
const ALL_STEPS = 101;

export async function markSerial(engine: Engine): Promise<string> {
  const [row] = await engine.query<{ serial: string }>(sql`SELECT max(version) AS serial FROM derived_marks`);
  return row?.serial ?? '0';
}

/** The minutes that have been worked on since then, or still wait for it. */
export async function minutesUnsettledSince({ engine, tables }: Storage, serial: string): Promise<Unsettled> {
  const rows = await engine.query<{ derivation: string; minute: number }>(sql`
    SELECT derivation, toUInt32(intDiv(toUInt32(time), 60)) AS minute FROM derived_marks GROUP BY derivation, time
    HAVING max(version) > ${parameter('Int64', serial)} OR argMax(steps_done, version) < ${ALL_STEPS}`);
  const tiers = tables.filter((table): table is DerivedTier => 'derivation' in table);
  return bySignal((signal) => {
    const own = tiers.filter((tier) => tier.signal === signal).map((tier) => tier.derivation);
    return rows.filter(({ derivation }) => own.includes(derivation)).map(({ minute }) => minute);
  });
}

/** The minutes of a window that lie in an hour for which this store has derived rows of its own. */
export async function minutesWorkedOn(engine: Engine, window: Window): Promise<number[]> {
  const rows = await engine.query<{ minute: number }>(sql`
    SELECT toUInt32(intDiv(hour, 60) + offset) AS minute
    FROM (SELECT DISTINCT toUInt32(toStartOfHour(time)) AS hour FROM derived_marks WHERE ${within(sql`time`, widen(window, hours(1)))})
    ARRAY JOIN range(60) AS offset
    WHERE (minute + 1) * 60 > ${window.from / 1_000_000_000n} AND minute * 60 < ${window.to / 1_000_000_000n}`);
  return rows.map(({ minute }) => minute);
}

/**
 * For a store with no worker running. A worker that finds no mark at all recomputes everything, so there is always a
 * finished one, of a version that any other replaces.
 */
export async function leaveMarks(
  engine: Engine,
  derivations: Derivation[],
  minutes: number[],
): Promise<void> {
  const seconds = parameter(
    'Array(UInt32)',
    minutes.map((minute) => minute * 60),
  );
  for (const { name } of derivations) {
    await engine.execute(sql`
      INSERT INTO derived_marks (derivation, time, steps_done, version)
      SELECT ${name}, arrayJoin(${seconds}), 0,
        (SELECT greatest(max(version) + 1, ${Date.now() * 1000}) FROM derived_marks)
      UNION ALL SELECT ${name}, toUInt32(toStartOfMinute(now())), ${ALL_STEPS}, 1`);
  }
}
