import type { Cluster, Engine } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { connectToServer, databaseOf } from '../clickhouse/server.ts';
import type { Settings } from '../clickhouse/settings.ts';
import { Health, isUnreachable } from './health.ts';
import { assertLocksHeld } from './locks.ts';
import { writersOf } from './nodes.ts';

/** These make SQL that is right on one server right on the wrappers too. */
export const WRAPPER_SETTINGS: Settings = {
  // A subquery of a wrapper reads all shards once, as if it were written with GLOBAL.
  distributed_product_mode: 'global',
  skip_unavailable_shards: 0,
  fallback_to_stale_replicas_for_distributed_queries: 0,
  max_replica_delay_for_distributed_queries: 5,
  // Reads go to the replica that writes go to, whichever node is asked, so they see what was just written.
  load_balancing: 'in_order',
  prefer_localhost_replica: 0,
  // An insert in the background can answer OK and stay queued.
  distributed_foreground_insert: 1,
  // Else each shard would run an INSERT ... SELECT by itself, and pay no heed to the shard key.
  parallel_distributed_insert_select: 0,
};

/** A change to a Replicated table returns once every replica has it. */
const NODE_SETTINGS: Settings = { alter_sync: 2, parallel_distributed_insert_select: 0 };

/** A host that is gone sends no refusal. A lock is renewed on another node well before it expires. */
const QUICK_SECONDS = 8;

interface ClusterAddress {
  /** Gives the scheme, credentials and database for every node. */
  url: string;
  name: string;
  /** `host:port` of the replicas of each shard. With none, the cluster is the one server of `url`. */
  shards: string[][];
  replication: Cluster['replication'];
}

/** Begins no write for work that has lost a lock. One that has begun read its tables while the lock was held. */
function fenced(engine: Engine): Engine {
  return {
    ...engine,
    async execute(statement, id) {
      assertLocksHeld();
      await engine.execute(statement, id);
    },
    async load(load) {
      assertLocksHeld();
      await engine.load(load);
    },
  };
}

/** Nothing is sent before the first statement, so a process can start while the cluster is away. */
export function connectToCluster({ url, name, shards, replication }: ClusterAddress): Engine {
  const database = databaseOf(url);
  // It becomes part of paths in Keeper and of the wrappers' definitions.
  if (!/^[a-z_]\w*$/i.test(database))
    throw new Error(
      `On a cluster, a database's name has only letters, digits and _, and begins with no digit: "${database}" cannot be used.`,
    );
  const localDatabase = `${database}_local`;
  const address = (host: string, path: string): string =>
    Object.assign(new URL(url), { host, pathname: path }).href;
  const layout = shards.length > 0 ? shards : [[new URL(url).host]];
  const nodes = layout.flatMap((replicas, shard) =>
    replicas.map((host, replica) => ({
      name: host,
      shard,
      replica,
      engine: fenced(connectToServer(address(host, localDatabase), NODE_SETTINGS)),
      front: fenced(connectToServer(address(host, database), WRAPPER_SETTINGS)),
      quick: connectToServer(address(host, database), {}, QUICK_SECONDS),
    })),
  );
  const health = new Health(nodes);
  const anyNode: Cluster['anyNode'] = {
    query: (query) => health.onFirst(({ quick }) => quick.query(query)),
    execute: (statement) => health.onFirst(({ quick }) => quick.execute(statement)),
  };
  const reachable = (): Promise<Cluster['nodes']> => health.reachable();

  /** An insert is not sent a second time, nor begun if it could reach only some replicas. */
  async function writer(): Promise<Engine> {
    const [first] = await writersOf(engine);
    const front = nodes.find((node) => node === first)?.front;
    if (front === undefined) throw new EngineError('The cluster has no node.', undefined);
    return front;
  }

  const engine: Engine = {
    kind: 'server',
    cluster: { name, replication, shards: layout.length, database, localDatabase, nodes, anyNode, reachable },
    query: (query, signal) => health.onFirst(({ front }) => front.query(query, signal)),
    queryNative: (query, signal) => health.onFirst(({ front }) => front.queryNative(query, signal)),
    execute: async (statement, id) => (await writer()).execute(statement, id),
    load: async (load) => (await writer()).load(load),
    async settle(id) {
      const settle = ({ front, engine }: (typeof nodes)[number]): Promise<unknown> =>
        Promise.all([front.settle(id), engine.settle(id)]).catch((error) => {
          if (!isUnreachable(error)) throw error;
        });
      await Promise.all(nodes.map(settle));
    },
    async close() {
      await Promise.all(
        nodes.flatMap(({ front, engine, quick }) => [front.close(), engine.close(), quick.close()]),
      );
    },
  };
  return engine;
}
