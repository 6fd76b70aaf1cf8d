import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { connectToServer, databaseOf } from '../clickhouse/server.ts';
import { sql } from '../clickhouse/sql.ts';

const PREFIX = 'truespan-owner-';

/** Each sign lasts until well after the next has begun. That of a process that was killed is gone after this time. */
const SIGN_MS = 8000;
const RENEW_MS = 3000;
const STEP_MS = 50;

/**
 * A server that one process has to itself. Without Keeper, two would not see each other's leases and marks.
 *
 * The owner's sign is an idle query that it always has running: that takes no table, and ends by itself. A process
 * shows its sign and then looks for another's, so of two that start at once, at least one sees the other.
 */
export function connectAsSoleOwner(url: string, processId: string): Engine {
  const server = connectToServer(url);
  const signs = connectToServer(url, { max_block_size: 1, log_queries: 0 });
  const [all, own] = [`${databaseOf(url)}:${PREFIX}`, `${PREFIX}${processId}`];
  let ownedUntil = 0;
  let claiming: Promise<void> | undefined;
  let refusal: EngineError | undefined;

  async function running(): Promise<string[]> {
    const rows = await signs.query<{ id: string }>(sql`
      SELECT substring(query_id, position(query_id, ${PREFIX})) AS id FROM system.processes
      WHERE startsWith(query_id, ${all})`);
    return rows.map(({ id }) => id);
  }

  /** Returns every sign that is up once this one is. */
  async function showSign(): Promise<string[]> {
    const id = `${own}-${randomUUID()}`;
    let failure: unknown;
    const idle = sql`SELECT sleep(${STEP_MS / 1000}) FROM numbers(${SIGN_MS / STEP_MS}) FORMAT Null`;
    void signs.execute(idle, id).then(
      () => {
        failure = new EngineError('ClickHouse is too slow to answer.', undefined);
      },
      (error) => {
        failure = error;
        ownedUntil = 0;
      },
    );
    for (; failure === undefined; await sleep(10)) {
      const ids = await running();
      if (ids.includes(id)) return ids;
    }
    throw failure;
  }

  async function claim(): Promise<void> {
    const hasRival = (ids: string[]): boolean => ids.some((id) => !id.startsWith(own));
    const deadline = performance.now() + SIGN_MS * 1.5;
    let ids = await running();
    for (; hasRival(ids) && performance.now() < deadline; ids = await running()) await sleep(250);
    const began = performance.now();
    if (hasRival(ids) || hasRival(await showSign())) {
      refusal = new EngineError(
        'Another Truespan is using this database. Stop it, or run both with --cluster, which needs Keeper.',
        'ACCESS_DENIED',
      );
    }
    ownedUntil = began + SIGN_MS;
  }

  function renew(): Promise<void> {
    claiming ??= claim().finally(() => {
      claiming = undefined;
    });
    return claiming;
  }

  async function asOwner<T>(work: () => Promise<T>): Promise<T> {
    if (!refusal && performance.now() > ownedUntil) await renew();
    if (refusal) throw refusal;
    return work();
  }

  // A failure shows in the next statement.
  const timer = setInterval(() => refusal || renew().catch(() => {}), RENEW_MS).unref();
  return {
    kind: 'server',
    query: (query, signal) => asOwner(() => server.query(query, signal)),
    queryNative: (query, signal) => asOwner(() => server.queryNative(query, signal)),
    execute: (statement, id) => asOwner(() => server.execute(statement, id)),
    load: (load) => asOwner(() => server.load(load)),
    settle: (id) => asOwner(() => server.settle(id)),
    async close() {
      clearInterval(timer);
      await claiming?.catch(() => {});
      await signs.settle(own).catch(() => {});
      await Promise.all([server.close(), signs.close()]);
    },
  };
}
