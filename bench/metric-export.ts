import { objectToProtobuf } from '../src/otlp/from-json.ts';
import { keyValueMessage } from '../src/otlp/messages.ts';
import { DELIMITED, FIXED64, tag, VARINT } from '../src/otlp/wire-reader.ts';
import type { WireWriter } from '../src/otlp/wire-writer.ts';
import {
  BOUNDS,
  type HistogramSeries,
  type Instrument,
  type Labels,
  type Pod,
  SCALE,
} from './metric-fleet.ts';

const DATA_FIELDS = { gauge: 5, counter: 7, updown: 7, histogram: 9, exponential: 10 };
const ATTRIBUTE_FIELDS = { gauge: 7, counter: 7, updown: 7, histogram: 9, exponential: 1 };
const CUMULATIVE = 2;

/** The share of histogram points with new measurements whose trace was sampled. */
const EXEMPLAR_SHARE = 0.1;

/** What a cumulative histogram has measured so far. */
interface Tally {
  count: number;
  sum: number;
  min: number;
  max: number;
  buckets: Map<number, number>;
}

const encodedLabels = new WeakMap<Labels, Buffer[]>();
const tallies = new WeakMap<HistogramSeries, Tally>();

/** Writes one pod's export as a `ResourceMetrics`, with packed lists as SDKs send them. */
export class Export {
  points = 0;
  /** A histogram's point is a sample for its count, one for its sum, and one for each bucket. */
  samples = 0;

  constructor(
    private readonly out: WireWriter,
    private readonly pod: Pod,
    private readonly moment: { start: bigint; time: bigint; load: number },
  ) {
    this.message(1, () => {
      this.message(1, () => this.labels(1, pod.resource));
      this.message(2, () => {
        this.message(1, () => this.bytes(1, Buffer.from('io.opentelemetry.javaagent')));
        for (const instrument of pod.instruments) this.message(2, () => this.metric(instrument));
      });
    });
  }

  private metric(instrument: Instrument): void {
    const { name, description, unit, type } = instrument;
    for (const [index, text] of [name, description, unit].entries()) this.bytes(index + 1, Buffer.from(text));
    this.message(DATA_FIELDS[type], () => {
      for (const series of instrument.series) {
        this.points++;
        this.samples++;
        this.message(1, () => {
          this.labels(ATTRIBUTE_FIELDS[type], series.labels);
          this.time(2, this.moment.start);
          this.time(3, this.moment.time);
          if (!('integer' in instrument)) this.histogram(series as HistogramSeries, type === 'exponential');
          else if (instrument.integer) this.integer(6, series.next(this.moment.load) as number);
          else this.double(4, series.next(this.moment.load) as number);
        });
      }
      if (type !== 'gauge') this.varint(2, CUMULATIVE);
      if (type === 'counter') this.varint(3, 1);
    });
  }

  private histogram(series: HistogramSeries, exponential: boolean): void {
    const { out } = this;
    const tally = tallies.get(series) ?? {
      count: 0,
      sum: 0,
      min: Infinity,
      max: 0,
      buckets: new Map<number, number>(),
    };
    tallies.set(series, tally);
    const measured = series.next(this.moment.load);
    for (const value of measured) {
      const index = exponential
        ? Math.ceil(Math.log2(value) * 2 ** SCALE) - 1
        : BOUNDS.findLastIndex((bound) => bound < value) + 1;
      tally.buckets.set(index, (tally.buckets.get(index) ?? 0) + 1);
      tally.count++;
      tally.sum += value;
      tally.min = Math.min(tally.min, value);
      tally.max = Math.max(tally.max, value);
    }
    this.integer(4, tally.count);
    this.double(5, tally.sum);
    this.samples += 1 + (exponential ? tally.buckets.size : BOUNDS.length + 1);
    if (exponential) this.exponentialBuckets(tally.buckets);
    else {
      this.message(6, () => {
        for (let index = 0; index <= BOUNDS.length; index++) this.fixed64(tally.buckets.get(index) ?? 0);
      });
      this.message(7, () => {
        for (const bound of BOUNDS) out.double(bound);
      });
    }
    if (tally.count === 0) return;
    this.double(exponential ? 12 : 11, tally.min);
    this.double(exponential ? 13 : 12, tally.max);
    const [sampled] = measured;
    if (sampled !== undefined && this.pod.random.chance(EXEMPLAR_SHARE))
      this.message(exponential ? 11 : 8, () => this.exemplar(sampled));
  }

  private exponentialBuckets(buckets: Map<number, number>): void {
    this.varint(6, 2 * SCALE);
    if (buckets.size === 0) return;
    const [first, last] = [Math.min(...buckets.keys()), Math.max(...buckets.keys())];
    this.message(8, () => {
      this.varint(1, (first << 1) ^ (first >> 31));
      this.message(2, () => {
        for (let index = first; index <= last; index++) this.out.varint(buckets.get(index) ?? 0);
      });
    });
  }

  private exemplar(value: number): void {
    const { random } = this.pod;
    this.time(2, this.moment.time - BigInt(random.integer(1, 60_000)) * 1_000_000n);
    this.double(3, value);
    this.bytes(4, Buffer.from(random.hex(8), 'hex'));
    this.bytes(5, Buffer.from(random.hex(16), 'hex'));
  }

  private labels(field: number, labels: Labels): void {
    const encoded =
      encodedLabels.get(labels) ??
      Object.entries(labels).map(([key, value]) =>
        objectToProtobuf(
          { key, value: typeof value === 'string' ? { stringValue: value } : { intValue: value } },
          keyValueMessage,
        ),
      );
    encodedLabels.set(labels, encoded);
    for (const attribute of encoded) this.bytes(field, attribute);
  }

  private message(field: number, write: () => void): void {
    this.out.varint(tag(field, DELIMITED));
    const start = this.out.open();
    write();
    this.out.close(start);
  }

  private bytes(field: number, bytes: Buffer): void {
    this.out.varint(tag(field, DELIMITED));
    this.out.delimited(bytes, 0, bytes.length);
  }

  private varint(field: number, value: number): void {
    this.out.varint(tag(field, VARINT));
    this.out.varint(value);
  }

  private double(field: number, value: number): void {
    this.out.varint(tag(field, FIXED64));
    this.out.double(value);
  }

  private integer(field: number, value: number): void {
    this.out.varint(tag(field, FIXED64));
    this.fixed64(value);
  }

  private time(field: number, nanoseconds: bigint): void {
    this.out.varint(tag(field, FIXED64));
    this.out.fixed32(Number(nanoseconds & 0xffffffffn));
    this.out.fixed32(Number(nanoseconds >> 32n));
  }

  private fixed64(value: number): void {
    this.out.fixed32(value >>> 0);
    this.out.fixed32(Math.floor(value / 2 ** 32));
  }
}
