import type { Cluster, Engine, Node } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { type Sql, sql, trusted } from '../clickhouse/sql.ts';

/** Each node, for DDL and for `system` tables. A store that is no cluster is its own only node. */
export function nodesOf(engine: Engine): readonly Node[] {
  return engine.cluster?.nodes ?? [{ name: '', shard: 0, replica: 0, engine }];
}

/** The nodes that answer now. It throws if none does. */
export async function reachableNodesOf(engine: Engine): Promise<readonly Node[]> {
  if (!engine.cluster) return nodesOf(engine);
  const nodes = await engine.cluster.reachable();
  if (nodes.length === 0) throw missing(engine.cluster, nodes);
  return nodes;
}

/**
 * The nodes to which rows are written: every node under fanout, else one replica of each shard. It throws if one of
 * them is away, so that a write is not begun where it cannot be finished.
 */
export async function writersOf(engine: Engine): Promise<readonly Node[]> {
  const { cluster } = engine;
  if (!cluster) return nodesOf(engine);
  const up = await cluster.reachable();
  const fanout = cluster.replication === 'fanout';
  const writers = fanout ? up : up.filter((node, index) => node.shard !== up[index - 1]?.shard);
  if (writers.length < (fanout ? cluster.nodes.length : cluster.shards)) throw missing(cluster, up);
  return writers;
}

/**
 * The same, for work that writes according to what it finds in these tables. Each has then caught up with the other
 * replicas of its shard. The caller holds the lease.
 */
export async function syncedWritersOf(
  engine: Engine,
  tables: readonly { name: string }[],
): Promise<readonly Node[]> {
  const { cluster } = engine;
  if (cluster?.replication !== 'keeper') return writersOf(engine);
  // A replica that is away may be the only one to hold a part, or may still be writing one.
  const up = await cluster.reachable();
  if (up.length < cluster.nodes.length) throw missing(cluster, up);
  const writers = up.filter(({ replica }) => replica === 0);
  await onEach(writers, async (node) => {
    for (const { name } of tables)
      await node.engine.execute(sql`SYSTEM SYNC REPLICA ${trusted(name)} LIGHTWEIGHT`);
  });
  return writers;
}

/** Works on the nodes side by side. Unlike `Promise.all`, it leaves nothing running when one of them fails. */
export async function onEach<N, T>(nodes: readonly N[], work: (node: N) => Promise<T>): Promise<T[]> {
  return (await Promise.allSettled(nodes.map(work))).map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}

/**
 * Writes to the shards side by side, and to the replicas of each in the order in which reads try them. So when a write
 * is cut off, the replica that is read has all that the others have, even if it is the one that was away.
 */
export async function inReadOrder(
  nodes: readonly Node[],
  write: (node: Node) => Promise<void>,
): Promise<void> {
  await onEach([...new Set(nodes.map(({ shard }) => shard))], async (shard) => {
    for (const node of nodes) if (node.shard === shard) await write(node);
  });
}

/** A table of `system`, such as `parts`, with the rows of this store's local tables on every node. */
export function systemRows(
  engine: Engine,
  table: 'parts' | 'merges' | 'mutations' | 'columns' | 'tables',
): Sql {
  const { cluster } = engine;
  if (!cluster) return sql`(SELECT * FROM system.${trusted(table)} WHERE database = currentDatabase())`;
  return sql`(
    SELECT * FROM clusterAllReplicas(${cluster.name}, system.${trusted(table)})
    WHERE database = ${cluster.localDatabase})`;
}

function missing(cluster: Cluster, up: readonly Node[]): EngineError {
  const names = cluster.nodes.filter((node) => !up.includes(node)).map(({ name }) => name);
  return new EngineError(`ClickHouse at ${names.join(' and ')} does not answer.`, undefined);
}
