import { traceRequestMessage } from '../src/otlp/messages.ts';
import { encode } from './encode.ts';
import { analysisRows } from './rows/analysis.ts';
import { changeRows } from './rows/change.ts';
import { databaseRows } from './rows/database.ts';
import { exceptionRows } from './rows/exception.ts';
import { searchRows } from './rows/search.ts';
import { serviceRows } from './rows/services.ts';
import { topologyRows } from './rows/topology.ts';
import { shopTraffic } from './shop-traffic.ts';
import type { Generated, Subject, Traffic } from './subject.ts';

const spansPerVisit = 23;
const sampledTraces = 400;

function* generate(spans: number, spansPerRequest: number, traffic: Traffic = {}): Iterable<Generated> {
  const { fromMs, requests } = shopTraffic(spans / spansPerVisit, spansPerRequest, traffic);
  const sampleEvery = Math.ceil(spans / sampledTraces);
  let made = 0;
  for (const request of requests) {
    const all = request.resourceSpans.flatMap(({ scopeSpans }) =>
      scopeSpans.flatMap((scoped) => scoped.spans),
    );
    const traceIds = all.filter(() => made++ % sampleEvery === 0).map(({ traceId }) => traceId);
    const toMs = Math.ceil(Math.max(...all.map(({ endTimeUnixNano }) => Number(endTimeUnixNano))) / 1e6);
    yield { body: encode(request, traceRequestMessage), records: all.length, fromMs, toMs, traceIds };
    if (made >= spans) return;
  }
}

export const tracesSubject: Subject = {
  signal: 'traces',
  table: 'spans',
  generate,
  rows: [serviceRows, searchRows, analysisRows, topologyRows, databaseRows, exceptionRows, changeRows].flat(),
};
