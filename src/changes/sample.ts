import { isIP } from 'node:net';
import { hexId } from '../attributes/lookup.ts';
import { and, or, type Sql, sql, within } from '../clickhouse/sql.ts';
import { groupBy } from '../lists/lists.ts';
import type { Span } from '../otlp/model.ts';
import type { Reading } from '../rollup/reading.ts';
import { add, type Duration, length, type Window } from '../time/time.ts';
import { criticalPath } from '../traces/critical-path.ts';
import { ENDPOINT, PEER, SERVICE, STATEMENT, trueValue } from '../traces/dimensions.ts';
import { UNIT_WEIGHT } from '../traces/ingest/sampling.ts';
import { locateTraces } from '../traces/locate.ts';
import type { SpanQuestion } from '../traces/question.ts';
import { rawConditions } from '../traces/span-source.ts';
import { buildSpanTree, type SpanNode } from '../traces/span-tree.ts';
import { KINDS } from '../traces/tables.ts';
import type { Finding } from './answers.ts';

const MAX_SAMPLED_REQUESTS = 400;
export const MAX_SAMPLED_ENDPOINTS = 10;
const MAX_SAMPLED_SPANS = 100_000;
/** A window with more requests than this is sampled from evenly spaced slices that hold about as many. */
const SCANNED_REQUESTS = 200_000;
const SLICES = 50n;

export type ExampleSpan = Finding['examples'][number];

/** Spans that do the same thing. */
export interface Operation {
  service: string;
  kind: string;
  endpoint: string;
  peer: string;
  statement: string;
}

/** What one request had to do with one operation. */
export interface Use {
  key: string;
  operation: Operation;
  runs: number;
  totalMs: number;
  /** The time for which the request waited on these spans themselves. */
  pathMs: number;
  spanId: string;
}

export interface Request extends ExampleSpan {
  endpoint: string;
  weight: number;
  durationMs: number;
  failed: boolean;
  /** By `operationKey`. */
  uses: Map<string, Use>;
  /** From the service's own spans: see `touchedBy`. */
  touched: Set<string>;
}

interface Sample {
  requests: Request[];
  /** Whether the limit on spans left some of the chosen requests out. */
  isCut: boolean;
}

interface Row extends ExampleSpan {
  parentSpanId: string;
  start: string;
  end: string;
  calls: number;
  failed: number;
  operation: [
    service: string,
    kind: (typeof KINDS)[number],
    endpoint: string,
    peer: string,
    statement: string,
  ];
  touched: string[];
}

const SPAN_IDS = sql`lower(hex(trace_id)) AS traceId, lower(hex(span_id)) AS spanId`;

/** Over a raw row: the ids of its statement and exceptions, and the name of its peer. */
export function touchedBy(window: Window): Sql {
  const exceptions = sql`arrayMap(id -> ${hexId(sql`id`)}, exceptions)`;
  return sql`arrayConcat([${STATEMENT.held}, toString(${trueValue(PEER, window)})], ${exceptions})`;
}

/** The same number of requests to each endpoint, chosen by a hash of their ids, each with all that it caused. */
export async function sampleRequests(
  reading: Reading,
  question: SpanQuestion,
  { endpoints, spans }: { endpoints: string[]; spans: number },
): Promise<Sample> {
  const { window } = question;
  if (endpoints.length === 0) return { requests: [], isCut: false };
  const endpoint = trueValue(ENDPOINT, window);
  const chosen = await reading.query<ExampleSpan>(sql`
    SELECT ${SPAN_IDS} FROM spans
    WHERE ${and([slices(window, spans), ...rawConditions(question, window), sql`${endpoint} IN ${endpoints}`])}
    ORDER BY cityHash64(trace_id, span_id)
    LIMIT ${Math.floor(MAX_SAMPLED_REQUESTS / endpoints.length)} BY ${endpoint}`);
  const located = await locateTraces(reading, [...new Set(chosen.map(({ traceId }) => traceId))]);
  if (located === undefined) return { requests: [], isCut: false };

  const rows = await reading.query<Row>(sql`
    SELECT ${SPAN_IDS}, lower(hex(parent_span_id)) AS parentSpanId, toUnixTimestamp64Nano(time) AS start,
      start + duration AS end, weight / ${UNIT_WEIGHT} AS calls, status = 'error' AS failed,
      (${trueValue(SERVICE, window)}, kind, ${endpoint}, ${trueValue(PEER, window)}, ${STATEMENT.held}) AS operation,
      ${touchedBy(window)} AS touched
    FROM spans WHERE ${located.where}
    ORDER BY cityHash64(trace_id), span_id LIMIT ${MAX_SAMPLED_SPANS}`);
  const traces = groupBy(rows, ({ traceId }) => traceId);
  const isCut = rows.length === MAX_SAMPLED_SPANS;
  if (isCut) traces.delete(rows.at(-1)?.traceId ?? '');
  const requests = [...traces].flatMap(([id, trace]) =>
    readRequests(
      trace,
      chosen.filter(({ traceId }) => traceId === id),
    ),
  );
  return { requests, isCut };
}

function slices(window: Window, spans: number): Sql {
  if (spans <= SCANNED_REQUESTS) return within(sql`time`, window);
  const period = length(window) / SLICES;
  const width = ((period * BigInt(SCANNED_REQUESTS)) / BigInt(spans)) as Duration;
  return or(
    Array.from({ length: Number(SLICES) }, (_, index) => {
      const from = add(window.from, (period * BigInt(index)) as Duration);
      return within(sql`time`, { from, to: add(from, width) });
    }),
  );
}

function readRequests(trace: Row[], chosen: ExampleSpan[]): Request[] {
  const rows = new Map(
    trace.map((row): [Span, Row] => {
      const { traceId, spanId, parentSpanId, start: startTimeUnixNano, end: endTimeUnixNano } = row;
      const kind = KINDS.indexOf(row.operation[1]);
      return [{ traceId, spanId, parentSpanId, kind, startTimeUnixNano, endTimeUnixNano }, row];
    }),
  );
  const tree = buildSpanTree([{ scopeSpans: [{ spans: [...rows.keys()] }] }]);
  const rowOf = (node: SpanNode): Row => rows.get(node.span) as Row;
  return chosen.flatMap(({ spanId }) => {
    const root = tree.byId.get(spanId);
    return root
      ? toRequest(root, tree.nodes.slice(root.index, root.index + root.descendants + 1), rowOf)
      : [];
  });
}

function toRequest(root: SpanNode, subtree: SpanNode[], rowOf: (node: SpanNode) => Row): Request {
  const { traceId, spanId, calls: weight, failed, operation: own } = rowOf(root);
  const uses = new Map<string, Use>();
  function entryFor(node: SpanNode): Use {
    const { spanId, operation: values } = rowOf(node);
    const [service, kind, endpoint, peer, statement] = values;
    // An IP address names one instance of a peer, and changes when that peer is deployed.
    const operation = { service, kind, endpoint, peer: isIP(peer) ? '' : peer, statement };
    const key = operationKey(operation);
    if (!uses.has(key)) uses.set(key, { key, operation, runs: 0, totalMs: 0, pathMs: 0, spanId });
    return uses.get(key) as Use;
  }
  for (const node of subtree) {
    const use = entryFor(node);
    use.runs++;
    use.totalMs += (node.end - node.start) / 1e6;
  }
  for (const { node, start, end } of criticalPath(root)) entryFor(node).pathMs += (end - start) / 1e6;
  const touched = new Set(
    subtree.map(rowOf).flatMap((row) => (row.operation[0] === own[0] ? row.touched : [])),
  );
  const durationMs = (root.end - root.start) / 1e6;
  return { traceId, spanId, endpoint: own[2], weight, durationMs, failed: failed === 1, uses, touched };
}

/** A statement is one operation whatever its spans are called. */
function operationKey({ service, kind, endpoint, peer, statement }: Operation): string {
  return JSON.stringify(statement ? [service, statement] : [service, kind, endpoint, peer]);
}
