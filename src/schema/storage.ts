import type { Engine } from '../clickhouse/engine.ts';
import { type Lock, lock } from '../cluster/locks.ts';
import type { Retention } from './retention.ts';
import { prepareSchema, type Schema } from './start-up.ts';
import type { Table } from './tables.ts';

/** How the name of each statement that loads a batch begins. */
export const LOAD_PREFIX = 'truespan-load-';

/** An engine whose schema is prepared on first use, so that a process can start while ClickHouse is away. */
export interface Storage {
  readonly engine: Engine;
  /** Each source before the aggregates that it feeds. */
  readonly tables: readonly Table[];
  schema(): Promise<Schema>;
  /** The schema, once `schema` has succeeded. */
  readonly prepared: Schema | undefined;
  /**
   * Runs work that must not overlap an insert of telemetry by any process. First come, first served. Inserts take
   * it as `shared`, which lets those of other processes run beside them.
   */
  lease<T>(work: () => Promise<T>, options?: { shared: boolean }): Promise<T>;
  lock: Lock;
  /** How many batches this process has loaded into each side table, by its name. */
  readonly sideLoads: Map<string, number>;
}

export function createStorage(engine: Engine, tables: Table[], retention?: Retention): Storage {
  let preparing: Promise<Schema> | undefined;
  let prepared: Schema | undefined;
  return {
    engine,
    tables,
    sideLoads: new Map(),
    lock: (name, work, options) => lock(engine, name, work, options),
    lease(work, { shared } = { shared: false }) {
      const settleFirst = async () => {
        // A loader that has died, or lost its connection, may have left its insert running.
        if (engine.cluster && !shared) await engine.settle(LOAD_PREFIX);
        return work();
      };
      return lock(engine, 'load', settleFirst, { shared });
    },
    get prepared() {
      return prepared;
    },
    async schema() {
      try {
        preparing ??= prepareSchema(engine, tables, retention);
        prepared = await preparing;
        await prepared.refresh();
        return prepared;
      } catch (error) {
        preparing = undefined;
        throw error;
      }
    },
  };
}

/**
 * Returns when nothing counts any more on the rows that coverage has just given up. A reconcile that still did would
 * compare a rollup with dropped rows, and erase it.
 */
export async function untilUnused(storage: Storage): Promise<void> {
  await (await storage.schema()).othersHaveSeen();
  await storage.lease(async () => {});
}
