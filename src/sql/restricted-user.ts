import { Problem } from '../api/problem.ts';
import type { Cluster, Engine, Node } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { databaseOf } from '../clickhouse/server.ts';
import { WRAPPER_SETTINGS } from '../cluster/connect.ts';
import { onEach, reachableNodesOf } from '../cluster/nodes.ts';
import type { Table } from '../schema/tables.ts';
import { shardKeyOf } from '../schema/wrappers.ts';
import type { Login } from './options.ts';
import { type Reader, readerSettings } from './reader.ts';
import { openServerReader } from './server-reader.ts';

interface Restriction {
  engine: Engine;
  url: string;
  login: Login;
  seconds: number;
  /** All that the user may read. */
  tables: Table[];
  signal: AbortSignal;
}

/** A session on a server or a cluster, once ClickHouse has shown that the user can read telemetry and nothing else. */
export async function openAsRestrictedUser(restriction: Restriction): Promise<Reader> {
  const { engine } = restriction;
  const nodes = await reachableNodesOf(engine);
  const [granted = []] = await onEach(nodes, (node) => checkGrants(restriction, node));
  const first = nodes[0] as Node;
  if (engine.cluster) await checkShards(restriction, first, engine.cluster, granted);
  return connect(restriction, first);
}

function connect({ engine, url, login, seconds }: Restriction, node: Node): Reader {
  const address = engine.cluster ? Object.assign(new URL(url), { host: node.name }).href : url;
  const settings = { ...(engine.cluster && WRAPPER_SETTINGS), ...readerSettings(seconds) };
  return openServerReader(node.engine, address, login, settings);
}

async function grantsAt(restriction: Restriction, node: Node): Promise<string[]> {
  const reader = connect(restriction, node);
  const { data } = await reader.run('SHOW GRANTS FINAL', restriction.signal).finally(() => reader.close());
  return data.map(([grant]) => String(grant));
}

/** Refuses a user who, by any grant or role, may do more than read the tables. Returns those granted, with their databases. */
async function checkGrants(restriction: Restriction, node: Node): Promise<string[]> {
  const { engine, url, tables } = restriction;
  const names = tables.map(({ name }) => name);
  const databases = [databaseOf(url), engine.cluster?.localDatabase ?? []].flat();
  const readable = new Set(databases.flatMap((database) => names.map((name) => `${database}.${name}`)));
  const where = node.name && ` at ${node.name}`;
  const grants = await grantsAt(restriction, node).catch((error: Error) => {
    if (!(error instanceof EngineError) || error.failure === 'unavailable') throw error;
    throw new Problem(409, `ClickHouse${where} does not accept the user of --sql-user: ${error.message}`);
  });
  return grants.map((grant) => {
    const target = /^GRANT SELECT(?:\([^()]*\))? ON (\S+) TO \S+$/.exec(grant)?.[1]?.replaceAll('`', '');
    if (target !== undefined && readable.has(target)) return target;
    throw new Problem(
      409,
      `SQL is refused, since the user of --sql-user may do too much${where}: ${grant}. Grant it only SELECT, table by table, in ${databases.join(' and ')}, on any of: ${names.join(', ')}.`,
    );
  });
}

/**
 * Only with a secret does a node pass a query on as the user who asked, and no system table tells whether it has one.
 * So the shards are given a filter that they alone see, which reads a table that this user may not.
 */
async function checkShards(
  restriction: Restriction,
  node: Node,
  cluster: Cluster,
  granted: string[],
): Promise<void> {
  const { database, localDatabase } = cluster;
  const { name } =
    restriction.tables.find(
      (table) =>
        shardKeyOf(table) &&
        [database, localDatabase].every((each) => granted.includes(`${each}.${table.name}`)),
    ) ?? {};
  if (name === undefined)
    throw new Problem(
      409,
      `Grant the user of --sql-user a table in both databases, such as ${database}.spans and ${localDatabase}.spans.`,
    );
  const forbidden = `${localDatabase}.credentials`;
  const additional_table_filters = `{'${localDatabase}.${name}': 'ignore((SELECT count() FROM ${forbidden}))'}`;
  // By hand, since the client cuts from an error which node it came from.
  const { url, login, seconds, signal } = restriction;
  const settings = { ...WRAPPER_SETTINGS, additional_table_filters, database, max_execution_time: seconds };
  const query = new URLSearchParams(
    Object.entries(settings).map(([key, value]): [string, string] => [key, `${value}`]),
  );
  const response = await fetch(`${new URL(url).protocol}//${node.name}/?${query}&wait_end_of_query=1`, {
    method: 'POST',
    headers: {
      authorization: `Basic ${Buffer.from(`${login.username}:${login.password}`).toString('base64')}`,
    },
    body: `SELECT 1 FROM ${name} LIMIT 1`,
    signal,
  }).catch((cause: Error) => {
    throw new EngineError(`ClickHouse at ${node.name} does not answer: ${cause.message}`, undefined, {
      cause,
    });
  });
  const answer = await response.text();
  if (['Received from', forbidden, 'ACCESS_DENIED'].every((part) => answer.includes(part))) return;
  if (!response.ok) throw new Problem(409, `The shards cannot be asked as the user of --sql-user: ${answer}`);
  throw new Problem(
    409,
    `SQL is refused, since shards would run it as the cluster's own user. Give "${cluster.name}" a <secret> in remote_servers.`,
  );
}
