import { shiftTimestamps } from '../src/otlp/shift.ts';
import { signals } from '../src/otlp/signals.ts';
import { DELIMITED, tag, WireReader } from '../src/otlp/wire-reader.ts';
import { tracesSubject } from './traces.ts';

export const SPANS_A_REQUEST = 8192;

const TEMPLATES = 24;
/** The templates are the start of a workload this large, so that each covers only a few seconds. */
const DENSE_WORKLOAD_SPANS = 50_000_000;

/** Field numbers from a request down to its spans, and from a span to its links. */
const TO_SPANS = [1, 2, 2];
const LINK = 13;
const TRACE_ID = 1;
const SPAN_ID = 2;

export interface FreshRequest {
  /** Uncompressed protobuf: compressing it would cost more than the server spends on it. */
  body: Buffer;
  /** Of its first span. */
  traceId: string;
  spanId: string;
}

type Range = [from: number, to: number];

/** Where the values lie that a path of field numbers leads to. */
function find(body: Buffer, path: number[]): Range[] {
  const reader = new WireReader(body);
  function within([from, to]: Range, field: number): Range[] {
    const found: Range[] = [];
    for (reader.position = from; reader.position < to; ) {
      const fieldTag = reader.varint(to);
      if (fieldTag === tag(field, DELIMITED)) {
        const end = reader.delimited(to);
        found.push([reader.position, end]);
        reader.position = end;
      } else reader.skip(fieldTag, to);
    }
    return found;
  }
  return path.reduce<Range[]>(
    (ranges, field) => ranges.flatMap((range) => within(range, field)),
    [[0, body.length]],
  );
}

/** Each call of the result gives spans that end now and were never sent before, far faster than generating them would. */
export function endlessTraffic(): () => FreshRequest {
  const templates: { body: Buffer; toMs: number; traceIds: Range[]; firstSpanId: Range }[] = [];
  for (const { body, toMs } of tracesSubject.generate(DENSE_WORKLOAD_SPANS, SPANS_A_REQUEST)) {
    const traceIds = [...find(body, [...TO_SPANS, TRACE_ID]), ...find(body, [...TO_SPANS, LINK, TRACE_ID])];
    const firstSpanId = find(body, [...TO_SPANS, SPAN_ID])[0] as Range;
    if (templates.push({ body: Buffer.from(body), toMs, traceIds, firstSpanId }) === TEMPLATES) break;
  }

  let made = 0;
  return () => {
    const round = Math.floor(made / TEMPLATES);
    const template = templates[made++ % TEMPLATES] as (typeof templates)[number];
    const body = Buffer.from(template.body);
    for (const [from] of template.traceIds) body.writeUInt32BE(round, from);
    shiftTimestamps(body, signals.traces.request, BigInt(Date.now() - template.toMs) * 1_000_000n);
    return {
      body,
      traceId: body.toString('hex', ...(template.traceIds[0] as Range)),
      spanId: body.toString('hex', ...template.firstSpanId),
    };
  };
}
