import { at, sql } from '../clickhouse/sql.ts';
import type { Storage } from '../schema/storage.ts';
import { purge } from '../state/purge.ts';
import { Records } from '../state/records.ts';
import { days, type Instant, subtract } from '../time/time.ts';
import { isOngoing } from './problems.ts';
import { actionsTable, problemsTable } from './tables.ts';

/** From a problem's end. One that a user has resolved ends only when its detector no longer sees it. */
export const PROBLEM_LIFETIME = days(90);

const BATCH = 2000;

/**
 * Removes the problems that have outlived their time. `forget` removes what other folders keep about some of them. A
 * problem goes last, so that a crash orphans nothing.
 */
export async function pruneProblems(
  storage: Storage,
  now: Instant,
  forget: (storage: Storage, ids: string[]) => Promise<void>,
  abort?: AbortSignal,
): Promise<void> {
  const where = [sql`NOT ${isOngoing}`, sql`ended_at < ${at(subtract(now, PROBLEM_LIFETIME))}`];
  while (!abort?.aborted) {
    const rows = await new Records(storage, problemsTable).list({
      where,
      orderBy: sql`ended_at`,
      limit: BATCH,
    });
    if (rows.length === 0) return;
    const ids = rows.map(({ id }) => id);
    await forget(storage, ids);
    await purge(storage, actionsTable, sql`problem_id IN ${ids}`);
    await purge(storage, problemsTable, sql`id IN ${ids}`);
    if (ids.length < BATCH) return;
  }
}
