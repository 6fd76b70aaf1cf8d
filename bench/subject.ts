import type { OtlpSignalName } from '../src/otlp/signals.ts';
import type { ReadRow } from './rows/row.ts';

/** One generated request, and what is in it. */
export interface Generated {
  /** Uncompressed protobuf. */
  body: Buffer;
  records: number;
  /** Of metrics: how many samples its points are to a store that keeps each bucket as a series. */
  samples?: number;
  /** The earliest and the latest time of its records. */
  fromMs: number;
  toMs: number;
  /** A few of the traces that it names, for asking questions about. */
  traceIds?: string[];
}

export interface Traffic {
  /** About how long it lasts. Unless given, three hours for spans and logs, and a day for metrics. */
  hours?: number;
  /** About how many send spans and logs. Unless given, 60. */
  services?: number;
  /** It ends before this time, which is the present unless given. */
  nowMs?: number;
}

/** What the benchmark knows of a signal. */
export interface Subject {
  signal: OtlpSignalName;
  /** Truespan's table that has one row for each record. */
  table: string;
  /** Requests of at least `requestSize` records, in order of time, until they hold at least `records`. */
  generate(records: number, requestSize: number, traffic?: Traffic): Iterable<Generated>;
  rows: ReadRow[];
}
