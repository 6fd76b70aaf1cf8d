import { type Sql, sql, trusted } from '../../clickhouse/sql.ts';
import { type DerivedRows, readDerived } from '../../derived/read.ts';
import { natureOf } from '../../metrics/instruments.ts';
import { computeRows, unpacked } from '../../metrics/tiers/compute.ts';
import { metricTiers, tiersOf } from '../../metrics/tiers/families.ts';
import { minutesOfSuccessors } from '../../metrics/tiers/neighbours.ts';
import { pointOf } from '../../rollup/planned-rows.ts';
import type { Reading } from '../../rollup/reading.ts';
import { type Duration, EPOCH, type Instant, inSeconds, toMillis, type Window } from '../../time/time.ts';
import { type Member, ofMembers } from './members.ts';
import { needsDetails, type Points, readPoints } from './points.ts';
import { isNumber } from './raw.ts';

/** More columns for a group of tier rows with one layout, and the `Detail` that they make. */
export const MERGED_BUCKETS = sql`, any(layout) AS bounds, sumMap(buckets.1, buckets.2) AS merged`;
export const MERGED_DETAIL = [sql`bounds`, sql`merged.1`, sql`merged.2`];

export const isLevel = (member: Member): boolean => natureOf(member) === 'level';

/** The tiers' rows for these series. What the worker has yet to compute is worked out from raw points. */
export function tierRows(
  reading: Reading,
  members: readonly Member[],
  window: Window,
  columns: string[],
  step?: Duration,
): Promise<DerivedRows> {
  const where = ofMembers(members);
  const cumulative = members.some((member) => member.temporality === 'cumulative' && !isLevel(member));
  const buckets = !members.every(isNumber);
  return readDerived(reading, metricTiers, {
    window,
    resolution: step === undefined ? undefined : { step },
    tiers: tiersOf('metric'),
    columns: ['series', ...columns],
    where,
    rawWhere: where,
    compute: (store, windows) =>
      computeRows(store, windows, { where, cumulative, buckets, asLevels: false, grain: 60 }),
    affected: async (store, windows) => (cumulative ? minutesOfSuccessors(store, windows, where) : []),
  });
}

/** What each series added in each step, as a delta point at its end. Without a step, the window is one. */
export async function readAmounts(
  reading: Reading,
  members: readonly Member[],
  window: Window,
  step?: Duration,
): Promise<Map<string, Points>> {
  const [numbers, details] = [members.every(isNumber), needsDetails(members)];
  const columns = ['opened', 'count', 'total', ...(details ? ['layout_id', 'layout', 'buckets'] : [])];
  const source = await tierRows(reading, members, window, columns, step);
  const ifDetails = (some: Sql): Sql => (details ? some : sql``);
  const rows = sql`(
    SELECT series, toInt64(${pointOf(source)}) * 1000 AS began_ms, sum(count) AS counted, sum(total) AS summed
      ${ifDetails(MERGED_BUCKETS)}
    FROM ${source.rows} WHERE opened = 0 OR opened >= ${source.window.from}
    GROUP BY series, began_ms ${ifDetails(sql`, layout_id`)})`;
  const lastMs = toMillis(window.to) - 1;
  return readPoints(reading, [rows], {
    times: step === undefined ? sql`${lastMs}` : sql`least(began_ms + ${inSeconds(step) * 1000}, ${lastMs})`,
    starts: sql`began_ms`,
    values: numbers ? sql`summed` : sql`counted`,
    sums: numbers ? undefined : sql`summed`,
    details: details ? MERGED_DETAIL : undefined,
  });
}

/** All that delta series added before an instant, so that their totals do not depend on the range that is asked for. */
export function readBaselines(
  reading: Reading,
  members: readonly Member[],
  to: Instant,
): Promise<Map<string, Points>> {
  return readAmounts(reading, members, { from: EPOCH, to });
}

const READINGS: Record<string, string> = {
  min_over_time: `min(${unpacked('low')})`,
  max_over_time: `max(${unpacked('high')})`,
  avg_over_time: 'sum(total) / sum(count)',
};

/** One reading for each step, at the time of its last: whichever serves the function best. */
export async function readReadings(
  reading: Reading,
  members: readonly Member[],
  window: Window,
  step: Duration,
  func = '',
): Promise<Map<string, Points>> {
  const source = await tierRows(
    reading,
    members,
    window,
    ['count', 'total', 'low', 'high', 'last', 'last_time'],
    step,
  );
  const value = trusted(READINGS[func] ?? `argMax(${unpacked('last')}, last_time)`);
  const rows = sql`(
    SELECT series, toInt64(max(last_time)) * 1000 AS read_ms, ${value} AS chosen
    FROM ${source.rows} GROUP BY series, ${pointOf(source)})`;
  return readPoints(reading, [rows], { times: sql`read_ms`, values: sql`chosen` });
}
