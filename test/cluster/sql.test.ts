import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { runSql } from '../../src/sql/run.ts';
import { startClickHouseNode } from '../support/clickhouse-node.ts';
import { freePorts } from '../support/clickhouse-node-ports.ts';
import { startInProcess } from '../support/in-process.ts';
import { service, span } from '../support/spans.ts';
import { temporaryDirectory } from '../support/truespan.ts';
import { startZooKeeper } from './zookeeper.ts';

const SHARDS = ['a', 'b'];
const TRACES = 40;

const user = (name: string, ...tables: string[]) => `
  <${name}><password>word</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile>
    <grants>${tables.map((table) => `<query>GRANT SELECT ON ${table}</query>`).join('')}</grants></${name}>`;
const both = (...tables: string[]) =>
  tables.flatMap((table) => [`truespan.${table}`, `truespan_local.${table}`]);

let directory, stopZooKeeper, nodes, truespan;

// Two shards, known as the cluster `main`, which has a secret, and as `open`, which has none.
beforeAll(async () => {
  directory = await temporaryDirectory();
  const ports = await freePorts('keeper', ...SHARDS);
  const shards = SHARDS.map(
    (shard) => `<shard><replica><host>127.0.0.1</host><port>${ports[shard]}</port></replica></shard>`,
  ).join('');
  const configuration = `
    <remote_servers><main><secret>shared</secret>${shards}</main><open>${shards}</open></remote_servers>
    <zookeeper><node><host>127.0.0.1</host><port>${ports.keeper}</port></node></zookeeper>
    <keeper_map_path_prefix>/keeper_map</keeper_map_path_prefix>`;
  async function startNode(shard: string) {
    const users = [
      user('reader', ...both('spans', 'resources')),
      user('half', 'truespan.spans'),
      user('uneven', ...both('spans'), ...(shard === 'b' ? ['truespan_local.users'] : [])),
    ];
    await mkdir(join(directory, shard, 'config.d'), { recursive: true });
    await writeFile(
      join(directory, shard, 'config.d/users.xml'),
      `<clickhouse><users>${users.join('')}</users></clickhouse>`,
    );
    return startClickHouseNode({ directory: join(directory, shard), tcpPort: ports[shard], configuration });
  }
  [stopZooKeeper, ...nodes] = await Promise.all([
    startZooKeeper(directory, ports.keeper),
    ...SHARDS.map(startNode),
  ]);
  truespan = await startInProcess({
    clickhouseUrl: nodes[0].url,
    cluster: 'main',
    shards: nodes.map(({ url }) => new URL(url).host).join(','),
    replication: 'fanout',
    sqlUser: 'reader:word',
  });
  const spans = (id: number) =>
    Array.from({ length: TRACES }, (_, index) => span({ trace: id * 1000 + index, ms: index + 1 }));
  await truespan.send([service('front', spans(1)), service('back', spans(2))]);
});

afterAll(async () => {
  await truespan?.stop();
  await Promise.all([...nodes.map((node) => node.stop()), stopZooKeeper()]);
  await rm(directory, { recursive: true });
});

const ask = async (sql: string) => (await truespan.call('POST', '/api/sql', {}, { sql })).body;

it('answers from every shard, subqueries included', async () => {
  expect(await ask('SELECT count(), uniqExact(_shard_num) FROM spans')).toMatchObject({
    rows: [[`${2 * TRACES}`, '2']],
  });
  const alike =
    "SELECT count() FROM spans WHERE duration IN (SELECT duration FROM spans WHERE service = 'back')";
  expect(await ask(alike)).toMatchObject({ rows: [[`${2 * TRACES}`]] });
  expect(await ask('SELECT count() FROM resources')).toMatchObject({ rows: [['2']] });
});

it.each(['users', 'truespan_local.credentials', 'spans WHERE 1 IN (SELECT 1 FROM truespan_local.users)'])(
  'is denied %s',
  async (source) =>
    expect((await ask(`SELECT count() FROM ${source}`)).detail).toMatch(/Not enough privileges/),
);

it.each([
  ['half', /both databases/],
  ['uneven', /too much at 127.*truespan_local\.users/],
])('runs nothing as the user %s', async (username, reason) => {
  const { core } = truespan;
  const config = { ...core.config, sqlUser: { username, password: 'word' } };
  await expect(runSql({ ...core, config }, 'SELECT 1', new AbortController().signal)).rejects.toThrow(reason);
});

it("runs nothing where shards would take it for the cluster's own", async () => {
  await truespan.execute(
    "CREATE OR REPLACE TABLE spans AS truespan_local.spans ENGINE = Distributed('open', 'truespan_local', 'spans')",
  );
  expect(await ask('SELECT 1')).toMatchObject({ status: 409, detail: expect.stringContaining('<secret>') });
});
