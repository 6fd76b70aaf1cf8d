import { MAX_BUCKETS } from '../../metrics/ingest/wire-point.ts';
import { DELIMITED, FIXED64, tag, VARINT, WireReader } from '../../otlp/wire-reader.ts';
import { eachField, readBytes, readValue, type Sample } from './request.ts';

/** Buckets as OTLP has them: one unbroken run. */
export interface Run {
  offset: number;
  counts: number[];
}

/** Its `value` is the sum. */
export interface NativeHistogram extends Sample {
  count: number;
  schema: number;
  zeroThreshold: number;
  zeroCount: number;
  negative: Run;
  positive: Run;
}

/** The numbers of the fields that hold each side's spans. The next holds differences, and the one after that counts. */
const [NEGATIVE, POSITIVE] = [8, 11];

/** Enough for both sides to have the most buckets, each as a float in a span of its own. */
const MAX_BYTES = 64 * MAX_BUCKETS;

const signed = (zigzag: number): number => (zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2);
const isCount = (count: number): boolean => Number.isSafeInteger(count) && count >= 0;

function readSpan(bytes: Buffer): [offset: number, length: number] {
  const reader = new WireReader(bytes);
  const span: [number, number] = [0, 0];
  eachField(reader, bytes.length, (field) => {
    if (field !== tag(1, VARINT) && field !== tag(2, VARINT)) return false;
    span[(field >> 3) - 1] = reader.varint(bytes.length);
    return true;
  });
  return [signed(span[0]), span[1]];
}

/** Checks one side. The result fills in its gaps, which can cost far more than reading it. */
function toRun(spans: Buffer[], differences: number[], floats: number[]): (() => Run) | undefined {
  let count = 0;
  const sent =
    floats.length > 0
      ? floats
      : differences.map((zigzag) => {
          count += signed(zigzag);
          return count;
        });
  const places: number[] = [];
  let [first, width] = [0, 0];
  for (const [index, [offset, length]] of spans.map(readSpan).entries()) {
    const gap = index === 0 ? 0 : offset;
    if (index === 0) first = offset - 1;
    const fits = width + gap + length <= MAX_BUCKETS && places.length + length <= sent.length;
    if (gap < 0 || !fits || Math.abs(offset) >= 2 ** 30) return undefined;
    width += gap;
    for (let bucket = 0; bucket < length; bucket++) places.push(width++);
  }
  if (places.length < sent.length || !sent.every(isCount)) return undefined;
  return () => {
    const counts = new Array<number>(width).fill(0);
    for (const [index, place] of places.entries()) counts[place] = sent[index] as number;
    return { offset: first, counts };
  };
}

/** Gives nothing for a histogram that is malformed, or that OTLP cannot express: custom bounds, or fractional counts. */
export function readHistogram(bytes: Buffer): NativeHistogram | undefined {
  if (bytes.length > MAX_BYTES) return undefined;
  const [reader, end] = [new WireReader(bytes), bytes.length];
  const numbers = Array.from({ length: 17 }, (): number[] => []);
  const spans = new Map<number, Buffer[]>([
    [NEGATIVE, []],
    [POSITIVE, []],
  ]);
  let sum = { value: 0, isStale: false };
  const double = (last: number): number => readValue(reader, last).value;
  eachField(reader, end, (field) => {
    const [number, wireType] = [Math.floor(field / 8), field % 8];
    const list = numbers[number];
    if (list === undefined) return false;
    if (field === tag(3, FIXED64)) sum = readValue(reader, end);
    else if (wireType === VARINT) list.push(reader.varint(end));
    else if (wireType === FIXED64) list.push(double(end));
    else if (wireType !== DELIMITED) return false;
    else if (spans.has(number)) spans.get(number)?.push(readBytes(reader, end));
    else {
      const last = reader.delimited(end);
      while (reader.position < last) list.push(spans.has(number - 1) ? reader.varint(last) : double(last));
    }
    return true;
  });
  const one = (...fields: number[]): number => fields.flatMap((field) => numbers[field] ?? []).at(-1) ?? 0;
  const [negative, positive] = [NEGATIVE, POSITIVE].map((side) =>
    toRun(spans.get(side) ?? [], numbers[side + 1] ?? [], numbers[side + 2] ?? []),
  );
  const [count, schema, zeroCount] = [one(1, 2), signed(one(4)), one(6, 7)];
  if (!(negative && positive && isCount(count) && isCount(zeroCount) && schema >= -4 && schema <= 8))
    return undefined;
  return {
    ...sum,
    timeMs: one(15),
    count,
    schema,
    zeroThreshold: one(5),
    zeroCount,
    negative: negative(),
    positive: positive(),
  };
}
