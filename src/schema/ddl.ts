import type { Cluster, Node } from '../clickhouse/engine.ts';
import { type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { type Duration, hours, inSeconds } from '../time/time.ts';
import { aggregation, startOf } from './aggregation.ts';
import { lifetimeOf, type Retention } from './retention.ts';
import type { Aggregate, Table, TimedTable } from './tables.ts';

/** A partition is dropped this long after readers have stopped counting on it, so that none sees it go. */
const TTL_GRACE = hours(1);

/** A spool file is deleted once its insert returns, and a part once it is merged: both must be on disk by then. */
const DURABILITY = { fsync_after_insert: 1, fsync_part_directory: 1, min_rows_to_fsync_after_merge: 1 };

export const isTimed = (table: Table): table is TimedTable => 'partition' in table;
export const isAggregate = (table: Table): table is Aggregate => 'shape' in table;

export const viewName = (table: Aggregate): string => `${table.name}_view`;

export function partitionOf(table: TimedTable): string {
  return table.partition === 'day' ? 'toDate(time)' : 'toStartOfMonth(time)';
}

/** The same for each row of a partition, so that parts expire whole. */
function expiry(table: TimedTable, lifetime: Duration): string {
  const end = `${partitionOf(table)} + INTERVAL 1 ${table.partition.toUpperCase()}`;
  return `toDateTime(${end}, 'UTC') + INTERVAL ${inSeconds(lifetime) + inSeconds(TTL_GRACE)} SECOND`;
}

function keyClauses(table: Table): string[] {
  const locality = isTimed(table) ? table.locality : undefined;
  if (locality === undefined) return [`ORDER BY (${table.orderBy.join(', ')})`];
  const key = [startOf('time', locality.stretch), ...table.orderBy];
  // The index stops before `time`: if it had that, a bound on time would be applied to it and not to the stretch.
  return [`PRIMARY KEY (${key.slice(0, key.indexOf('time')).join(', ')})`, `ORDER BY (${key.join(', ')})`];
}

/** Where a table is created: see `nodesOf`. Without a cluster, it makes no difference. */
export interface Place {
  cluster?: Cluster;
  node: Node;
}

/** Two batches may hold the same rows by right, and Replicated tables would drop the second. */
const REPLICATED = { replicated_deduplication_window: 0 };

/** The replicas of a shard meet under one path in Keeper. It is spelled out, so the servers need no macros. */
function replicatedEngine(table: Table, cluster: Cluster, node: Node): string {
  const [, family, version] = /^(\w+)(?:\((.+)\))?$/.exec(table.engine) ?? [];
  const path = `/clickhouse/tables/${cluster.localDatabase}/${node.shard + 1}/${table.name}`;
  return `Replicated${family}('${path}', '${node.replica + 1}'${version ? `, ${version}` : ''})`;
}

export function createTable(table: Table, retention: Retention, place?: Place): Sql {
  const replicated =
    place?.cluster?.replication === 'keeper' && replicatedEngine(table, place.cluster, place.node);
  const columns = Object.entries(table.stored).map(
    ([name, { type, codec, blockBytes }]) =>
      `${name} ${type} CODEC(${codec})${blockBytes ? ` SETTINGS (min_compress_block_size = ${blockBytes})` : ''}`,
  );
  const aliases = Object.entries(table.aliases ?? {}).map(
    ([name, expression]) => `${name} ALIAS ${expression}`,
  );
  const indexes = Object.entries(table.indexes).map(([name, index]) => `INDEX ${name} ${index}`);
  const lifetime = isTimed(table) ? lifetimeOf(table, retention) : 'forever';
  // A change of lifetime then only recalculates when parts expire, and rewrites none.
  const expirySettings = isTimed(table)
    ? { ttl_only_drop_parts: 1, materialize_ttl_recalculate_only: 1 }
    : {};
  const settings = Object.entries({
    ...DURABILITY,
    ...expirySettings,
    ...(replicated && REPLICATED),
    ...table.settings,
  });
  const clauses = [
    `CREATE TABLE IF NOT EXISTS ${table.name} (`,
    `  ${[...columns, ...aliases, ...indexes].join(',\n  ')}`,
    `) ENGINE = ${replicated || table.engine}`,
    isTimed(table) && `PARTITION BY ${partitionOf(table)}`,
    ...keyClauses(table),
    isTimed(table) && lifetime !== 'forever' && `TTL ${expiry(table, lifetime)}`,
    `SETTINGS ${settings.map(([name, value]) => `${name} = ${value}`).join(', ')}`,
    `COMMENT '${table.comment.replaceAll("'", "''")}'`,
  ];
  return trusted(clauses.filter(Boolean).join('\n'));
}

export function createView(table: Aggregate): Sql {
  const head = `CREATE MATERIALIZED VIEW IF NOT EXISTS ${viewName(table)} TO ${table.name}`;
  return sql`${trusted(head)} AS\n${aggregation(table, table.finer)}`;
}
