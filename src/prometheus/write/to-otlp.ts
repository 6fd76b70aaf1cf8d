import { groupBy } from '../../lists/lists.ts';
import { OtlpError, tooLarge } from '../../otlp/errors.ts';
import { MAX_REQUEST_BYTES } from '../../otlp/limits.ts';
import { DELIMITED, FIXED64, tag, VARINT } from '../../otlp/wire-reader.ts';
import { WireWriter } from '../../otlp/wire-writer.ts';
import { WRITTEN_SCOPE } from '../names.ts';
import { type NativeHistogram, type Run, readHistogram } from './histogram.ts';
import type { Exemplar, Label, Sample, Written } from './request.ts';

const [NAME, JOB, SERVICE, SCOPE] = ['__name__', 'job', 'service.name', WRITTEN_SCOPE].map((text) =>
  Buffer.from(text),
) as [Buffer, Buffer, Buffer, Buffer];

/** Samples carry no type. It only decides what the tiers keep: gains for a counter, and readings for all else. */
const COUNTER_NAME = /_(total|count|sum|bucket)$/;

/** In a request. The gaps between a histogram's spans count, so a few bytes can stand for thousands. */
const MAX_BUCKETS_IN_ALL = 8_000_000;

const CUMULATIVE = 2;
const NO_RECORDED_VALUE = 1;

/** The fields of OTLP's exemplar, by the labels that hold them in hex. */
const IDS = new Map([
  ['trace_id', { field: 5, pattern: /^(?!0+$)[0-9a-f]{32}$/ }],
  ['span_id', { field: 4, pattern: /^(?!0+$)[0-9a-f]{16}$/ }],
]);

/** The numbers of the fields that differ between OTLP's kinds of point. */
const NUMBER_POINT = { attribute: 7, flags: 8, exemplar: 5 };
const EXPONENTIAL_POINT = { attribute: 1, flags: 10, exemplar: 11 };

const labelValue = ({ labels }: Written, wanted: Buffer): Buffer | undefined =>
  labels.find(([name]) => name.equals(wanted))?.[1];

class OtlpWriter extends WireWriter {
  private bucketsRead = 0;

  read(bytes: Buffer): NativeHistogram | undefined {
    const histogram = readHistogram(bytes);
    this.bucketsRead += histogram ? histogram.positive.counts.length + histogram.negative.counts.length : 0;
    if (this.bucketsRead <= MAX_BUCKETS_IN_ALL) return histogram;
    throw new OtlpError(
      'too_large',
      `The request has more than ${MAX_BUCKETS_IN_ALL} buckets. Send smaller batches.`,
    );
  }

  message(field: number, write: () => void): void {
    this.varint(tag(field, DELIMITED));
    const start = this.open();
    // Each sample repeats its series' labels here, so a small request could grow without end.
    if (start > MAX_REQUEST_BYTES) throw tooLarge();
    write();
    this.close(start);
  }

  text(field: number, bytes: Buffer): void {
    this.varint(tag(field, DELIMITED));
    this.delimited(bytes, 0, bytes.length);
  }

  small(field: number, value: number): void {
    this.varint(tag(field, VARINT));
    this.varint(value);
  }

  signed(field: number, value: number): void {
    this.small(field, ((value << 1) ^ (value >> 31)) >>> 0);
  }

  float(field: number, value: number): void {
    this.varint(tag(field, FIXED64));
    this.double(value);
  }

  fixed(field: number, value: bigint): void {
    this.varint(tag(field, FIXED64));
    this.fixed32(Number(value & 0xffffffffn));
    this.fixed32(Number((value >> 32n) & 0xffffffffn));
  }

  /** A time that nanoseconds cannot hold stays far in the future, and is rejected as such. */
  time(field: number, ms: number): void {
    this.fixed(field, BigInt(Math.min(ms, 9e12)) * 1_000_000n);
  }

  attribute(field: number, [name, value]: Label): void {
    this.message(field, () => {
      this.text(1, name);
      this.message(2, () => this.text(1, value));
    });
  }

  exemplar({ timeMs, value, labels }: Exemplar): void {
    this.time(2, timeMs);
    this.float(3, value);
    for (const [name, text] of labels) {
      const id = IDS.get(name.toString());
      if (id?.pattern.test(text.toString())) this.text(id.field, Buffer.from(text.toString(), 'hex'));
      else this.attribute(7, [name, text]);
    }
  }

  buckets(field: number, { offset, counts }: Run): void {
    this.message(field, () => {
      this.signed(1, offset);
      this.message(2, () => {
        for (const count of counts) this.varint64(count >>> 0, Math.floor(count / 2 ** 32));
      });
    });
  }

  histogram({ count, value, schema, zeroCount, zeroThreshold, positive, negative }: NativeHistogram): void {
    this.fixed(4, BigInt(count));
    this.float(5, value);
    this.signed(6, schema);
    this.fixed(7, BigInt(zeroCount));
    this.buckets(8, positive);
    this.buckets(9, negative);
    this.float(14, zeroThreshold);
  }

  /** OTLP keeps exemplars in points, so the last point that has a value takes them all. */
  points<Point extends Sample>(
    series: Written,
    points: Point[],
    fields: typeof NUMBER_POINT,
    write: (point: Point) => void,
  ): void {
    const labels = series.labels.filter(([name]) => !name.equals(NAME));
    const holder = points.findLast(({ isStale }) => !isStale);
    for (const point of points) {
      this.message(1, () => {
        for (const label of labels) this.attribute(fields.attribute, label);
        this.time(3, point.timeMs);
        if (point.isStale) this.small(fields.flags, NO_RECORDED_VALUE);
        else write(point);
        if (point !== holder) return;
        for (const exemplar of series.exemplars) this.message(fields.exemplar, () => this.exemplar(exemplar));
      });
    }
  }

  metric(name: Buffer, field: number, write: () => void): void {
    this.message(2, () => {
      this.text(1, name);
      this.message(field, write);
    });
  }
}

/** Writes a series as OTLP metrics, and gives the number of histograms that it had to leave out. */
function writeSeries(writer: OtlpWriter, series: Written): number {
  const name = labelValue(series, NAME) ?? Buffer.alloc(0);
  const isCounter = COUNTER_NAME.test(name.toString('latin1'));
  if (series.samples.length > 0) {
    writer.metric(name, isCounter ? 7 : 5, () => {
      writer.points(series, series.samples, NUMBER_POINT, ({ value }) => writer.float(4, value));
      if (!isCounter) return;
      writer.small(2, CUMULATIVE);
      writer.small(3, 1);
    });
  }
  const histograms = series.histograms.flatMap((bytes) => writer.read(bytes) ?? []);
  if (histograms.length > 0) {
    writer.metric(name, 10, () => {
      writer.points(series, histograms, EXPONENTIAL_POINT, (histogram) => writer.histogram(histogram));
      writer.small(2, CUMULATIVE);
    });
  }
  return series.histograms.length - histograms.length;
}

/** Every label becomes an attribute of the point, as it is. `job` also names the service. */
export function toOtlp(all: Written[]): { request: Buffer; leftOut: number } {
  const writer = new OtlpWriter(2 ** 16);
  let leftOut = 0;
  for (const group of groupBy(all, (series) => labelValue(series, JOB)?.toString('latin1') ?? '').values()) {
    const job = labelValue(group[0] as Written, JOB);
    writer.message(1, () => {
      writer.message(1, () => job && writer.attribute(1, [SERVICE, job]));
      writer.message(2, () => {
        writer.message(1, () => writer.text(1, SCOPE));
        for (const series of group) leftOut += writeSeries(writer, series);
      });
    });
  }
  return { request: writer.finish(), leftOut };
}
