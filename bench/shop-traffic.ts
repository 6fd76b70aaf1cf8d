import { createShop } from '../src/demo/shop.ts';
import type { TraceRequest } from '../src/otlp/model.ts';
import type { Traffic } from './subject.ts';

const HOUR_MS = 3_600_000;
const SERVICES_A_COPY = 15;

/** The spans of the demo's shop, at the rate that makes so many visits in the time. The caller stops when it has enough. */
export function shopTraffic(
  visits: number,
  spansPerRequest: number,
  { hours = 3, services = 60, nowMs = Date.now() }: Traffic,
): { fromMs: number; requests: Iterable<TraceRequest> } {
  const lengthMs = hours * HOUR_MS;
  // The daily cycle stretches or shortens the traffic, so it starts early enough to end before now.
  const fromMs = Math.floor(nowMs - (lengthMs * 5) / 3);
  const shop = createShop({
    anchorMs: fromMs + lengthMs,
    tracesPerSecond: visits / (lengthMs / 1000),
    copies: Math.ceil(services / SERVICES_A_COPY),
  });
  return { fromMs, requests: shop.requests({ fromMs, toMs: nowMs, spansPerRequest }) };
}
