import type { Meta } from '../api/meta.ts';
import { join, type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { plan, type Resolution } from '../rollup/planner.ts';
import type { Reading } from '../rollup/reading.ts';
import { formatDuration, formatInstant } from '../time/text.ts';
import { type Duration, fromSeconds, inSeconds, minutes, subtract, type Window } from '../time/time.ts';
import { bucketOf, common, cutAt, rowsByMinute, secondOf, unite, windowsOf, without } from './buckets.ts';
import { columnList, currentRows, type Derivation, type DerivedTier, type Store } from './derivation.ts';
import { ARRIVED, foreseeMarks, lostMinutes, minutesOf, readMarks, type StoredMark } from './marks.ts';

/** The most that a reader computes for itself while the worker is behind. */
const MAX_RAW_ROWS = 2_000_000;
const MAX_STALE_WINDOWS = 200;

/** Rows that arrive for a minute older than this are late. */
const LATE = minutes(3);

const CATCHING_UP = 'The derived tables are catching up';

/** The warning of an answer that is too low for now, and will be right later. */
export const lagWarningOf = ({ warnings }: Meta): string | undefined =>
  warnings.find((warning) => warning.startsWith(CATCHING_UP));

export interface DerivedQuestion {
  window: Window;
  resolution?: Resolution;
  /** Finest first. By default, all of the derivation's. */
  tiers?: readonly DerivedTier[];
  /** Those that are wanted besides `time`. By default, all. */
  columns?: string[];
  where: Sql;
  /** It may leave out rows that `where` would drop. None of its rows may span two points that are `step` apart. */
  compute(store: Store, windows: Window[], step?: Duration): Promise<Sql>;
  /** The raw rows that `compute` reads. */
  rawWhere?: Sql;
  /** With this, the minutes that late rows affect are computed as well. Without it, the lag is declared. */
  affected?: Derivation['affected'];
}

export interface DerivedRows {
  /** A subquery with the derivation's columns, for an outer query to sum. */
  rows: Sql;
  /** What the rows cover. */
  window: Window;
  step?: Duration;
  meta(more: Partial<Meta>): Meta;
}

/**
 * Covers a window as the planner would. A bucket that is not up to date is read from the next finer tier, and at last
 * computed from raw rows, like the ragged edges.
 */
export async function readDerived(
  reading: Reading,
  source: Derivation,
  question: DerivedQuestion,
): Promise<DerivedRows> {
  const { raw } = source;
  const { window, resolution, tiers = source.tiers, columns, where, compute, affected } = question;
  const planned = plan({ raw, tiers, completeFrom: reading.completeFrom }, window, resolution);
  const plannedFor = (wanted?: DerivedTier): Window[] =>
    planned.pieces.find(({ tier }) => tier === wanted)?.windows ?? [];
  const marks = await (affected
    ? foreseeMarks(reading, source, planned.window.to, affected)
    : readMarks(reading, source));

  const pieces: { tier: DerivedTier; windows: Window[] }[] = [];
  let stale: Window[] = [];
  let skipped: Window[] = [];
  for (const tier of tiers.toReversed()) {
    const { before: expired, after: windows } = cutAt(
      unite([...plannedFor(tier), ...stale]),
      reading.completeFrom(tier),
    );
    const behind = minutesOf(marks.filter(({ stage }) => stage <= source.tiers.indexOf(tier)));
    const dirty = windowsOf(new Set(behind.map((minute) => bucketOf(minute, tier.step))), tier.step);
    stale = unite([...expired, ...common(windows, dirty)]);
    if (
      stale.length > MAX_STALE_WINDOWS ||
      (tier === tiers[0] && (await isTooMuch(reading, source, stale, question)))
    ) {
      [skipped, stale] = [unite([...skipped, ...stale]), []];
    }
    pieces.push({ tier, windows: without(windows, stale) });
  }
  const fromRaw = unite([...plannedFor(undefined), ...stale]);

  const stored = pieces.filter(({ windows }) => windows.length > 0);
  // With nothing to read, there must still be a query of the right columns.
  const read = stored.length + fromRaw.length > 0 ? stored : [{ tier: source.tiers[0], windows: [] }];
  const list = columns ? trusted([...columns, 'time'].join(', ')) : columnList(source);
  const selects = [
    ...read.map(({ tier, windows }) => sql`${currentRows(tier, windows)} AND ${where}`),
    ...(fromRaw.length > 0 ? [sql`(${await compute(reading, fromRaw, planned.step)}) WHERE ${where}`] : []),
  ].map((from) => sql`SELECT ${list} FROM ${from}`);
  const lost = await lostMinutes(reading, source, planned.window);
  const warnings = [
    ...planned.warnings,
    ...describeLag(reading, marks, skipped, affected !== undefined),
    ...(lost.length > 0 ? [describeLoss(lost)] : []),
  ];
  return {
    rows: sql`(${join(selects, '\nUNION ALL\n')})`,
    window: planned.window,
    step: planned.step,
    meta: (more) =>
      reading.meta(
        planned.window,
        [...stored.map(({ tier }) => tier), ...(fromRaw.length > 0 ? [raw] : [])],
        {
          tier: stored[0] ? formatDuration(stored[0].tier.step) : 'raw',
          step: planned.step === undefined ? undefined : inSeconds(planned.step),
          ...more,
          partial: planned.partial || skipped.length + lost.length > 0 || more.partial === true,
          warnings: [...warnings, ...(more.warnings ?? [])],
        },
      ),
  };
}

async function isTooMuch(
  reading: Reading,
  { raw }: Derivation,
  stale: Window[],
  { rawWhere }: DerivedQuestion,
): Promise<boolean> {
  if (stale.length === 0) return false;
  const sizes = await rowsByMinute(reading, raw, stale, rawWhere);
  return [...sizes.values()].reduce((sum, rows) => sum + rows, 0) > MAX_RAW_ROWS;
}

function describeLoss(lost: number[]): string {
  const [from, to] = [lost[0] as number, (lost.at(-1) as number) + 60].map(fromSeconds).map(formatInstant);
  return `Some records between ${from} and ${to} were dropped before they had been counted, and may be missing.`;
}

function describeLag(
  reading: Reading,
  marks: StoredMark[],
  [skipped]: Window[],
  foreseen: boolean,
): string[] {
  const failed = marks.find(({ reason }) => reason !== '');
  const lateBefore = secondOf(subtract(reading.now, LATE));
  const late = marks.find(({ stage, minute }) => stage === ARRIVED && minute < lateBefore);
  return [
    failed && `The derived tables could not be brought up to date: ${failed.reason}`,
    skipped && `${CATCHING_UP}, so some records from ${formatInstant(skipped.from)} on are not counted yet.`,
    !(failed || skipped || foreseen) &&
      late &&
      `Records for ${formatInstant(fromSeconds(late.minute))} came late, and are not yet joined to those of other minutes.`,
  ].filter((warning) => typeof warning === 'string');
}
