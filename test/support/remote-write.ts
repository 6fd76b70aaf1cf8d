import protobuf from 'protobufjs';
import { compressSync } from 'snappy';

/** Samples are declared with the bits of their value, so that a staleness marker survives JavaScript. */
const writeRequest = protobuf
  .parse(`
    syntax = "proto3";
    message Label { string name = 1; string value = 2; }
    message Sample { fixed64 bits = 1; int64 timestamp = 2; }
    message Exemplar { repeated Label labels = 1; double value = 2; int64 timestamp = 3; }
    message Span { sint32 offset = 1; uint32 length = 2; }
    message Histogram {
      uint64 count = 1; double sum = 3; sint32 schema = 4; double zeroThreshold = 5; uint64 zeroCount = 6;
      repeated Span negativeSpans = 8; repeated sint64 negativeDeltas = 9;
      repeated Span positiveSpans = 11; repeated sint64 positiveDeltas = 12; repeated double positiveCounts = 13;
      int64 timestamp = 15;
    }
    message Series {
      repeated Label labels = 1; repeated Sample samples = 2; repeated Exemplar exemplars = 3; repeated Histogram histograms = 4;
    }
    message WriteRequest { repeated Series series = 1; }`)
  .root.lookupType('WriteRequest');

type Labels = Record<string, string>;

export interface WrittenSeries {
  labels: Labels;
  samples?: [ms: number, value: number | 'stale'][];
  exemplars?: { labels: Labels; value: number; timestamp: number }[];
  histograms?: object[];
}

const listed = (labels: Labels) =>
  Object.keys(labels)
    .sort()
    .map((name) => ({ name, value: labels[name] }));

const scratch = new DataView(new ArrayBuffer(8));

function bitsOf(value: number | 'stale') {
  if (value === 'stale') return { low: 2, high: 0x7ff00000 };
  scratch.setFloat64(0, value, true);
  return { low: scratch.getInt32(0, true), high: scratch.getInt32(4, true) };
}

export function encodeWrite(all: WrittenSeries[]): Buffer {
  const series = all.map(({ labels, samples = [], exemplars = [], histograms }) => ({
    labels: listed(labels),
    samples: samples.map(([timestamp, value]) => ({ timestamp, bits: bitsOf(value) })),
    exemplars: exemplars.map((exemplar) => ({ ...exemplar, labels: listed(exemplar.labels) })),
    histograms,
  }));
  return Buffer.from(writeRequest.encode({ series }).finish());
}

/** Sends series to the Prometheus API that begins at `url`. */
export function remoteWrite(url: string, all: WrittenSeries[], headers: Labels = {}): Promise<Response> {
  return fetch(`${url}/api/v1/write`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-protobuf', 'content-encoding': 'snappy', ...headers },
    body: new Uint8Array(compressSync(encodeWrite(all))),
  });
}

/** Posts a form to the Prometheus API that begins at `url`. */
export async function askPrometheus(url: string, path: string, form: Record<string, string | number> = {}) {
  const body = new URLSearchParams(
    Object.entries(form).map(([name, value]): [string, string] => [name, String(value)]),
  );
  const response = await fetch(`${url}/api/v1/${path}`, { method: 'POST', body });
  return { code: response.status, ...JSON.parse(await response.text()) };
}
