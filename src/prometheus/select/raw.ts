import { and, type Sql, sql, within } from '../../clickhouse/sql.ts';
import { inAny } from '../../derived/buckets.ts';
import { USABLE } from '../../metrics/tiers/neighbours.ts';
import type { Selection, Windows } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import type { Window } from '../../time/time.ts';
import { type Member, ofMembers } from './members.ts';
import { type Columns, millisecondsIn, needsDetails, type Points, readPoints, windowOf } from './points.ts';

/** One answer of the engine has at most about this many numbers, if senders report at the usual interval. */
const NUMBERS_AN_ANSWER = 7_000_000;
const USUAL_INTERVAL_MS = 10_000;
const NUMBERS_A_DISTRIBUTION = 20;

const HOUR_MS = 3_600_000;

export const MILLISECOND = sql`toUnixTimestamp64Milli(time)`;

const BUCKETS = [sql`layout`, sql`bucket_keys`, sql`bucket_counts`];
const QUANTILES = [sql`quantiles.quantile`, sql`quantiles.value`];

export const isNumber = ({ type }: Member): boolean => type === 'gauge' || type === 'sum';

/** A guess at how many numbers one of these series has in so much time. */
export const numbersIn = (members: readonly Member[], ms: number): number =>
  (ms / USUAL_INTERVAL_MS + 1) * (members.every(isNumber) ? 1 : NUMBERS_A_DISTRIBUTION);

/** Points are stored by the hour, so nothing is decompressed twice if a long read is cut between hours. */
function slicesOf(members: readonly Member[], fromMs: number, toMs: number, readMs: number): Window[] {
  const answers = Math.ceil((members.length * numbersIn(members, readMs)) / NUMBERS_AN_ANSWER);
  if (answers <= 1) return [windowOf(fromMs, toMs)];
  const sliceMs = Math.ceil((toMs - fromMs) / answers / HOUR_MS) * HOUR_MS;
  const slices: Window[] = [];
  for (let start = Math.floor(fromMs / HOUR_MS) * HOUR_MS; start <= toMs; start += sliceMs)
    slices.push(windowOf(Math.max(start, fromMs), Math.min(start + sliceMs - 1, toMs)));
  return slices;
}

/** All members are alike. */
function columnsOf(members: readonly Member[]): Columns {
  const shared = { times: MILLISECOND, stale: sql`kind = 'stale'` };
  if (members.every(isNumber)) return { ...shared, values: sql`whole + real` };
  return {
    ...shared,
    values: sql`whole`,
    sums: sql`real`,
    details: needsDetails(members)
      ? [...BUCKETS, ...(members[0]?.type === 'summary' ? QUANTILES : [])]
      : undefined,
  };
}

/** Over a raw row: the first end of a window that is not before it. */
function nextEnd({ firstEndMs, stepMs }: Windows): Sql {
  return sql`(${firstEndMs} + intDiv(greatest(${MILLISECOND} - ${firstEndMs}, 0) + ${stepMs - 1}, ${stepMs}) * ${stepMs})`;
}

/** The points of readings and cumulative series. With `edges`, only those that lie in one. */
export function readRaw(
  reading: Reading,
  members: readonly Member[],
  { fromMs, toMs, windows }: Selection,
  edges?: Window[],
): Promise<Map<string, Points>> {
  const { stepMs, lengthMs } = windows;
  const wanted = and([
    ofMembers(members),
    ...(edges ? [inAny(edges)] : []),
    ...(stepMs > lengthMs ? [sql`${nextEnd(windows)} - ${MILLISECOND} < ${lengthMs}`] : []),
  ]);
  const readMs = edges ? millisecondsIn(edges) : (toMs - fromMs) * Math.min(1, lengthMs / stepMs);
  const sources = slicesOf(members, fromMs, toMs, readMs).map(
    (slice) => sql`metric_points WHERE ${within(sql`time`, slice)} AND ${wanted}`,
  );
  return readPoints(reading, sources, columnsOf(members));
}

/** The points of delta series, each once. */
export function readDeltas(
  reading: Reading,
  members: readonly Member[],
  fromMs: number,
  toMs: number,
): Promise<Map<string, Points>> {
  const sources = slicesOf(members, fromMs, toMs, toMs - fromMs).map(
    (slice) => sql`(
      SELECT * FROM metric_points
      WHERE ${within(sql`time`, slice)} AND ${ofMembers(members)} AND (kind = 'stale' OR (${USABLE}))
      LIMIT 1 BY series, time, start, kind)`,
  );
  return readPoints(reading, sources, { ...columnsOf(members), starts: sql`toUnixTimestamp64Milli(start)` });
}
