import {
  ArrayWriter,
  Bytes16Writer,
  type ColumnWriter,
  DictionaryWriter,
  Float64Writer,
  Int8Writer,
  Int32Writer,
  Int64Writer,
  StringWriter,
  TupleWriter,
} from '../clickhouse/column-writers.ts';
import { sumsByKey } from '../clickhouse/sums-by-key.ts';

/**
 * The codec of each kind of column. Higher ZSTD levels save a few percent of disk for a multiple of the CPU,
 * and that CPU is paid again at every merge.
 */
const CODECS = {
  time: 'Delta, T64, ZSTD(1)',
  count: 'T64, ZSTD(1)',
  duration: 'T64, ZSTD(1)',
  /** T64 does not take 128 bits. */
  total: 'ZSTD(1)',
  /** From a bounded set of values, so it may be LowCardinality and part of a key. */
  label: 'ZSTD(1)',
  /** Free text: never LowCardinality, and never part of a key. */
  text: 'ZSTD(1)',
  /** Repeats in nearby rows, as a trace id does. */
  id: 'ZSTD(1)',
  list: 'ZSTD(1)',
  labels: 'ZSTD(1)',
  /** Runs that climb steadily, and that other runs repeat. T64 would hide the repeats from ZSTD. */
  running: 'Delta, ZSTD(1)',
  /** Level 1 misses many repeats of eight bytes: a column that is nearly all one value took 17 times the disk. */
  float: 'ZSTD(3)',
} as const;

export type ColumnKind = keyof typeof CODECS;

/** A column's type. Only the values and functions below make one, so there is no way to write `Nullable`. */
export interface Column<Kind extends ColumnKind = ColumnKind, Writer extends ColumnWriter = ColumnWriter> {
  readonly kind: Kind;
  readonly type: string;
  readonly codec: string;
  /** The least that is compressed at once, where that is not the table's usual amount. */
  readonly blockBytes?: number;
  writer(): Writer;
}

export type Columns = Record<string, Column>;
export type Writers<C extends Columns> = { [Name in keyof C]: ReturnType<C[Name]['writer']> };

function column<Kind extends ColumnKind, Writer extends ColumnWriter>(
  kind: Kind,
  type: string,
  writer: () => Writer,
): Column<Kind, Writer> {
  return { kind, type, codec: CODECS[kind], writer };
}

export const nanosecond = column('time', "DateTime64(9, 'UTC')", () => new Int64Writer());
export const second = column('time', "DateTime('UTC')", () => new Int32Writer());
/** Nanoseconds, of either sign. */
export const duration = column('duration', 'Int64', () => new Int64Writer());
export const count32 = column('count', 'UInt32', () => new Int32Writer());
export const count64 = column('count', 'Int64', () => new Int64Writer());
/** For rows that are ordered by series, so that each series is a run. */
export const runningNanosecond = { ...nanosecond, codec: CODECS.running };
export const runningSecond = { ...second, codec: CODECS.running };
export const runningTotal = column('running', 'Int64', () => new Int64Writer());
export const float64 = column('float', 'Float64', () => new Float64Writer());
/** A number that grows with each write, and that many rows share. */
export const serial = column('id', 'Int64', () => new Int64Writer());
export const label = column('label', 'LowCardinality(String)', () => new DictionaryWriter());
export const text = column('text', 'String', () => new StringWriter());
/** Text that tells rows apart, such as the name of a table. */
export const name = column('id', 'String', () => new StringWriter());
export const traceId = column('id', 'FixedString(16)', () => new Bytes16Writer());
export const spanIdPair = column('id', 'FixedString(16)', () => new Bytes16Writer());
export const hash64 = column('id', 'UInt64', () => new Int64Writer());

/**
 * For a column whose values come back thousands of rows apart. It is the same CPU for less disk, but a reader of one
 * row must decompress four times as much.
 */
export function inLargeBlocks<C extends Column>(column: C): C {
  return { ...column, blockBytes: 2 ** 18 };
}

/** The id of a row that many records share. Level 1 misses repeats of eight bytes in large blocks. */
export const sharedId = inLargeBlocks({ ...hash64, codec: CODECS.float });

/** One of a fixed list of names, written as its position in the list. */
export function choice(names: readonly string[]): Column<'label', Int8Writer> {
  const members = names.map((member, index) => `'${member}' = ${index}`);
  return column('label', `Enum8(${members.join(', ')})`, () => new Int8Writer());
}

export function writersOf<C extends Columns>(columns: C): Writers<C> {
  return Object.fromEntries(
    Object.entries(columns).map(([key, { writer }]) => [key, writer()]),
  ) as Writers<C>;
}

/** Names and types, as inside `CREATE TABLE` or `Tuple`. */
export function structureOf(columns: Columns): string {
  return Object.entries(columns)
    .map(([key, { type }]) => `${key} ${type}`)
    .join(', ');
}

export type ListWriter<C extends Columns> = ArrayWriter<TupleWriter<Writers<C>>>;

function listWriter<C extends Columns>(fields: C): () => ListWriter<C> {
  return () => new ArrayWriter(new TupleWriter(writersOf(fields)));
}

export function listOf<C extends Columns>(fields: C): Column<'list', ListWriter<C>> {
  return column('list', `Array(Tuple(${structureOf(fields)}))`, listWriter(fields));
}

export function arrayOf<Writer extends ColumnWriter>(
  item: Column<ColumnKind, Writer>,
): Column<'list', ArrayWriter<Writer>> {
  return column('list', `Array(${item.type})`, () => new ArrayWriter(item.writer()));
}

/** A list of numbers, compressed as a column of them would be. */
export function numbersOf<Writer extends ColumnWriter>(
  item: Column<ColumnKind, Writer>,
): Column<'list', ArrayWriter<Writer>> {
  return { ...arrayOf(item), codec: item.codec };
}

export const labelsByName = column(
  'labels',
  `Map(${label.type}, ${label.type})`,
  listWriter({ key: label, value: label }),
);

export const textsByName = column(
  'list',
  `Map(${label.type}, ${text.type})`,
  listWriter({ key: label, value: text }),
);

/** A column that only a view fills, so no decoder has a writer for it. */
export type ComputedColumn = Pick<Column, 'kind' | 'type' | 'codec' | 'blockBytes'>;

export const smallNumber: ComputedColumn = { kind: 'count', type: 'UInt16', codec: CODECS.count };
/** Sorted hashes lie close together, so they are stored as differences. */
export const sortedHash32: ComputedColumn = { kind: 'id', type: 'UInt32', codec: CODECS.time };

/** A column of an aggregate. It holds signed integers, which add up exactly in any order and can be subtracted. */
export interface Measure extends ComputedColumn {
  /** Each of these turns one expression into another. */
  sum(values: string): string;
  /** A cheaper `sum`, for no more rows than one batch has. */
  sumOfBatch?(values: string): string;
  negate(value: string): string;
  isNotZero(value: string): string;
}

export function sumOf(type: 'Int64' | 'Int128'): Measure {
  const kind = type === 'Int64' ? 'count' : 'total';
  return {
    kind,
    type: `SimpleAggregateFunction(sum, ${type})`,
    codec: CODECS[kind],
    sum: (values) => `sum(${values})`,
    negate: (value) => `-${value}`,
    isNotZero: (value) => `${value} != 0`,
  };
}

/** A sum for each bucket. */
export const histogram: Measure = {
  kind: 'count',
  type: 'SimpleAggregateFunction(sumMap, Map(UInt16, Int64))',
  codec: CODECS.count,
  sum: (values) => `sumMap(${values})`,
  sumOfBatch: (values) => `mapFromArrays(${sumsByKey(`mapKeys(${values})`, `mapValues(${values})`)})`,
  negate: (value) => `mapApply((bucket, total) -> (bucket, -total), ${value})`,
  isNotZero: (value) => `arrayExists(total -> total != 0, mapValues(${value}))`,
};
