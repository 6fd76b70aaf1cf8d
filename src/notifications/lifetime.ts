import { at, sql } from '../clickhouse/sql.ts';
import { findTransitions } from '../problems/transitions.ts';
import type { Storage } from '../schema/storage.ts';
import { purge } from '../state/purge.ts';
import { days, type Instant, subtract } from '../time/time.ts';
import { GIVE_UP_AFTER } from './outbox.ts';
import { deliveriesTable } from './tables.ts';

const DELIVERY_LIFETIME = days(30);
const PROBLEMS_A_RUN = 10_000;

/**
 * Forgets the deliveries of problems that were last announced long ago. Those of a problem that the outbox still
 * looks at are kept, or it would be announced again.
 */
export async function pruneDeliveries(storage: Storage, now: Instant): Promise<void> {
  const current = await findTransitions(storage, now, subtract(now, GIVE_UP_AFTER));
  const old = await storage.engine.query<{ problem: string }>(sql`
    SELECT problem FROM deliveries WHERE problem NOT IN ${current.map(({ problem }) => problem.id)}
    GROUP BY problem HAVING max(created_at) < ${at(subtract(now, DELIVERY_LIFETIME))} LIMIT ${PROBLEMS_A_RUN}`);
  if (old.length > 0) await purge(storage, deliveriesTable, sql`problem IN ${old.map((row) => row.problem)}`);
}
