import type { SignalName } from '../api/signals.ts';
import { objectToProtobuf } from '../otlp/from-json.ts';
import { signals } from '../otlp/signals.ts';
import { encodeRequest } from './encode.ts';
import { logsOfSpans } from './logs.ts';
import { createMeter } from './metrics.ts';
import { profileRequests } from './profiles.ts';
import type { Shop } from './shop.ts';

/** The requests of [fromMs, toMs), in the form that each signal's spool takes. */
export type Stream = (window: { fromMs: number; toMs: number }) => Iterable<[SignalName, Buffer]>;

/** Spans, logs and profiles. Windows may be asked for in any order. */
export function recordsOf(shop: Shop): Stream {
  return function* (window) {
    for (const request of shop.requests(window)) {
      yield ['traces', encodeRequest(request)];
      yield ['logs', objectToProtobuf(logsOfSpans(request), signals.logs.request)];
    }
    for (const request of profileRequests(shop, window)) yield ['profiles', request];
  };
}

/** They are cumulative, so each window must follow the one before. */
export function metricsOf(shop: Shop): Stream {
  const meter = createMeter();
  return function* (window) {
    for (const request of shop.requests(window)) meter.observe(request);
    for (const request of meter.requests(window))
      yield ['metrics', objectToProtobuf(request, signals.metrics.request)];
  };
}
