import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Engine } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { Board, type Entry } from './board.ts';

/** A holder gives up well before the others take it for dead. */
const RENEW_MS = 2000;
const GIVE_UP_MS = 20_000;
const EXPIRY_MS = 30_000;

const FIRST_POLL_MS = 20;
const LAST_POLL_MS = 1000;

interface LockOptions {
  /** Shared holders in different processes do not wait for one another. */
  shared?: boolean;
  /** Ends the wait for another process. */
  abort?: AbortSignal;
}

/**
 * Runs work while no other holder of this name does, in any process. It cannot be taken again from inside.
 * If a cluster can no longer be told that the lock is held, `lost` aborts, each further write of the work fails, and
 * so does the call.
 */
export type Lock = <T>(
  name: string,
  work: (lost: AbortSignal) => Promise<T>,
  options?: LockOptions,
) => Promise<T>;

const queues = new WeakMap<Engine, Map<string, LimitFunction>>();
const NEVER = new AbortController().signal;

/** For each lock that the running work is under, a check that throws once it is lost. */
const holds = new AsyncLocalStorage<(() => void)[]>();

/** Comes before each write to a cluster: another process may hold a lost lock by now. */
export function assertLocksHeld(): void {
  for (const assertHeld of holds.getStore() ?? []) assertHeld();
}

/** A `Lock` on the store of this engine. Without a cluster, one process has the store, and a queue is enough. */
export function lock<T>(
  engine: Engine,
  name: string,
  work: (lost: AbortSignal) => Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const named = queues.get(engine) ?? new Map<string, LimitFunction>();
  const inTurn = named.get(name) ?? pLimit(1);
  queues.set(engine, named.set(name, inTurn));
  const { cluster } = engine;
  return inTurn(() => (cluster ? holdOnBoard(Board.of(cluster), name, work, options) : work(NEVER)));
}

/**
 * A contender puts up its entry and then looks for rivals, so of two at least one sees the other. It enters when it
 * sees none. So that they do not wait for each other, it stands back for rivals that came earlier.
 */
async function holdOnBoard<T>(
  board: Board,
  name: string,
  work: (lost: AbortSignal) => Promise<T>,
  { shared = false, abort }: LockOptions,
): Promise<T> {
  const prefix = `lock/${encodeURIComponent(name)}/`;
  // A wrong clock costs only a place in the line.
  const key = `${prefix}${Date.now()}-${randomUUID()}`;
  const announce = (): Promise<void> => board.put([key], shared ? 'shared' : 'exclusive');

  async function rivals(): Promise<Entry[]> {
    const others = (await board.list(prefix)).filter((entry) => entry.key !== key);
    const dead = others.filter(({ ageMs }) => ageMs > EXPIRY_MS);
    if (dead.length > 0) await board.remove(dead.map((entry) => entry.key));
    return others.filter((entry) => !dead.includes(entry) && !(shared && entry.value === 'shared'));
  }

  try {
    let standing = true;
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 1.5, LAST_POLL_MS)) {
      const announcedAt = performance.now();
      if (standing) await announce();
      const found = await rivals();
      if (standing && found.length === 0) return await whileRenewing(name, announce, announcedAt, work);
      const first = found.every((rival) => rival.key > key);
      if (standing && !first) await board.remove([key]);
      standing = first;
      if (found.length > 0) await sleep(pauseMs, undefined, { signal: abort });
    }
  } finally {
    // An entry that stays behind expires.
    await board.remove([key]).catch(() => {});
  }
}

async function whileRenewing<T>(
  name: string,
  announce: () => Promise<void>,
  announcedAt: number,
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  const lost = new AbortController();
  let heldUntil = announcedAt + GIVE_UP_MS;
  let renewing: Promise<void> | undefined;
  function check(): void {
    if (performance.now() > heldUntil)
      lost.abort(new EngineError(`The lock "${name}" could not be renewed in time.`, 'ABORTED'));
  }
  let released = false;
  function assertHeld(): void {
    // A timer that the work has set may outlive it.
    if (released) return;
    check();
    lost.signal.throwIfAborted();
  }
  async function renew(): Promise<void> {
    const began = performance.now();
    await announce();
    check();
    heldUntil = began + GIVE_UP_MS;
  }
  const timer = setInterval(() => {
    check();
    // A failed renewal counts only by the time that passes.
    renewing ??= renew()
      .catch(() => {})
      .finally(() => {
        renewing = undefined;
      });
  }, RENEW_MS);
  try {
    assertHeld();
    const result = await holds.run([...(holds.getStore() ?? []), assertHeld], work, lost.signal);
    assertHeld();
    return result;
  } finally {
    released = true;
    clearInterval(timer);
    await renewing;
  }
}
