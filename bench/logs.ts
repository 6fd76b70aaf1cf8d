import { isDeepStrictEqual } from 'node:util';
import { logsOfSpans } from '../src/demo/logs.ts';
import type { LogsAnswer } from '../src/logs/answers.ts';
import { logRequestMessage } from '../src/otlp/log-messages.ts';
import type { LogRecord, ResourceLogs } from '../src/otlp/log-model.ts';
import { encode } from './encode.ts';
import { type Question, type ReadRow, unalignedWindows } from './rows/row.ts';
import { shopTraffic } from './shop-traffic.ts';
import type { Generated, Subject, Traffic } from './subject.ts';

const recordsPerVisit = 15;
const pageSize = 100;

const recordsOf = ({ scopeLogs }: ResourceLogs): LogRecord[] =>
  scopeLogs.flatMap(({ logRecords }) => logRecords);

function toRequest(resourceLogs: ResourceLogs[]): Generated {
  const records = resourceLogs.flatMap(recordsOf);
  const times = records.map((record) => Number(record.timeUnixNano ?? record.observedTimeUnixNano) / 1e6);
  return {
    body: encode({ resourceLogs }, logRequestMessage),
    records: records.length,
    fromMs: Math.floor(Math.min(...times)),
    toMs: Math.ceil(Math.max(...times)),
    traceIds: [records[0]?.traceId as string],
  };
}

/** The logs of the demo's shop. A request ends with the pod whose records fill it. */
function* generate(records: number, requestSize: number, traffic: Traffic = {}): Iterable<Generated> {
  const { requests } = shopTraffic(records / recordsPerVisit, requestSize, traffic);
  let waiting: ResourceLogs[] = [];
  let size = 0;
  let made = 0;
  for (const spans of requests) {
    for (const ofPod of logsOfSpans(spans).resourceLogs) {
      waiting.push(ofPod);
      size += recordsOf(ofPod).length;
      if (size < requestSize) continue;
      yield toRequest(waiting);
      made += size;
      if (made >= records) return;
      [waiting, size] = [[], 0];
    }
  }
}

type Line = [nanos: string, service: string, body: string];

/** The two sides order records of one time differently, so a full page may end with different ones. */
function settled(lines: Line[]): string[] {
  const cut = lines.length === pageSize ? lines.at(-1)?.[0] : undefined;
  return lines
    .filter(([nanos]) => nanos !== cut)
    .map((line) => line.join(' '))
    .sort();
}

/** The same columns as Truespan's list has, through the exporter's text index on `lower(Body)`. */
const selectLogs = `
  SELECT toString(toUnixTimestamp64Nano(Timestamp)) AS nanos, SeverityNumber, Body, ServiceName, EventName, TraceId, SpanId
  FROM otel.otel_logs
  WHERE Timestamp >= parseDateTime64BestEffort({from:String}, 9) AND Timestamp < parseDateTime64BestEffort({to:String}, 9)
    AND hasAllTokens(lower(Body), {word:String})`;

/** Digits have no case, and VictoriaLogs finds an exact word much faster than one in any case. */
function askVictoria({ from = '', to = '', word = '' }: Question, pipe: string, more = {}): string {
  const query = `${/^\d+$/.test(word) ? word : `i(${word})`} ${pipe} | fields _time, service.name, _msg`;
  return `/select/logsql/query?${new URLSearchParams({ query, start: from, end: to, ...more })}`;
}

function nanosOf(time: string): string {
  const [whole, fraction = ''] = time.slice(0, -1).split('.');
  return `${Date.parse(`${whole}Z`) / 1000}${fraction.padEnd(9, '0')}`;
}

function wordSearch(name: string, wordOf: (index: number) => string): ReadRow<string[]> {
  return {
    name,
    target: 2,
    questions: (dataset) =>
      unalignedWindows(dataset).map((window, index) => ({ ...window, word: wordOf(index) })),
    path: ({ word = '', ...window }) =>
      `/api/logs?${new URLSearchParams({ ...window, q: word, limit: String(pageSize) })}`,
    fromTruespan: (body) =>
      settled(
        (body as LogsAnswer).logs.map((log) => [log.id.split('-')[0] as string, log.service, log.body]),
      ),
    peerQueries: {
      'text index': `${selectLogs} ORDER BY Timestamp DESC LIMIT ${pageSize}`,
      'text index, in key order': `${selectLogs} ORDER BY toStartOfFiveMinutes(Timestamp) DESC, Timestamp DESC LIMIT ${pageSize}`,
    },
    fromPeer: (rows) =>
      settled(
        (rows as Record<'nanos' | 'ServiceName' | 'Body', string>[]).map((row) => [
          row.nanos,
          row.ServiceName,
          row.Body,
        ]),
      ),
    agree: isDeepStrictEqual,
    victoria: {
      paths: {
        limit: (question) => askVictoria(question, '', { limit: pageSize }),
        sort: (question) => askVictoria(question, `| sort by (_time desc) limit ${pageSize}`),
      },
      agrees(ours, rows) {
        const lines = (rows as Record<'_time' | 'service.name' | '_msg', string>[])
          .map((row): Line => [nanosOf(row._time), row['service.name'], row._msg])
          .sort(([a], [b]) => b.localeCompare(a));
        return isDeepStrictEqual(ours, settled(lines));
      },
    },
  };
}

/** The shop's products by popularity. Their ids stand in the paths that its services log. */
const productId = (rank: number): string => String(100_000 + ((rank * 7919) % 900_000));

const FREQUENT_WORDS = ['failed', 'charged', 'quoted', 'placed', 'miss', 'iphone', 'answered', 'fraud'];

export const logsSubject: Subject = {
  signal: 'logs',
  table: 'logs',
  generate,
  rows: [
    wordSearch('Newest logs with a rare word', (index) => productId(2000 + index)),
    wordSearch(
      'Newest logs with a frequent word',
      (index) => FREQUENT_WORDS[index % FREQUENT_WORDS.length] as string,
    ),
  ],
};
