import type { Sql } from './sql.ts';

/** Rows in ClickHouse's Native format, and the statement that stores them. */
interface Load {
  /** Names this load. Two loads of one name never run at the same time. */
  id: string;
  /** The columns of the blocks, as in `CREATE TABLE`. */
  structure: string;
  blocks: readonly Buffer[];
  /** Given a table expression for the blocks, returns an `INSERT ... SELECT`. Its rows are written as one block. */
  statement(source: Sql): Sql;
}

/** One server, as a store of its own: there a table's name means its local table. */
export interface Node {
  /** `host:port`, or '' for a store that is no cluster. */
  readonly name: string;
  /** Both count from 0. */
  readonly shard: number;
  readonly replica: number;
  readonly engine: Engine;
}

export interface Cluster {
  /** As in the servers' `remote_servers`. */
  readonly name: string;
  readonly replication: 'keeper' | 'fanout';
  readonly shards: number;
  /** Where the wrappers lie. */
  readonly database: string;
  /** Where the local tables lie, under the same names. */
  readonly localDatabase: string;
  /** Shard by shard. `front` is the same server in the database of the wrappers. */
  readonly nodes: readonly (Node & { readonly front: Engine })[];
  /** Any node that answers, for quick statements that may be sent twice. They never wait for other work. */
  readonly anyNode: Pick<Engine, 'query' | 'execute'>;
  /** The nodes that answer now. */
  reachable(): Promise<Cluster['nodes']>;
}

/** ClickHouse: embedded, a server, or a cluster. Every method rejects with an `EngineError`. */
export interface Engine {
  readonly kind: 'embedded' | 'server';
  /** If there is one, a table's name means its wrapper, which reads all shards. */
  readonly cluster?: Cluster;
  /** Runs a SELECT under the read limits. Integers of 64 bits or more arrive as strings, and NaN as null. */
  query<Row>(query: Sql, signal?: AbortSignal): Promise<Row[]>;
  /** The same, answered in the Native format that `load` takes. */
  queryNative(query: Sql, signal?: AbortSignal): Promise<Buffer>;
  /** Runs DDL or an INSERT. With an `id`, it can be settled as a load can. */
  execute(statement: Sql, id?: string): Promise<void>;
  load(load: Load): Promise<void>;
  /** Returns once no statement whose name begins so is running, even one whose caller has crashed or lost its connection. */
  settle(id: string): Promise<void>;
  close(): Promise<void>;
}
