import type { Sql } from '../../clickhouse/sql.ts';
import { sumBy } from '../../lists/lists.ts';
import type { Reading } from '../../rollup/reading.ts';
import { fromMillis, toMillis, type Window } from '../../time/time.ts';
import { gather, type Wanted } from './gather.ts';
import type { Member } from './members.ts';

/** The last millisecond that ClickHouse's times in seconds can hold, with room to round up. */
const LAST_MS = 4_200_000_000_000;

/** What a distribution's point has besides its count and sum. See `pointsTable`. */
export type Detail = [
  layout: number[],
  keys: number[],
  counts: number[],
  quantiles?: number[],
  quantileValues?: number[],
];

/** The points of a stored series, by time. Several may have one time. */
export interface Points {
  times: Float64Array;
  /** A number, or a distribution's count. */
  values: Float64Array;
  stale?: Uint8Array;
  sums?: Float64Array;
  details?: Detail[];
  /** Of points that are amounts to add up: when each began. */
  starts?: Float64Array;
}

/** The columns of `Points`, over the rows of a query that also has `series`. */
export type Columns = { times: Sql; values: Sql; stale?: Sql; sums?: Sql; starts?: Sql; details?: Sql[] };

/** The window that holds these two milliseconds, as far as anything can be stored there. */
export function windowOf(fromMs: number, toMs: number): Window {
  const held = (ms: number): number => Math.min(Math.max(ms, 0), LAST_MS);
  return { from: fromMillis(held(fromMs)), to: fromMillis(held(toMs) + 1) };
}

export const millisecondsIn = (windows: Window[]): number =>
  sumBy(windows, ({ from, to }) => toMillis(to) - toMillis(from));

export const needsDetails = (members: readonly Member[]): boolean =>
  members.some(({ views }) => views.some(({ part }) => ['bucket', 'quantile', 'native'].includes(part)));

export function readPoints(
  reading: Reading,
  sources: Sql[],
  { stale, details, ...numbers }: Columns,
): Promise<Map<string, Points>> {
  const given = Object.fromEntries(Object.entries(numbers).filter(([, column]) => column !== undefined));
  const wanted = { numbers: given, stale, details } as Wanted<'values'>;
  return gather(reading, sources, wanted) as Promise<Map<string, Points>>;
}
