import { OtlpError } from '../../otlp/errors.ts';
import { DELIMITED, FIXED64, tag, VARINT, WireReader } from '../../otlp/wire-reader.ts';

/** The NaN by which Prometheus marks the end of a series, as its two halves. */
const STALE = { high: 0x7ff00000, low: 2 };

/** Each becomes an object, though it may take only two bytes on the wire. */
const MAX_ITEMS = 1_000_000;

export type Label = [name: Buffer, value: Buffer];

export interface Sample {
  value: number;
  isStale: boolean;
  timeMs: number;
}

export interface Exemplar extends Sample {
  labels: Label[];
}

/** All that a request has of one series. Prometheus itself sends an entry for each sample. */
export interface Written {
  /** Those with a value. */
  labels: Label[];
  samples: Sample[];
  exemplars: Exemplar[];
  histograms: Buffer[];
}

/** Calls `read` with each field's tag. A field for which it gives false is skipped. */
export function eachField(reader: WireReader, end: number, read: (field: number) => unknown): void {
  while (reader.position < end) {
    const field = reader.varint(end);
    if (read(field) === false) reader.skip(field, end);
  }
}

export function readBytes(reader: WireReader, end: number, last = reader.delimited(end)): Buffer {
  const bytes = reader.bytes.subarray(reader.position, last);
  reader.position = last;
  return bytes;
}

/** Counts the series, labels, samples, exemplars and histograms of one request. */
class RequestReader extends WireReader {
  private items = 0;

  /** Like `delimited`. */
  item(end: number): number {
    if (++this.items <= MAX_ITEMS) return this.delimited(end);
    throw new OtlpError(
      'too_large',
      `The request has more than ${MAX_ITEMS} labels and samples. Send smaller batches.`,
    );
  }
}

export function readValue(reader: WireReader, end: number): Omit<Sample, 'timeMs'> {
  const [{ view }, place] = [reader, reader.fixed(8, end)];
  const isStale = view.getUint32(place, true) === STALE.low && view.getUint32(place + 4, true) === STALE.high;
  return { value: view.getFloat64(place, true), isStale };
}

function readLabel(reader: WireReader, end: number): Label {
  const label: Label = [Buffer.alloc(0), Buffer.alloc(0)];
  eachField(reader, end, (field) => {
    if (field !== tag(1, DELIMITED) && field !== tag(2, DELIMITED)) return false;
    label[(field >> 3) - 1] = readBytes(reader, end);
    return true;
  });
  return label;
}

/** An exemplar is a sample with labels in front, so its other fields are numbered one higher. */
function readSample(reader: RequestReader, end: number, first: 1 | 2): Exemplar {
  const sample: Exemplar = { value: 0, isStale: false, timeMs: 0, labels: [] };
  eachField(reader, end, (field) => {
    if (field === tag(first, FIXED64)) return Object.assign(sample, readValue(reader, end));
    if (field === tag(1, DELIMITED)) return sample.labels.push(readLabel(reader, reader.item(end)));
    if (field !== tag(first + 1, VARINT)) return false;
    sample.timeMs = reader.varint(end);
    return true;
  });
  return sample;
}

/** Reads a `prometheus.WriteRequest`. Its metadata is skipped. */
export function readWriteRequest(bytes: Buffer): Written[] {
  const reader = new RequestReader(bytes);
  const bySeries = new Map<string, Written>();
  eachField(reader, bytes.length, (outer) => {
    if (outer !== tag(1, DELIMITED)) return false;
    const end = reader.item(bytes.length);
    const entry: Written = { labels: [], samples: [], exemplars: [], histograms: [] };
    let key = '';
    eachField(reader, end, (field) => {
      if (field === tag(2, DELIMITED)) return entry.samples.push(readSample(reader, reader.item(end), 1));
      if (field === tag(3, DELIMITED)) return entry.exemplars.push(readSample(reader, reader.item(end), 2));
      if (field === tag(4, DELIMITED)) return entry.histograms.push(readBytes(reader, end, reader.item(end)));
      if (field !== tag(1, DELIMITED)) return false;
      const start = reader.position;
      const label = readLabel(reader, reader.item(end));
      key += bytes.toString('latin1', start, reader.position);
      if (label[1].length > 0) entry.labels.push(label);
      return true;
    });
    const known = bySeries.get(key);
    if (known === undefined) return bySeries.set(key, entry);
    for (const sample of entry.samples) known.samples.push(sample);
    for (const exemplar of entry.exemplars) known.exemplars.push(exemplar);
    for (const histogram of entry.histograms) known.histograms.push(histogram);
    return true;
  });
  return [...bySeries.values()];
}
