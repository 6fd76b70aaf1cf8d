import { trusted } from '../../src/clickhouse/sql.ts';
import { connectToCluster } from '../../src/cluster/connect.ts';
import { isAggregate } from '../../src/schema/ddl.ts';
import { SCHEMA_TABLES } from '../../src/schema/schema.ts';
import { shardKeyOf, wrapperEngine } from '../../src/schema/wrappers.ts';
import { DERIVATIONS, TABLES } from '../../src/server/features.ts';
import { startClickHouseNode } from '../support/clickhouse-node.ts';
import { freePorts } from '../support/clickhouse-node-ports.ts';

/** One SELECT, as `system.query_log` has it. Tables and columns are those of the store, without its database. */
export interface Read {
  /** The last label that `mark` was given before it began. */
  label: string;
  query: string;
  shape: string;
  tables: string[];
  columns: string[];
  aggregates: string[];
  settings: Record<string, string>;
  /** False for what one node sent to another. */
  initial: boolean;
}

/** A server that logs its queries, and knows itself twice as the two shards of a cluster. */
export async function startLoggingNode() {
  const { tcp } = await freePorts('tcp');
  const shard = `<shard><replica><host>127.0.0.1</host><port>${tcp}</port></replica></shard>`;
  const node = await startClickHouseNode({
    tcpPort: tcp,
    configuration: `<query_log><table>query_log</table></query_log><remote_servers><twice>${shard}${shard}</twice></remote_servers>`,
  });
  async function run(statement: string) {
    const response = await fetch(node.url, { method: 'POST', body: statement });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }

  /** The reads between the marks that `work` sets, up to its end. */
  async function account(
    work: (mark: (label: string) => Promise<unknown>) => Promise<void>,
  ): Promise<Read[]> {
    const labels: string[] = [];
    const mark = (label: string) => run(`SELECT 'mark ${labels.push(label) - 1}'`);
    const since = (await run('SELECT toUnixTimestamp64Micro(now64(6))')).trim();
    await work(mark);
    await mark('');
    await run('SYSTEM FLUSH LOGS');
    const own = (names: string) =>
      `arrayMap(name -> substring(name, 10), arrayFilter(name -> name LIKE 'truespan.%', ${names}))`;
    const { data } = JSON.parse(
      await run(`
        SELECT query, toString(normalized_query_hash) AS shape, ${own('log.tables')} AS tables, ${own('log.columns')} AS columns,
          used_aggregate_functions AS aggregates, Settings AS settings, toBool(is_initial_query) AS initial
        FROM system.query_log AS log
        WHERE type = 'QueryFinish' AND query_kind = 'Select' AND toUnixTimestamp64Micro(query_start_time_microseconds) > ${since}
        ORDER BY query_start_time_microseconds FORMAT JSON`),
    );
    let label = '';
    return data.flatMap((read) => {
      label = labels[/^SELECT 'mark (\d+)'/.exec(read.query)?.[1]] ?? label;
      return label && read.tables.length > 0 ? [{ ...read, label }] : [];
    });
  }

  /** The store behind the wrappers and settings that it has on a cluster. Each row is then there twice. */
  async function wrapStore() {
    await run('CREATE DATABASE IF NOT EXISTS wrappers');
    for (const table of [...SCHEMA_TABLES, ...TABLES]) {
      const engine = wrapperEngine({ name: 'twice', localDatabase: 'truespan' }, table);
      await run(
        `CREATE TABLE IF NOT EXISTS wrappers.${table.name} AS truespan.${table.name} ENGINE = ${engine}`,
      );
    }
    const engine = connectToCluster({
      url: `${node.url}/wrappers`,
      name: 'twice',
      shards: [],
      replication: 'fanout',
    });
    return {
      ask: (query: string) => engine.query(trusted(query.replace(/\s*FORMAT (JSONEachRow|Native)\s*$/, ''))),
      close: engine.close,
    };
  }

  return { ...node, account, wrapStore };
}

/** For each rollup, the columns of its raw table that it is made from. A verifiable derivation stands for all but ids. */
const ROLLED_UP = [
  ...TABLES.filter(isAggregate)
    .filter(({ lifetime }) => lifetime !== 'raw')
    .map(({ shape: { raw, keys, measures, where } }) => {
      const words = [...Object.values({ ...keys, ...measures }).map(({ from }) => from), where]
        .join(' ')
        .split(/\W+/);
      return { raw: raw.name, has: (column: string) => words.includes(column) };
    }),
  ...DERIVATIONS.filter(({ reach }) => reach !== undefined).map(({ raw }) => ({
    raw: raw.name,
    has: (column: string) => !/exemplar|batch/.test(column),
  })),
];

/** M1: it aggregates raw rows, and needs no column that one rollup lacks. */
export function couldUseRollup({ tables, columns, aggregates }: Read): boolean {
  return ROLLED_UP.some(({ raw, has }) => {
    const read = columns
      .filter((column) => column.startsWith(`${raw}.`))
      .map((column) => column.replaceAll('`', '').split('.')[1]);
    return aggregates.length > 0 && tables.includes(raw) && read.every(has);
  });
}

const SHARDED = TABLES.filter((table) => shardKeyOf(table)).map(({ name }) => name);

/** D2: what a shard was sent names a sharded table besides the one that it was sent for. */
export function isShardLocal({ initial, query }: Read): boolean {
  const named = [...query.matchAll(/(?:FROM|JOIN|IN) `?(?:truespan|wrappers)`?\.`?(\w+)/g)];
  return !initial && named.filter(([, table]) => SHARDED.includes(table)).length > 1;
}
