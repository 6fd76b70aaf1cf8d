import { ByteBuffer } from './byte-buffer.ts';

/** How much a column may grow after a `mark`. A value that is sent once can be written for each of many rows. */
const MAX_GROWTH_BYTES = 128 * 2 ** 20;

/** Collects one column in ClickHouse's Native layout. */
export interface ColumnWriter {
  readonly rows: number;
  /** Remembers the present end of the column. */
  mark(): void;
  /** Drops all that was added since `mark`. */
  rollback(): void;
  /** Native puts the headers of all the nested columns first, and then their data. */
  writeHeader(out: ByteBuffer): void;
  /** Moves the rows to `out`, which leaves the column empty. */
  drain(out: ByteBuffer): void;
}

/** Columns whose rows lie end to end in one buffer. */
abstract class FlatWriter implements ColumnWriter {
  rows = 0;
  protected readonly data = new ByteBuffer();
  private markedRows = 0;
  private markedBytes = 0;

  mark(): void {
    this.markedRows = this.rows;
    this.markedBytes = this.data.length;
    this.data.limit = this.data.length + MAX_GROWTH_BYTES;
  }

  rollback(): void {
    this.rows = this.markedRows;
    this.data.length = this.markedBytes;
  }

  writeHeader(_out: ByteBuffer): void {}

  drain(out: ByteBuffer): void {
    out.append(this.data);
    this.data.clear();
    this.rows = 0;
  }
}

export class Int8Writer extends FlatWriter {
  push(value: number): void {
    this.data.uint8(value);
    this.rows++;
  }
}

export class Int32Writer extends FlatWriter {
  push(value: number): void {
    this.data.uint32(value);
    this.rows++;
  }
}

/** Any column of eight bytes a row, whether they are a number, a time or an id. */
export class Int64Writer extends FlatWriter {
  /** Exact for whole numbers from 0 to 2^53. */
  push(value: number): void {
    this.pushHalves(value >>> 0, Math.floor(value / 2 ** 32));
  }

  pushHalves(low: number, high: number): void {
    this.data.uint64(low, high);
    this.rows++;
  }

  pushFrom(source: DataView, start: number): void {
    this.pushHalves(source.getInt32(start, true), source.getInt32(start + 4, true));
  }
}

export class Float64Writer extends FlatWriter {
  push(value: number): void {
    this.data.float64(value);
    this.rows++;
  }
}

export class Bytes16Writer extends FlatWriter {
  pushFrom(source: DataView, start: number): void {
    this.data.copy(source, start, start + 16);
    this.rows++;
  }

  /** Eight bytes from each of two places. Without a first place, its half is zeroes. */
  pushPair(source: DataView, first: number | undefined, second: number): void {
    if (first === undefined) this.data.uint64(0, 0);
    else this.data.copy(source, first, first + 8);
    this.data.copy(source, second, second + 8);
    this.rows++;
  }
}

export class StringWriter extends FlatWriter {
  push(text: string): void {
    this.data.text(text);
    this.rows++;
  }

  pushDigits(value: number): void {
    this.data.digits(value);
    this.rows++;
  }

  pushFrom(source: DataView, start: number, end: number): void {
    this.data.varint(end - start);
    this.data.copy(source, start, end);
    this.rows++;
  }
}

const DICTIONARY_FORMAT_VERSION = 1;
/** Says that indexes take 32 bits, and that the block brings a dictionary of its own. */
const DICTIONARY_FLAGS = 2 | (1 << 9) | (1 << 10);

/** `LowCardinality(String)`. Fastest when equal values are the very same string, as interned ones are. */
export class DictionaryWriter extends FlatWriter {
  private readonly indexes = new Map<string, number>();
  private readonly dictionary = new StringWriter();
  private lastText: string | undefined;
  private lastIndex = 0;

  push(text: string): void {
    if (text !== this.lastText) {
      this.lastText = text;
      this.lastIndex = this.indexes.get(text) ?? this.define(text);
    }
    this.data.uint32(this.lastIndex);
    this.rows++;
  }

  override rollback(): void {
    super.rollback();
    // Otherwise the next `drain` empties the dictionary.
    if (this.rows === 0 && this.dictionary.rows > 0) this.drainDictionary(new ByteBuffer());
  }

  override writeHeader(out: ByteBuffer): void {
    out.uint64(DICTIONARY_FORMAT_VERSION, 0);
  }

  override drain(out: ByteBuffer): void {
    // Inside arrays that are all empty, not even the dictionary is written.
    if (this.rows === 0) return;
    out.uint64(DICTIONARY_FLAGS, 0);
    out.uint64(this.dictionary.rows, 0);
    this.drainDictionary(out);
    out.uint64(this.rows, 0);
    super.drain(out);
  }

  private drainDictionary(out: ByteBuffer): void {
    this.dictionary.drain(out);
    this.indexes.clear();
    this.lastText = undefined;
  }

  private define(text: string): number {
    const index = this.dictionary.rows;
    this.indexes.set(text, index);
    this.dictionary.push(text);
    return index;
  }
}

/** Push to each of `fields`, once for each tuple. */
export class TupleWriter<Fields extends Record<string, ColumnWriter>> implements ColumnWriter {
  private readonly members: ColumnWriter[];

  constructor(readonly fields: Fields) {
    this.members = Object.values(fields);
  }

  get rows(): number {
    return (this.members[0] as ColumnWriter).rows;
  }

  mark(): void {
    for (const member of this.members) member.mark();
  }

  rollback(): void {
    for (const member of this.members) member.rollback();
  }

  writeHeader(out: ByteBuffer): void {
    for (const member of this.members) member.writeHeader(out);
  }

  drain(out: ByteBuffer): void {
    for (const member of this.members) member.drain(out);
  }
}

/** An `Array`, or a `Map`, which Native writes as an array of pairs. Push to `items`, then call `endRow`. */
export class ArrayWriter<Items extends ColumnWriter> extends FlatWriter {
  constructor(readonly items: Items) {
    super();
  }

  endRow(): void {
    this.data.uint64(this.items.rows, 0);
    this.rows++;
  }

  override mark(): void {
    super.mark();
    this.items.mark();
  }

  override rollback(): void {
    super.rollback();
    this.items.rollback();
  }

  override writeHeader(out: ByteBuffer): void {
    this.items.writeHeader(out);
  }

  override drain(out: ByteBuffer): void {
    super.drain(out);
    this.items.drain(out);
  }
}
