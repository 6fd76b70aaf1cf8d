import type { Meta } from '../api/meta.ts';
import type { SignalName } from '../api/signals.ts';
import type { Sql } from '../clickhouse/sql.ts';
import { unmarkedMinutes } from '../cluster/arrivals.ts';
import { byShardOf } from '../schema/by-shard.ts';
import type { Storage } from '../schema/storage.ts';
import type { TimedTable } from '../schema/tables.ts';
import type { Spool } from '../spool/spool.ts';
import { formatInstant } from '../time/text.ts';
import { earliest, fromMillis, type Instant, type Window } from '../time/time.ts';

interface Edition {
  /** Tells apart the stores that one process has open. */
  store: object;
  loads: number;
}

/** What answering one question needs: a fixed present, the tables' coverage then, and queries that end with it. */
export interface Reading {
  readonly now: Instant;
  /** When the oldest request of this signal that is not yet loaded arrived at any process, or `now`. */
  readonly loadedUntil: Instant;
  /** On a cluster: the minutes, in seconds since 1970, with new raw rows that are not yet marked for the worker. */
  unmarkedMinutes?(): Promise<number[]>;
  /** With several shards: see `byShardOf`. */
  readonly byShard?: (select: Sql) => Sql;
  query<Row>(query: Sql): Promise<Row[]>;
  /** The same in the Native format, for long columns of numbers. */
  queryNative(query: Sql): Promise<Buffer>;
  /** While this stays the same, a side table gains no row that a record names. On a cluster there is no telling. */
  editionOf(table: TimedTable): Edition | undefined;
  completeFrom(table: TimedTable): Instant;
  /** The `meta` of an answer, with any warning about records that are still in the spool. */
  meta(window: Window, tables: readonly { name: string }[], more?: Partial<Meta>): Meta;
}

export async function beginReading(
  {
    storage,
    spool,
    signal,
  }: { storage: Storage; spool: Pick<Spool, 'catchUp'> | undefined; signal: SignalName },
  now: Instant,
  abort?: AbortSignal,
): Promise<Reading> {
  const { coverage } = await storage.schema();
  const lag = (await spool?.catchUp()) ?? { warnings: [] };
  return {
    now,
    loadedUntil: lag.oldestMs === undefined ? now : earliest(now, fromMillis(lag.oldestMs)),
    unmarkedMinutes: () => unmarkedMinutes(storage.engine, signal),
    byShard: byShardOf(storage),
    query: (query) => storage.engine.query(query, abort),
    queryNative: (query) => storage.engine.queryNative(query, abort),
    editionOf: ({ name }) =>
      storage.engine.cluster ? undefined : { store: storage, loads: storage.sideLoads.get(name) ?? 0 },
    completeFrom: (table) => coverage.completeFrom(table, now),
    meta: (window, tables, more) => ({
      pipeline: signal === 'traces' ? 'spans' : signal,
      tables: [...new Set(tables.map(({ name }) => name))],
      from: formatInstant(window.from),
      to: formatInstant(window.to),
      ...more,
      warnings: [...(more?.warnings ?? []), ...lag.warnings],
    }),
  };
}
