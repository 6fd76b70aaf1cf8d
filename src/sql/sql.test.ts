import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { startInProcess } from '../../test/support/in-process.ts';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { needOf } from '../accounts/policy.ts';
import { openEmbeddedReader } from './embedded-reader.ts';
import type { Reader } from './reader.ts';
import { runSql } from './run.ts';
import { removeSnapshot, takeSnapshot } from './snapshot.ts';
import { asSubquery, confine, UNGUARDED_FUNCTIONS } from './statement.ts';

const SECRET = 'the-planted-secret';
const never = new AbortController().signal;

let connections = 0;
const listener = createServer((socket) => {
  connections++;
  socket.destroy();
});
let directory: string;
let file: string;
let address: string;

beforeAll(async () => {
  directory = await temporaryDirectory();
  file = join(directory, 'secret.txt');
  await writeFile(file, SECRET);
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  address = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
});
afterAll(async () => {
  listener.close();
  await rm(directory, { recursive: true });
});

type Product = Awaited<ReturnType<typeof startInProcess>>;

async function start(flags: Record<string, unknown> = {}): Promise<Product> {
  const product = await startInProcess(flags);
  const timeUnixNano = `${Date.now()}000000`;
  const logRecords = ['a', 'b', 'b'].map((stringValue) => ({ timeUnixNano, body: { stringValue } }));
  await product.sendJson('logs', { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
  return product;
}

async function ask({ url }: Product, sql: string) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const response = await fetch(`${url}/api/sql`, { ...init, body: JSON.stringify({ sql }) });
  return { ...((await response.json()) as { detail?: string; rows?: unknown[][] }), status: response.status };
}

const withOptions = ({ core }: Product, options: object, sql: string, signal = never) =>
  runSql({ ...core, config: { ...core.config, ...options } }, sql, signal);

const COUNTS = '-- by body\nselect body, count() AS n from `logs` group by body order by n desc;';
const COUNTED = {
  columns: [
    { name: 'body', type: 'String' },
    { name: 'n', type: 'UInt64' },
  ],
  rows: [
    ['b', '2'],
    ['a', '1'],
  ],
};
const ENDLESS = 'SELECT count() FROM numbers(1e15) WHERE sipHash64(number) = 1';

test('only an admin may ask', () => expect(needOf('POST', '/api/sql')).toBe('admin'));

describe('embedded', { timeout: 120_000 }, () => {
  let product: Product;
  beforeAll(async () => {
    product = await start();
  }, 120_000);
  afterAll(() => product.stop());

  async function withReader(work: (reader: Reader) => Promise<void>): Promise<void> {
    const snapshot = await takeSnapshot(product.core.storage.engine, product.dataDir, ['logs']);
    const reader = await openEmbeddedReader(snapshot, 60);
    await work(reader).finally(() => reader.close());
    await removeSnapshot(product.dataDir);
  }

  test('statements that come together are each answered, and leave no snapshot', async () => {
    const answers = await Promise.all([ask(product, COUNTS), ask(product, "SELECT 1 / 0, 'a\\'\\\\n\t'")]);
    expect(answers).toMatchObject([COUNTED, { rows: [['inf', "a'\\n\t"]] }]);
    expect(existsSync(join(product.dataDir, 'clickhouse/shadow/sql'))).toBe(false);
  });

  test('every table of telemetry has the rows that the product sees', async () => {
    const counts = product.core.storage.tables
      .filter((table) => 'signal' in table)
      .map(({ name }) => `(SELECT count() > 0 FROM ${name})`);
    const statement = `SELECT [${counts.join(', ')}] AS filled`;
    const [own] = await product.select(statement);
    expect(own?.filled).toContain(1);
    expect(await ask(product, statement)).toMatchObject({ rows: [[own?.filled]] });
  });

  test('accounts and destinations are not there, and a mistake is explained', async () => {
    const tables = ['users', 'credentials', 'activity', 'destinations'];
    const { status, detail } = await ask(product, `SELECT * FROM ${tables.join(', ')}`);
    expect([status, detail]).toEqual([400, expect.stringMatching(/Unknown table.*telemetry are: .*spans/s)]);
    for (const table of tables) expect(detail?.split('telemetry are')[1]).not.toContain(table);
    expect(await ask(product, 'SELECT 1; DROP TABLE logs')).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^Syntax error \(Multi-statements/),
    });
  });

  test('the engine by itself refuses files, sockets and writes', () =>
    withReader(async (reader) => {
      const refusals = {
        [`SELECT file('${file}')`]: /cannot be used/,
        [`SELECT * APPLY file FROM (SELECT '${file}')`]: /cannot be used/,
        [`SELECT * FROM file('${file}', LineAsString)`]: /ACCESS_DENIED/,
        [`SELECT * FROM default.\`${file}\``]: /ACCESS_DENIED/,
        [`SELECT * FROM url('http://${address}/', LineAsString)`]: /ACCESS_DENIED/,
        [`SELECT * FROM remote('${address}', system.one)`]: /ACCESS_DENIED/,
        [`SELECT hasColumnInTable('${address}', 'system', 'one', 'dummy')`]: /expect 1 arguments/,
        'SELECT * FROM users': /UNKNOWN_TABLE/,
        'TRUNCATE TABLE logs': /ACCESS_DENIED|READONLY/,
        'SET max_memory_usage = 0': /READONLY/,
      };
      for (const [statement, reason] of Object.entries(refusals))
        expect(await reader.run(statement, never).then(() => 'ran', String), statement).toMatch(reason);
      expect(connections).toBe(0);
      const tables = await reader.run("SELECT name FROM system.tables WHERE database = 'truespan'", never);
      expect(tables.data).toEqual([['logs']]);
    }));

  test('with no check of ours, a subquery that lifts its settings still reaches nothing', () =>
    withReader(async (reader) => {
      const lifted =
        'SETTINGS readonly = 0, allow_ddl = 1, allow_experimental_ai_functions = 1, allow_experimental_eval_table_function = 1';
      const written = join(directory, 'written.txt');
      const refusals = {
        [`SELECT file('${file}') ${lifted}`]: /cannot be used/,
        [`SELECT file('${file}') ${lifted}, enable_analyzer = 0`]: /cannot be used|analyzer/,
        [`SELECT formatRow('Protobuf', 1) ${lifted}, format_schema = '${file}:M'`]: /expect 1 arguments/,
        [`SELECT aiGenerate('a') ${lifted}`]: /cannot be used/,
        [`SELECT getServerSetting('path') ${lifted}`]: /cannot be used/,
        [`SELECT * FROM logs ${lifted}, additional_table_filters = {'logs': 'file(''${file}'') != body'}`]:
          /cannot be used/,
        [`SELECT * FROM eval('SELECT file(''${file}'')') ${lifted}`]: /cannot be used|ACCESS_DENIED/,
        [`SELECT * FROM filesystem('${directory}') ${lifted}`]: /ACCESS_DENIED/,
        [`SELECT * FROM url('http://${address}/', LineAsString) ${lifted}`]: /ACCESS_DENIED/,
        [`SELECT * FROM format(CSV, 'a Int8', 'x') ${lifted}, input_format_record_errors_file_path = '${written}'`]:
          /ACCESS_DENIED/,
        [`SELECT * FROM numbers(100001) ${lifted}, max_result_rows = 0`]: /TOO_MANY_ROWS/,
        [`SELECT 1 INTO OUTFILE '${written}'`]: /SYNTAX_ERROR/,
        'INSERT INTO logs SELECT * FROM logs': /SYNTAX_ERROR/,
      };
      for (const [statement, reason] of Object.entries(refusals))
        expect
          .soft(await reader.run(asSubquery(statement), never).then(() => 'ran', String), statement)
          .toMatch(reason);
      expect([connections, existsSync(written)]).toEqual([0, false]);

      // Another spelling of a hidden function would reach the built-in one.
      const { data } = await reader.run(
        `SELECT name FROM system.functions WHERE origin = 'System' AND
          (match(name, {hidden:String}) AND case_insensitive OR match(alias_to, {hidden:String}) AND NOT match(name, {hidden:String}))`,
        never,
        { hidden: UNGUARDED_FUNCTIONS },
      );
      expect(data).toEqual([]);
    }));

  test('what is not allowed is explained before it runs, however it is written', () =>
    withReader(async (reader) => {
      const refusals = {
        [`SELECT 1 into /* */ outfile '${file}' TRUNCATE`]: /OUTFILE/,
        [`SELECT 1) INTO OUTFILE '${file}' --`]: /Syntax error/,
        [`SELECT "\\x66ile" /* */ ('${file}')`]: /function file/,
        [`SELECT * APPLY(file) FROM (SELECT '${file}')`]: /function file/,
        'SELECT * FROM (SELECT 1 settings max_result_rows = 0)': /SETTINGS/,
        "SELECT 1 IN (SELECT * FROM merge('system', 'processes'))": /function merge/,
        "SELECT * FROM eval('SELECT 1')": /function eval/,
        'SELECT * FROM "system" . processes': /database system/,
        'WITH 1 AS a INSERT INTO logs SELECT a': /Only a SELECT/,
        'SET readonly = 0': /Only a SELECT/,
      };
      for (const [statement, reason] of Object.entries(refusals))
        await expect(confine(reader, statement, never), statement).rejects.toThrow(reason);
      const harmless = "SELECT format('{} SETTINGS; file(', 1) AS file FROM numbers(1)";
      const { data } = await reader.run(await confine(reader, harmless, never), never);
      expect(data).toEqual([['1 SETTINGS; file(']]);
    }));

  test.each([
    ['SELECT * FROM numbers(100001)', /100000 rows/],
    ["SELECT repeat('x', 1000000) FROM numbers(40)", /32 MiB/],
    ['SELECT repeat(toString(number), 1000000) FROM numbers(10000)', /1 GiB of memory/],
  ])('%s passes a limit', async (statement, reason) => {
    expect(await ask(product, statement)).toMatchObject({
      status: 422,
      detail: expect.stringMatching(reason),
    });
  });

  test('a statement ends at its time limit, or when it is no longer wanted', async () => {
    await expect(withOptions(product, { sqlTimeLimit: 1 }, ENDLESS)).rejects.toThrow(/limit of 1 s/);
    await expect(withOptions(product, {}, ENDLESS, AbortSignal.timeout(500))).rejects.toThrow(/cancelled/);
    expect(await product.select('SELECT count() AS n FROM logs')).toEqual([{ n: '3' }]);
  });
});

describe('on a server', { timeout: 120_000 }, () => {
  let node: Awaited<ReturnType<typeof startClickHouseNode>>;
  let product: Product;
  const as = (username: string, password = 'word') => ({ sqlUser: { username, password } });

  beforeAll(async () => {
    const grants = (...list: string[]) =>
      `<grants>${list.map((grant) => `<query>GRANT ${grant}</query>`).join('')}</grants>`;
    const user = (name: string, ...more: string[]) =>
      `<${name}><password>word</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile>
        ${grants('SELECT ON truespan.logs', ...more)}</${name}>`;
    await mkdir(join(directory, 'node/config.d'), { recursive: true });
    await writeFile(
      join(directory, 'node/config.d/users.xml'),
      `<clickhouse><roles><fetcher>${grants('READ ON URL')}</fetcher></roles><users>
        ${user('reader')}${user('wide', 'SELECT ON truespan.*')}${user('member', 'fetcher')}
      </users></clickhouse>`,
    );
    node = await startClickHouseNode({ directory: join(directory, 'node') });
    product = await start({ clickhouseUrl: node.url, sqlUser: 'reader:word' });
  }, 180_000);
  afterAll(async () => {
    await product.stop();
    await node.stop();
  });

  test('the restricted user reads telemetry, within the limits, and nothing else', async () => {
    expect(await ask(product, COUNTS)).toMatchObject(COUNTED);
    expect((await ask(product, 'SELECT * FROM users')).detail).toMatch(/Not enough privileges/);
    expect((await ask(product, `SELECT file('${file}')`)).detail).toMatch(/cannot be used/);
    expect((await ask(product, `SELECT * FROM url('http://${address}/')`)).detail).toMatch(/cannot be used/);
    expect((await ask(product, 'SELECT * FROM numbers(100001)')).status).toBe(422);
    await expect(withOptions(product, { sqlTimeLimit: 1 }, ENDLESS)).rejects.toThrow(/limit of 1 s/);
    expect(connections).toBe(0);
  });

  test.each([
    ['no user', { sqlUser: undefined }, /--sql-user name:password/],
    ['a wrong password', as('reader', 'other'), /does not accept/],
    ["the product's own user", as('default', ''), /may do too much/],
    ['a user who reads every table', as('wide'), /too much: GRANT SELECT ON truespan\.\*/],
    ['a user whose role reaches the network', as('member'), /too much: .*URL/],
  ])('with %s, nothing is run', async (_, options, reason) => {
    await expect(withOptions(product, options, 'SELECT 1')).rejects.toThrow(reason);
  });
});
