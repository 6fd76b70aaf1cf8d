// What the tests call in the page.
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { startTracing } from './telemetry.js';

/** Sends one request down the chain, under the set-up that the docs give. */
globalThis.order = async ({ url, token, id }) => {
  globalThis.provider ??= startTracing('browser', url, token);
  return (await fetch(`/orders/${id}`)).text();
};

/** Sends a span in protobuf, and a log and a metric in JSON. */
globalThis.report = async ({ url, token, service }) => {
  const to = (signal) => ({ url: `${url}/v1/${signal}`, headers: { Authorization: `Bearer ${token}` } });
  const resource = resourceFromAttributes({ 'service.name': service });
  const tracers = new TracerProvider({
    resource,
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter(to('traces')) })],
  });
  const loggers = new LoggerProvider({
    resource,
    processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter(to('logs')) })],
  });
  const meters = new MeterProvider({
    resource,
    readers: [new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter(to('metrics')) })],
  });

  const span = tracers.getTracer('shop').startSpan('click');
  try {
    JSON.parse('{');
  } catch (error) {
    span.recordException(error);
  }
  span.end();
  loggers.getLogger('shop').emit({ severityNumber: 13, body: 'the basket is empty' });
  meters.getMeter('shop').createCounter('shop.clicks').add(3);
  await Promise.allSettled([tracers, loggers, meters].map((provider) => provider.shutdown()));
};
