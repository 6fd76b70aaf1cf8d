import { promisify } from 'node:util';
import { gzip, type ZlibOptions } from 'node:zlib';
import { signals } from '../src/otlp/signals.ts';
import { protobufToJson } from '../src/otlp/to-json.ts';
import { rebatch } from './rebatch.ts';
import type { Subject, Traffic } from './subject.ts';

export interface Recipe extends Omit<Traffic, 'nowMs'> {
  subject: Subject;
  records: number;
  requestSize: number;
  /** Protobuf unless given. */
  encoding?: 'protobuf' | 'json';
  /** For protobuf: the records are the same traffic so many times. See `repeatWorkload`. */
  repeats?: number;
}

/** What was generated, for checking a store and asking it questions. */
export interface Dataset {
  /** The count asked for, or a few more. */
  records: number;
  /** See `Generated`. For spans and logs, the same as `records`. */
  samples: number;
  fromMs: number;
  toMs: number;
  /** A sample, spread evenly over the records. */
  traceIds: string[];
}

export interface Workload {
  dataset: Dataset;
  /** Each one gzipped. All but the last have exactly `requestSize` records. */
  requests: Buffer[];
}

export async function generateWorkload(recipe: Recipe): Promise<Workload> {
  const { subject, records, requestSize, encoding, hours, services } = recipe;
  const message = signals[subject.signal].request;
  const dataset: Dataset = { records: 0, samples: 0, fromMs: Infinity, toMs: 0, traceIds: [] };

  function* bodies(): Iterable<Buffer> {
    for (const request of subject.generate(records, requestSize, { hours, services })) {
      dataset.records += request.records;
      dataset.samples += request.samples ?? request.records;
      dataset.fromMs = Math.min(dataset.fromMs, request.fromMs);
      dataset.toMs = Math.max(dataset.toMs, request.toMs);
      dataset.traceIds.push(...(request.traceIds ?? []));
      yield request.body;
    }
  }

  const compressing: Promise<Buffer>[] = [];
  for (const body of rebatch(bodies(), message, requestSize)) {
    compressing.push(compress(encoding === 'json' ? JSON.stringify(protobufToJson(body, message)) : body));
    // One request is compressed on another thread while the next is generated.
    await compressing.at(-2);
  }
  dataset.traceIds = [...new Set(dataset.traceIds)];
  return { dataset, requests: await Promise.all(compressing) };
}

/** In one step, and copied so that the slack of that step's buffer is freed. */
export async function compress(body: Buffer | string, options?: ZlibOptions): Promise<Buffer> {
  return Buffer.from(
    await promisify(gzip)(body, { ...options, chunkSize: Math.max(16_384, body.length >> 2) }),
  );
}
