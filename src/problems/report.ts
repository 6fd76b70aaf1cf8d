import { createHash } from 'node:crypto';
import { join, sql } from '../clickhouse/sql.ts';
import { replaceRow } from '../schema/ledger.ts';
import type { Storage } from '../schema/storage.ts';
import { Records } from '../state/records.ts';
import {
  add,
  type Duration,
  EPOCH,
  earliest,
  fromNanos,
  type Instant,
  latest,
  seconds,
} from '../time/time.ts';
import type { Description, Severity } from './answers.ts';
import { PROBLEM_LIFETIME } from './lifetime.ts';
import { findActions, isOngoing, type ProblemRow } from './problems.ts';
import { problemsTable } from './tables.ts';

/** Something that is amiss now. */
export interface Finding extends Description {
  /** The same for as long as it is the same trouble, and unique within its detector. */
  key: string;
  /** When the trouble began. Only the first report of it counts. */
  since: Instant;
}

export interface Report {
  detector: string;
  now: Instant;
  /** All that the detector sees. Its other problems end. */
  findings: Finding[];
  /** Keys that it could not judge this time, as when a query failed. Their problems stay as they are. */
  undecided?: (key: string) => boolean;
  /** A problem ends only once it has not been seen for this long. */
  clearAfter?: Duration;
}

/** What a detector has reported and not yet ceased to, by key. A user may have resolved some of it. */
export async function findOngoing(
  storage: Storage,
  detector: string,
): Promise<Map<string, Description & { id: string; since: Instant }>> {
  const rows = await ongoingRows(storage, detector);
  return new Map(
    rows.map((row) => [row.subject, { ...JSON.parse(row.description), id: row.id, since: row.started_at }]),
  );
}

/**
 * Opens, updates and ends a detector's problems, in one insert. Nothing is kept in memory, so whichever process
 * reports next carries on with the same problems.
 */
export function report(storage: Storage, given: Report): Promise<void> {
  const { detector, now, undecided, clearAfter = seconds(0) } = given;
  return storage.lock(problemsTable.name, async () => {
    const findings = new Map(given.findings.map((finding) => [finding.key, finding]));
    const ongoing = await ongoingRows(storage, detector);
    const dismissed = await resolvedByUsers(
      storage,
      ongoing.filter((row) => {
        const finding = findings.get(row.subject);
        return finding ? worsens(row, finding) : undecided?.(row.subject);
      }),
    );
    const changed: ProblemRow[] = [];
    for (const row of ongoing) {
      const finding = dismissed.has(row.id) ? undefined : findings.get(row.subject);
      // A leader that has been replaced may still report what it saw earlier.
      const isStale = row.seen_at > now;
      if (finding || isStale) findings.delete(row.subject);
      if (isStale) continue;
      const gone = !undecided?.(row.subject) && add(row.seen_at, clearAfter) <= now;
      if (finding) changed.push(updated(row, finding, now));
      else if (gone || dismissed.has(row.id)) changed.push({ ...row, ended_at: now });
    }
    changed.push(...(await opened(storage, given, [...findings.values()], changed)));
    if (changed.length > 0) await write(storage, changed);
  });
}

function ongoingRows(storage: Storage, detector: string): Promise<ProblemRow[]> {
  return new Records(storage, problemsTable).list({ where: [sql`detector = ${detector}`, isOngoing] });
}

const severityOf = (row: ProblemRow): Severity => JSON.parse(row.description).severity;

function worsens(row: ProblemRow, finding: Finding): boolean {
  return finding.severity === 'critical' && severityOf(row) === 'warning';
}

/** What a user has resolved must not hide later trouble, so it ends once it worsens or can no longer be judged. */
async function resolvedByUsers(storage: Storage, rows: ProblemRow[]): Promise<Set<string>> {
  const ids = rows.map(({ id }) => id);
  const actions = await findActions(storage, ids);
  return new Set(ids.filter((id) => actions.get(id)?.resolved));
}

function describe({ key: _key, since: _since, ...description }: Finding): string {
  return JSON.stringify(description);
}

/** Severity only rises, so that whoever was paged also hears of the end. */
function updated(row: ProblemRow, finding: Finding, now: Instant): ProblemRow {
  const worse = worsens(row, finding);
  return {
    ...row,
    description: describe({ ...finding, severity: worse ? 'critical' : severityOf(row) }),
    seen_at: now,
    escalated_at: worse ? now : row.escalated_at,
  };
}

/**
 * An id follows from that of its key's last problem, so an insert that lands after all doubles nothing. Where there is
 * none it follows from the date, coarsely, so that the id of a pruned problem does not come back.
 */
async function opened(
  storage: Storage,
  { detector, now }: Report,
  fresh: Finding[],
  changed: ProblemRow[],
): Promise<ProblemRow[]> {
  if (fresh.length === 0) return [];
  const rows = await storage.engine.query<{ subject: string; last_id: string; last_end: string }>(sql`
    SELECT subject, argMax(id, (ended_at, version)) AS last_id, toUnixTimestamp64Nano(max(ended_at)) AS last_end
    FROM problems FINAL WHERE detector = ${detector} AND subject IN ${fresh.map(({ key }) => key)} AND NOT ${isOngoing}
    GROUP BY subject`);
  const histories = new Map(rows.map((row) => [row.subject, row]));
  const replaced = new Map(changed.map(({ subject, id }) => [subject, id]));
  return fresh.flatMap((finding) => {
    const history = histories.get(finding.key);
    const lastEnd = fromNanos(history?.last_end ?? '0');
    if (lastEnd > now) return [];
    const previous = replaced.get(finding.key) ?? history?.last_id ?? `${now / PROBLEM_LIFETIME}`;
    const identity = JSON.stringify([detector, finding.key, previous]);
    return {
      id: createHash('sha256').update(identity).digest('hex').slice(0, 16),
      detector,
      subject: finding.key,
      description: describe(finding),
      started_at: latest(earliest(finding.since, now), lastEnd),
      opened_at: now,
      seen_at: now,
      escalated_at: EPOCH,
      ended_at: EPOCH,
    };
  });
}

function write(storage: Storage, rows: ProblemRow[]): Promise<void> {
  const columns = Object.entries({ ...problemsTable.identity, ...problemsTable.fields });
  const texts = rows.map((row) =>
    JSON.stringify(columns.map(([name]) => `${row[name as keyof ProblemRow]}`)),
  );
  const values = columns.map(([, { kind }], index) => {
    const text = sql`JSONExtractString(${index === 0 ? sql`arrayJoin(${texts}) AS json` : sql`json`}, ${index + 1})`;
    return kind === 'time' ? sql`fromUnixTimestamp64Nano(toInt64(${text}), 'UTC')` : text;
  });
  return replaceRow(storage.engine, problemsTable, sql`${join(values)}, 0`);
}
