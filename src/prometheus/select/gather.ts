// Sorts the engine's rows into series. Grouped by the engine they cost no less, and lose their order.
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { listAt, type NativeColumn, readNative } from '../../clickhouse/native-reader.ts';
import { join, type Sql, sql } from '../../clickhouse/sql.ts';
import { sumBy } from '../../lists/lists.ts';
import { getOrMake } from '../../promql/maps.ts';
import { zeroes } from '../../promql/slab.ts';
import type { Reading } from '../../rollup/reading.ts';

/** The same process acknowledges ingest, so it is given a turn after this many rows. */
const ROWS_A_TURN = 500_000;

/** One is cut up while the next is read. More would only take memory, since each uses all cores. */
const ANSWERS_AT_ONCE = 2;

/** What to read of rows that also have `series`. */
export interface Wanted<Name extends string> {
  numbers: Record<Name | 'times', Sql>;
  /** A condition that few rows meet. */
  stale?: Sql;
  /** Lists of numbers. */
  details?: Sql[];
}

/** The rows of one series, in the order of `times`. Without `stale`, none is. */
export type Gathered<Name extends string> = Record<Name | 'times', Float64Array> & {
  stale?: Uint8Array;
  details?: number[][][];
};

interface Block {
  numbers: DataView[];
  stale?: Uint8Array;
  details: NativeColumn[];
}

/** Rows of one series that lie together in a block. */
interface Piece {
  block: Block;
  from: number;
  to: number;
  firstTime: number;
}

function cutIntoPieces(ids: DataView, block: Block, pieces: Map<bigint, Piece[]>): void {
  const rows = ids.byteLength / 8;
  const times = block.numbers[0] as DataView;
  for (let from = 0, to = 1; from < rows; from = to++) {
    const [low, high] = [ids.getInt32(8 * from), ids.getInt32(8 * from + 4)];
    while (to < rows && ids.getInt32(8 * to) === low && ids.getInt32(8 * to + 4) === high) to++;
    const piece = { block, from, to, firstTime: times.getFloat64(8 * from, true) };
    getOrMake(pieces, ids.getBigUint64(8 * from, true), () => []).push(piece);
  }
}

function joinNumbers(pieces: Piece[], column: number, size: number): Float64Array {
  const all = zeroes(size);
  let at = 0;
  for (const { block, from, to } of pieces) {
    const numbers = block.numbers[column] as DataView;
    for (let row = from; row < to; row++) all[at++] = numbers.getFloat64(8 * row, true);
  }
  return all;
}

function joinStale(pieces: Piece[], size: number): Uint8Array | undefined {
  if (!pieces.some(({ block, from, to }) => block.stale?.subarray(from, to).includes(1))) return undefined;
  const all = new Uint8Array(size);
  let at = 0;
  for (const { block, from, to } of pieces) {
    if (block.stale) all.set(block.stale.subarray(from, to), at);
    at += to - from;
  }
  return all;
}

function joinDetails(pieces: Piece[]): number[][][] {
  const all: number[][][] = [];
  for (const { block, from, to } of pieces) {
    for (let row = from; row < to; row++) all.push(block.details.map((column) => listAt(column, row)));
  }
  return all;
}

/** The positions by ascending time, or nothing if they ascend already, as they do unless some came late. */
export function orderOf(times: Float64Array): number[] | undefined {
  for (let index = 1; index < times.length; index++) {
    if ((times[index] as number) < (times[index - 1] as number))
      return [...times.keys()].sort((a, b) => (times[a] as number) - (times[b] as number));
  }
  return undefined;
}

function joinPieces<Name extends string>(pieces: Piece[], names: string[]): Gathered<Name> {
  pieces.sort((a, b) => a.firstTime - b.firstTime);
  const size = sumBy(pieces, ({ from, to }) => to - from);
  const joined: Record<string, Float64Array | Uint8Array | number[][][] | undefined> = {
    stale: joinStale(pieces, size),
    details: pieces[0]?.block.details.length ? joinDetails(pieces) : undefined,
  };
  names.forEach((name, column) => {
    joined[name] = joinNumbers(pieces, column, size);
  });
  const order = orderOf(joined.times as Float64Array);
  if (order === undefined) return joined as Gathered<Name>;
  const inOrder = Object.entries(joined as Record<string, Float64Array | undefined>).map(([name, all]) => [
    name,
    all?.map((_, index) => all[order[index] as number] as number),
  ]);
  return Object.fromEntries(inOrder);
}

/** By the id of each series. The sources hold different rows. */
export async function gather<Name extends string>(
  reading: Reading,
  sources: Sql[],
  { numbers: { times, ...others }, stale = sql`false`, details = [] }: Wanted<Name>,
): Promise<Map<string, Gathered<Name>>> {
  const numbers: Record<string, Sql> = { times, ...others };
  const names = Object.keys(numbers);
  const columns = join([
    ...Object.values(numbers).map((column) => sql`toFloat64(${column})`),
    ...details.map((column) => sql`CAST(${column}, 'Array(Float64)')`),
  ]);
  const pieces = new Map<bigint, Piece[]>();
  const read = async (rows: Sql): Promise<void> => {
    // The limit on the bytes of an answer still holds.
    const bytes = await reading.queryNative(sql`
      SELECT series, toUInt8(${stale}), ${columns} FROM ${rows} SETTINGS max_result_rows = 0`);
    for (const block of readNative(bytes)) {
      const [ids, marks, ...rest] = block.columns as [NativeColumn, NativeColumn, ...NativeColumn[]];
      const flags = Buffer.from(marks.numbers.buffer, marks.numbers.byteOffset, block.rows);
      const parts = {
        numbers: rest.slice(0, names.length).map((column) => column.numbers),
        stale: flags.includes(1) ? flags : undefined,
        details: rest.slice(names.length),
      };
      cutIntoPieces(ids.numbers, parts, pieces);
    }
  };
  const limit = pLimit(ANSWERS_AT_ONCE);
  await Promise.all(sources.map((rows) => limit(read, rows)));

  const found = new Map<string, Gathered<Name>>();
  let rows = 0;
  for (const [id, own] of pieces) {
    const series = joinPieces<Name>(own, names);
    found.set(String(id), series);
    rows += series.times.length * (1 + 10 * details.length);
    if (rows > ROWS_A_TURN) rows = await nextTurn(0);
  }
  return found;
}
