import { randomUUID } from 'node:crypto';
import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { ChdbResult, Session } from 'chdb';
import pLimit from 'p-limit';
import { EMBEDDED_CONFIG } from './embedded-config.ts';
import { bind } from './embedded-parameters.ts';
import type { Engine } from './engine.ts';
import { EngineError } from './errors.ts';
import { parseRows } from './rows.ts';
import { READ_SETTINGS, type Settings, WRITE_SETTINGS } from './settings.ts';
import { type Sql, sql, trusted } from './sql.ts';

/**
 * Each running statement holds one of libuv's threads, which file writes need too. The launcher asks for
 * sixteen, so these leave enough that no read delays an acknowledgement.
 */
const READERS = 6;
const WRITERS = 3;

const KILL_INTERVAL_MS = 100;

/** The configuration stops merges that are made for a TTL. This keeps the others from applying it, in existing tables. */
const IGNORE_TTL = 'SYSTEM STOP TTL MERGES';

/** Opens the store in `directory`. A process can have one store open at a time. */
export async function openEmbedded(directory: string): Promise<Engine> {
  const { Session } = await import('chdb').catch((cause: Error) => {
    throw new Error(
      `Embedded ClickHouse cannot be loaded: it needs Linux with glibc, or macOS. Use --clickhouse-url instead. (${cause.message})`,
    );
  });
  const root = resolve(directory);
  const configFile = join(root, 'config.xml');
  const staging = join(root, 'staging');
  await mkdir(root, { recursive: true });
  await writeFile(configFile, EMBEDDED_CONFIG);

  const connect = (): Session => new Session(root, { connectionArgs: [`--config-file=${configFile}`] });
  // The engine runs for as long as one connection is open. This one is never replaced.
  const anchor = connect();
  anchor.query(`${IGNORE_TTL}; CREATE DATABASE IF NOT EXISTS truespan`);
  await rm(staging, { recursive: true, force: true });
  await mkdir(staging);

  const reads = connectionPool(connect, READERS, READ_SETTINGS);
  const writes = connectionPool(connect, WRITERS, WRITE_SETTINGS);
  const kills = connectionPool(connect, 1, {});
  const closing = new AbortController();

  async function read(query: Sql, signal?: AbortSignal, format?: 'Native'): Promise<ChdbResult> {
    const tag = randomUUID();
    const unwanted = (): boolean => closing.signal.aborted || signal?.aborted === true;
    // Only KILL stops the engine. It is repeated since the query may not have begun; the SYNC form never returns.
    const killer = setInterval(() => {
      if (!unwanted()) return;
      kills.run(sql`KILL QUERY WHERE Settings['log_comment'] = ${tag} ASYNC`).catch(() => {});
    }, KILL_INTERVAL_MS);
    return reads.run(query, tag, unwanted, format).finally(() => clearInterval(killer));
  }

  return {
    kind: 'embedded',

    query: async (query, signal) => parseRows((await read(query, signal)).text()),

    async queryNative(query, signal): Promise<Buffer> {
      const bytes = (await read(query, signal, 'Native')).bytes();
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    },

    async execute(statement: Sql): Promise<void> {
      await writes.run(statement);
      if (statement.render().text.startsWith('CREATE TABLE')) await writes.run(trusted(IGNORE_TTL));
    },

    async load({ id, structure, blocks, statement }): Promise<void> {
      const file = join(staging, `${id}.native`);
      try {
        await stage(file, blocks).catch((cause: Error) => {
          throw new EngineError(`A batch cannot be staged: ${cause.message}`, undefined, { cause });
        });
        await writes.run(statement(sql`file(${file}, Native, ${structure})`));
      } finally {
        await rm(file, { force: true });
      }
    },

    // A load lives and dies with this process, and its promise settles only when it has ended.
    async settle(): Promise<void> {},

    async close(): Promise<void> {
      closing.abort();
      await Promise.all([reads.close(), writes.close()]);
      await kills.close();
      anchor.close();
    },
  };
}

/** In one call: `writeFile` takes a turn of the event loop for each half megabyte, and under load turns are long. */
async function stage(path: string, blocks: readonly Buffer[]): Promise<void> {
  const file = await open(path, 'w');
  const { bytesWritten } = await file.writev([...blocks]).finally(() => file.close());
  if (bytesWritten < blocks.reduce((total, { length }) => total + length, 0))
    throw new Error('No space left on device');
}

interface ConnectionPool {
  run(statement: Sql, tag?: string, unwanted?: () => boolean, format?: 'Native'): Promise<ChdbResult>;
  close(): Promise<void>;
}

function connectionPool(connect: () => Session, size: number, settings: Settings): ConnectionPool {
  const limit = pLimit(size);
  const idle: Session[] = [];
  const running = new Set<Promise<unknown>>();
  let closed = false;

  function open(): Session {
    const connection = connect();
    const assignments = Object.entries(settings).map(([name, value]) => `SET ${name} = ${value};`);
    connection.query(`USE truespan; ${assignments.join(' ')}`);
    return connection;
  }

  async function runNow(text: string, unwanted?: () => boolean, format = 'JSONEachRow'): Promise<ChdbResult> {
    if (closed || unwanted?.()) throw new EngineError('The query was cancelled.', 'QUERY_WAS_CANCELLED');
    const connection = idle.pop() ?? open();
    try {
      const result = await connection.queryAsync(text, { format });
      idle.push(connection);
      return result;
    } catch (cause) {
      // What a failed query had already written would come out in front of this connection's next answer.
      connection.close();
      const { message } = cause as Error;
      const type = [...message.matchAll(/\(([A-Z][A-Z_]+)\)/g)].at(-1)?.[1];
      throw new EngineError(message, type ?? 'UNKNOWN', { cause });
    }
  }

  return {
    run(statement, tag = '', unwanted, format) {
      const result = limit(runNow, bind(statement, tag), unwanted, format);
      running.add(result);
      return result.finally(() => running.delete(result));
    },
    async close() {
      closed = true;
      await Promise.allSettled(running);
      for (const connection of idle.splice(0)) connection.close();
    },
  };
}
