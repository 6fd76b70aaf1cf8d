import { sql, trusted, within } from '../clickhouse/sql.ts';
import { nodesOf, onEach } from '../cluster/nodes.ts';
import type { Storage } from '../schema/storage.ts';
import type { TimedTable } from '../schema/tables.ts';
import { now, type Window } from '../time/time.ts';

interface Shortfall {
  table: string;
  source: string;
  node: string;
  rows: number;
}

/** Under fanout, ClickHouse does not compare replicas. This finds those that lack rows, as after a lost disk. */
export async function shortReplicas(storage: Storage, raw: TimedTable, hour: Window): Promise<Shortfall[]> {
  const { engine, lease } = storage;
  const { coverage } = await storage.schema();
  if (engine.cluster?.replication !== 'fanout' || coverage.completeFrom(raw, now()) > hour.from) return [];
  const query = sql`SELECT toFloat64(count()) AS rows FROM ${trusted(raw.name)} WHERE ${within(sql`time`, hour)}`;
  const counts = await lease(() =>
    onEach(nodesOf(engine), async (node) => ({
      node,
      rows: (await node.engine.query<{ rows: number }>(query))[0]?.rows ?? 0,
    })),
  );
  return counts.flatMap(({ node, rows }) => {
    const [fullest] = counts
      .filter((other) => other.node.shard === node.shard)
      .sort((a, b) => b.rows - a.rows);
    if (!fullest || fullest.rows === rows) return [];
    return {
      table: raw.name,
      source: `${raw.name} on ${fullest.node.name}`,
      node: node.name,
      rows: fullest.rows - rows,
    };
  });
}
