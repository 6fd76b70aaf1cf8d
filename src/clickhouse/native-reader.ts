/** One column of a block. Its numbers lie one after another, little-endian. */
export interface NativeColumn {
  numbers: DataView;
  /** Of an array: where each row's numbers end, as a UInt64. */
  ends?: DataView;
}

export interface NativeBlock {
  rows: number;
  columns: NativeColumn[];
}

const WIDTHS: Record<string, number> = { UInt8: 1, UInt64: 8, Float64: 8, 'Array(Float64)': 8 };

/** Finds the columns of an answer in the Native format, without copying them. It takes only the types in `WIDTHS`. */
export function* readNative(bytes: Buffer): Generator<NativeBlock> {
  let at = 0;
  const varint = (): number => {
    const byte = bytes.readUInt8(at++);
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  const take = (length: number): DataView => {
    at += length;
    if (at > bytes.length) throw new RangeError('An answer of the engine ends within a column.');
    return new DataView(bytes.buffer, bytes.byteOffset + at - length, length);
  };
  const text = (): string => {
    const { byteLength } = take(varint());
    return bytes.toString('utf8', at - byteLength, at);
  };

  while (at < bytes.length) {
    const [count, rows] = [varint(), varint()];
    const columns = Array.from({ length: count }, (): NativeColumn => {
      const [name, type] = [text(), text()];
      const width = WIDTHS[type];
      if (width === undefined) throw new TypeError(`The column ${name} is of type ${type}.`);
      if (!type.startsWith('Array') || rows === 0) return { numbers: take(rows * width) };
      const ends = take(rows * 8);
      return { ends, numbers: take(endOf(ends, rows - 1) * width) };
    });
    if (rows > 0) yield { rows, columns };
  }
}

/** No block has 2^32 numbers. */
const endOf = (ends: DataView, row: number): number => (row < 0 ? 0 : ends.getUint32(8 * row, true));

/** One row of an `Array(Float64)`. */
export function listAt({ numbers, ends }: NativeColumn, row: number): number[] {
  const list: number[] = [];
  const end = endOf(ends as DataView, row);
  for (let index = endOf(ends as DataView, row - 1); index < end; index++)
    list.push(numbers.getFloat64(8 * index, true));
  return list;
}
