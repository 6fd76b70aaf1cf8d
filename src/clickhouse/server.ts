import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClickHouseClient, ClickHouseError, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import type { Engine } from './engine.ts';
import { EngineError } from './errors.ts';
import { parseRows } from './rows.ts';
import { READ_SETTINGS, READ_TIME_LIMIT_SECONDS, type Settings, WRITE_SETTINGS } from './settings.ts';
import { parameter, type Sql, sql } from './sql.ts';

const DEFAULT_DATABASE = 'truespan';

export function databaseOf(address: string): string {
  return decodeURIComponent(new URL(address).pathname.slice(1)) || DEFAULT_DATABASE;
}

/** Connects to `http[s]://user:password@host:port/database`. The database is created on first use.
 * With `patienceSeconds`, a server that takes longer over any statement counts as not answering. */
export function connectToServer(address: string, more: Settings = {}, patienceSeconds?: number): Engine {
  const url = new URL(address);
  const database = databaseOf(address);
  url.pathname = '';

  const connect = (name: string, settings: Settings, timeoutSeconds: number): ClickHouseClient =>
    createClient({
      url,
      database: name,
      application: 'truespan',
      request_timeout: (patienceSeconds ?? timeoutSeconds) * 1000,
      use_multipart_params_auto: true,
      log: { level: ClickHouseLogLevel.OFF },
      // An answer is held back until it is whole, so that a late failure is an error and not a short answer.
      clickhouse_settings: { ...settings, wait_end_of_query: 1 },
    });
  // Each kind of work has its own sockets, so that none waits for another.
  const reads = connect(database, { ...READ_SETTINGS, ...more }, READ_TIME_LIMIT_SECONDS + 10);
  const writes = connect(database, { ...WRITE_SETTINGS, ...more }, 600);
  const control = connect('system', {}, 10);

  let databaseExists = false;

  async function createDatabase(): Promise<void> {
    const found = await select(control, sql`SELECT 1 FROM databases WHERE name = ${database}`);
    if (found.length > 0) return;
    await control.command(request(sql`CREATE DATABASE IF NOT EXISTS ${parameter('Identifier', database)}`));
  }

  async function call<T>(work: () => Promise<T>): Promise<T> {
    try {
      if (!databaseExists) await createDatabase();
      databaseExists = true;
      return await work();
    } catch (cause) {
      if (cause instanceof ClickHouseError)
        throw new EngineError(cause.message, cause.type ?? 'UNKNOWN', { cause });
      const { message, code } = cause as NodeJS.ErrnoException;
      throw new EngineError(`ClickHouse at ${url.host} does not answer: ${message || code}`, undefined, {
        cause,
      });
    }
  }

  const serverWide = (id: string): string => `${database}:${id}`;
  const kill = (id: string): Promise<unknown[]> =>
    select(control, sql`KILL QUERY WHERE startsWith(query_id, ${id}) ASYNC`);

  async function read<Answer>(ask: (id: string) => Promise<Answer>, signal?: AbortSignal): Promise<Answer> {
    if (signal?.aborted) throw new EngineError('The query was cancelled.', 'QUERY_WAS_CANCELLED');
    const id = randomUUID();
    const cancel = (): void => void kill(id).catch(() => {});
    signal?.addEventListener('abort', cancel);
    return call(() => ask(id)).finally(() => signal?.removeEventListener('abort', cancel));
  }

  return {
    kind: 'server',

    query: <Row>(query: Sql, signal?: AbortSignal) => read((id) => select<Row>(reads, query, id), signal),

    queryNative: (query, signal) =>
      read(async (id) => {
        const { stream } = await reads.exec({ ...request(sql`${query} FORMAT Native`), query_id: id });
        return buffer(stream);
      }, signal),

    async execute(statement: Sql, id?: string): Promise<void> {
      await call(() => writes.command({ ...request(statement), query_id: id && serverWide(id) }));
    },

    load: ({ id, structure, blocks, statement }) =>
      call(async () => {
        const { stream } = await writes.exec({
          ...request(sql`${statement(sql`input(${structure})`)} FORMAT Native`),
          query_id: serverWide(id),
          values: Readable.from([Buffer.concat(blocks)], { objectMode: false }),
        });
        await finished(stream.resume());
      }),

    settle: (id) =>
      call(async () => {
        while ((await kill(serverWide(id))).length > 0) await sleep(50);
      }),

    async close(): Promise<void> {
      await Promise.all([reads.close(), writes.close(), control.close()]);
    },
  };
}

function request(statement: Sql): { query: string; query_params: Record<string, unknown> } {
  const { text, parameters } = statement.render();
  return { query: text, query_params: parameters };
}

async function select<Row>(client: ClickHouseClient, query: Sql, id?: string): Promise<Row[]> {
  const result = await client.query({ ...request(query), query_id: id, format: 'JSONEachRow' });
  return parseRows(await result.text());
}
