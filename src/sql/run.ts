import { Problem } from '../api/problem.ts';
import { EngineError } from '../clickhouse/errors.ts';
import type { Context } from '../feature/feature.ts';
import type { Values } from '../feature/options.ts';
import type { Table } from '../schema/tables.ts';
import type { SqlAnswer } from './answers.ts';
import { openEmbeddedReader } from './embedded-reader.ts';
import type { sqlOptions } from './options.ts';
import { MAX_MEMORY, type Reader, tooLarge } from './reader.ts';
import { openAsRestrictedUser } from './restricted-user.ts';
import { removeSnapshot, takeSnapshot } from './snapshot.ts';
import { confine, namesIn } from './statement.ts';

export type SqlConfig = Values<typeof sqlOptions> & { dataDir: string; clickhouseUrl: string | undefined };

/** The engine looks at its clock only between blocks. This long after the limit, it is stopped from outside. */
const GRACE_SECONDS = 2;
const START_SECONDS = 60;

/** Runs one SELECT on the tables of telemetry. Calls must not overlap. */
export async function runSql(
  context: Context<SqlConfig>,
  text: string,
  unwanted: AbortSignal,
): Promise<SqlAnswer> {
  const { storage, config } = context;
  const tables = storage.tables.filter((table) => 'signal' in table);
  const deadline = new AbortController();
  const signal = AbortSignal.any([unwanted, deadline.signal]);
  const allow = (seconds: number) => setTimeout(() => deadline.abort(), seconds * 1000);
  let timer = allow(START_SECONDS);
  let reader: Reader | undefined;
  try {
    signal.throwIfAborted();
    await storage.schema();
    reader = await openReader(context, text, tables, signal);
    const statement = await confine(reader, text, signal);
    clearTimeout(timer);
    timer = allow(config.sqlTimeLimit + GRACE_SECONDS);
    const { meta, data, totals } = await reader.run(statement, signal);
    return { columns: meta, rows: totals ? [...data, totals] : data };
  } catch (error) {
    if (unwanted.aborted) throw new Problem(503, 'The statement was cancelled.');
    if (deadline.signal.aborted) throw tooSlow(config);
    throw error instanceof EngineError ? explain(error, config, tables) : error;
  } finally {
    clearTimeout(timer);
    await reader?.close();
    if (storage.engine.kind === 'embedded') await removeSnapshot(config.dataDir);
  }
}

async function openReader(
  { storage: { engine }, config }: Context<SqlConfig>,
  text: string,
  tables: Table[],
  signal: AbortSignal,
): Promise<Reader> {
  const { dataDir, clickhouseUrl: url, sqlUser: login, sqlTimeLimit: seconds } = config;
  if (url === undefined) {
    const named = namesIn(text).filter((name) => tables.some((table) => table.name === name));
    return openEmbeddedReader(await takeSnapshot(engine, dataDir, named), seconds);
  }
  if (login === undefined)
    throw new Problem(
      409,
      'On a ClickHouse server, SQL needs a user who can only read telemetry. Start Truespan with --sql-user name:password.',
    );
  return openAsRestrictedUser({ engine, url, login, seconds, tables, signal });
}

const tooSlow = ({ sqlTimeLimit }: SqlConfig): Problem =>
  new Problem(422, `The statement ran past its limit of ${sqlTimeLimit} s. Narrow it, above all by time.`);

function explain(error: EngineError, config: SqlConfig, tables: Table[]): Error {
  const { type, failure } = error;
  if (failure === 'unavailable') return error;
  if (type === 'TIMEOUT_EXCEEDED' || type === 'TOO_SLOW') return tooSlow(config);
  if (type === 'MEMORY_LIMIT_EXCEEDED')
    return new Problem(422, `The statement needs more than its ${MAX_MEMORY / 2 ** 30} GiB of memory.`);
  if (failure === 'exhausted') return tooLarge();
  const message = error.message
    .replace(/^Query failed: |Code: \d+\. DB::Exception: /g, '')
    .replace(/:? In scope SELECT\s+formatQuerySingleLine.*/s, '');
  const unreadable = type === 'UNKNOWN_TABLE' || type === 'ACCESS_DENIED';
  return new Problem(
    400,
    unreadable
      ? `${message} The tables of telemetry are: ${tables.map(({ name }) => name).join(', ')}.`
      : message,
  );
}
