import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Problem } from '../api/problem.ts';
import { bySignal } from '../api/signals.ts';
import { at, type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { systemRows } from '../cluster/nodes.ts';
import { secondOf } from '../derived/buckets.ts';
import { isAggregate, isTimed, partitionOf } from '../schema/ddl.ts';
import { FORMAT_VERSION } from '../schema/ledger.ts';
import { formatRetention } from '../schema/retention.ts';
import { isRaw } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import type { Table } from '../schema/tables.ts';
import { formatInstant } from '../time/text.ts';
import { fromSeconds, now } from '../time/time.ts';
import type { Chunk, Outline, Source, Unsettled } from './answers.ts';
import {
  columnsOf,
  currentRows,
  DAY_SECONDS,
  inChunk,
  keyHash,
  movedTables,
  type Tally,
  tableOf,
  tally,
} from './chunks.ts';
import { markSerial, minutesUnsettledSince } from './marks.ts';

/** Before compression, and well within what one answer may hold. A raw chunk is never less than one batch. */
const CHUNK_BYTES = 32 * 2 ** 20;

type Extent = Tally & { firstSecond: number; lastSecond: number };
const EXTENT = sql`toUInt32(toDateTime(min(time))) AS firstSecond, toUInt32(toDateTime(max(time))) AS lastSecond`;

/** Reads a store that may be taking in telemetry meanwhile. Raw rows are those of the batches that `list` saw. */
export class StoreSource implements Source {
  constructor(
    private readonly storage: Storage,
    /** Returns when what has been acknowledged is stored and marked. */
    private readonly flush: () => Promise<void>,
    private readonly chunkBytes = CHUNK_BYTES,
  ) {}

  async outline(): Promise<Outline> {
    await this.flush();
    const { coverage, retention } = await this.storage.schema();
    const takenAt = now();
    const serial = await markSerial(this.storage.engine);
    const days = new Set<number>();
    const tables: Outline['tables'] = [];
    for (const table of movedTables(this.storage)) {
      const columns = Object.fromEntries(
        Object.entries(table.stored).map(([name, { type }]) => [name, type]),
      );
      if (!isTimed(table)) {
        tables.push({ name: table.name, columns, keptFrom: 0 });
        continue;
      }
      const [kept, gap] = [coverage.keptFrom(table, takenAt), coverage.gap(table)];
      tables.push({
        name: table.name,
        columns,
        keptFrom: coverage.hadRowsBefore(table.signal, kept) ? secondOf(kept) : 0,
        gap: gap && { from: secondOf(gap.from), to: secondOf(gap.to) },
      });
      // A daily partition knows its own first time, and is not read.
      const rows = await this.query<{ day: number }>(sql`
        SELECT toUInt32(toStartOfDay(min(time))) AS day FROM ${trusted(table.name)}
        GROUP BY ${trusted(table.partition === 'day' ? partitionOf(table) : 'toDate(time)')} HAVING max(time) >= ${at(kept)}`);
      for (const { day } of rows) days.add(day);
    }
    return {
      format: FORMAT_VERSION,
      takenAt: formatInstant(takenAt),
      markSerial: serial,
      retention: bySignal((signal) => formatRetention(retention[signal])),
      tables,
      days: [...days].sort((a, b) => a - b),
    };
  }

  async list(day: number | undefined): Promise<Chunk[]> {
    const { coverage } = await this.storage.schema();
    const window = day === undefined ? undefined : { from: day, to: day + DAY_SECONDS };
    const tables = movedTables(this.storage).filter((table) =>
      isTimed(table) ? window && coverage.keptFrom(table, now()) < fromSeconds(window.to) : !window,
    );
    const rowsAChunk = await this.rowsAChunk();
    const chunks = new Map<Table, Chunk[]>();
    const add = async (table: Table): Promise<void> => {
      const size = rowsAChunk.get(table.name) ?? Infinity;
      chunks.set(
        table,
        await (isRaw(table) ? this.byBatch(table, window, size) : this.byKey(table, window, size)),
      );
    };
    // With no insert in flight, each batch is whole, and rollups count just the batches that are listed.
    for (const raw of tables.filter(isRaw)) {
      await this.storage.lease(async () => {
        for (const table of tables)
          if (table === raw || (isAggregate(table) && table.shape.raw === raw)) await add(table);
      });
    }
    // Side rows are stored before the raw rows that name them, so they are looked for after.
    for (const table of tables) if (!chunks.has(table)) await add(table);
    return tables.flatMap((table) => chunks.get(table) ?? []);
  }

  async read(chunk: Chunk): Promise<Buffer> {
    const table = tableOf(this.storage, chunk);
    await this.storage.schema();
    const rows = sql`${currentRows(table)} WHERE ${inChunk(table, chunk)}`;
    const bytes = await this.storage.engine.queryNative(sql`SELECT ${columnsOf(table)} FROM ${rows}`);
    if (isRaw(table)) {
      // A target takes a batch for whole once it has any of it.
      const [now] = await this.query<Tally>(sql`SELECT ${tally(table)} FROM ${rows}`);
      if (now?.tallyDigest !== chunk.digest) {
        throw new Problem(
          409,
          `Rows of ${table.name} arrived late or expired while they were being read. Run the command again.`,
        );
      }
    }
    return promisify(gzip)(bytes, { level: 1 });
  }

  async unsettled(serial: string): Promise<Unsettled> {
    await this.flush();
    return minutesUnsettledSince(this.storage, serial);
  }

  /** A power of two, so that it seldom differs from one run to the next, and the same chunks are found again. */
  private async rowsAChunk(): Promise<Map<string, number>> {
    const rows = await this.query<{ table: string; width: number }>(sql`
      SELECT table, greatest(sum(data_uncompressed_bytes) / sum(rows), 32) AS width
      FROM ${systemRows(this.storage.engine, 'parts')} WHERE active AND rows > 0 GROUP BY table`);
    return new Map(
      rows.map(({ table, width }) => [
        table,
        Math.min(2 ** Math.floor(Math.log2(this.chunkBytes / width)), 2 ** 19),
      ]),
    );
  }

  private async byBatch(table: Table, window: Chunk['window'], size: number): Promise<Chunk[]> {
    const batches = await this.query<Extent & { batch: string }>(sql`
      SELECT batch, ${tally(table)}, ${EXTENT} FROM ${trusted(table.name)} WHERE ${inChunk(table, { window })}
      GROUP BY batch ORDER BY batch`);
    const chunks: Required<Omit<Chunk, 'slice'>>[] = [];
    for (const {
      batch,
      tallyCount: count,
      tallyDigest: digest,
      firstSecond: first,
      lastSecond: last,
    } of batches) {
      const open = chunks.at(-1);
      if (open === undefined || open.count + Number(count) > size) {
        chunks.push({
          table: table.name,
          window: { from: first, to: last + 1 },
          batches: [batch, batch],
          count: Number(count),
          digest,
        });
        continue;
      }
      open.window = { from: Math.min(open.window.from, first), to: Math.max(open.window.to, last + 1) };
      open.batches[1] = batch;
      open.count += Number(count);
      open.digest = String(BigInt(open.digest) + BigInt(digest));
    }
    return chunks;
  }

  private async byKey(table: Table, window: Chunk['window'], size: number): Promise<Chunk[]> {
    const where = inChunk(table, { window });
    const [stored] = await this.query<{ rows: string }>(
      sql`SELECT count() AS rows FROM ${trusted(table.name)} WHERE ${where}`,
    );
    if (Number(stored?.rows) === 0) return [];
    const slices = 2 ** Math.ceil(Math.log2(Math.max(Number(stored?.rows) / size, 1)));
    const found = await this.query<Extent & { sliceIndex: number }>(sql`
      SELECT toUInt32(${keyHash(table)} % ${slices}) AS sliceIndex, ${tally(table)}${isAggregate(table) ? sql`, ${EXTENT}` : sql``}
      FROM ${currentRows(table)} WHERE ${where} GROUP BY sliceIndex ORDER BY sliceIndex`);
    return found.map(({ sliceIndex, tallyCount, tallyDigest, firstSecond, lastSecond }) => ({
      table: table.name,
      window: isAggregate(table) ? { from: firstSecond, to: lastSecond + 1 } : window,
      slice: [sliceIndex, slices],
      count: Number(tallyCount),
      digest: tallyDigest,
    }));
  }

  private query<Row>(query: Sql): Promise<Row[]> {
    return this.storage.engine.query<Row>(query);
  }
}
