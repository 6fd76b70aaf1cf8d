import { randomUUID } from 'node:crypto';
import { ClickHouseError, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { Problem } from '../api/problem.ts';
import type { Engine } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { databaseOf } from '../clickhouse/server.ts';
import type { Settings } from '../clickhouse/settings.ts';
import { sql } from '../clickhouse/sql.ts';
import type { Login } from './options.ts';
import { MAX_BYTES, type Reader, tooLarge } from './reader.ts';

/** Connects to the server of `address` as another user. `engine` is the product's own connection to it. */
export function openServerReader(engine: Engine, address: string, login: Login, settings: Settings): Reader {
  const { origin, host } = new URL(address);
  const client = createClient({
    url: origin,
    ...login,
    database: databaseOf(address),
    application: 'truespan-sql',
    request_timeout: (Number(settings.max_execution_time) + 60) * 1000,
    use_multipart_params_auto: true,
    log: { level: ClickHouseLogLevel.OFF },
    clickhouse_settings: { ...settings, wait_end_of_query: 1 },
  });

  return {
    async run(query, signal, parameters) {
      signal.throwIfAborted();
      const id = randomUUID();
      try {
        const { stream } = await client.exec({
          query: `${query} FORMAT JSONCompact`,
          query_params: parameters,
          query_id: id,
          abort_signal: signal,
        });
        const chunks: Buffer[] = [];
        let size = 0;
        for await (const chunk of stream) {
          size += chunk.length;
          if (size > MAX_BYTES) throw tooLarge();
          chunks.push(chunk);
        }
        return JSON.parse(Buffer.concat(chunks).toString());
      } catch (cause) {
        if (signal.aborted) await engine.query(sql`KILL QUERY WHERE query_id = ${id} ASYNC`).catch(() => {});
        if (cause instanceof Problem) throw cause;
        if (cause instanceof ClickHouseError) throw new EngineError(cause.message, cause.type ?? 'UNKNOWN');
        throw new EngineError(
          `ClickHouse at ${host} does not answer: ${(cause as Error).message}`,
          undefined,
        );
      }
    },
    close: () => client.close(),
  };
}
