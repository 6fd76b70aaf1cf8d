package main

import (
	"context"
	"errors"

	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/contrib/instrumentation/runtime"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/log/global"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/trace"
)

// startTelemetry returns a function that sends what is left. Call it before the program ends.
func startTelemetry(ctx context.Context) (func() error, error) {
	autoexport.WithFallbackMetricProducer(func(context.Context) (metric.Producer, error) {
		return runtime.NewProducer(), nil
	})
	spans, spanErr := autoexport.NewSpanExporter(ctx)
	records, logErr := autoexport.NewLogExporter(ctx)
	reader, metricErr := autoexport.NewMetricReader(ctx)
	if err := errors.Join(spanErr, logErr, metricErr); err != nil {
		return nil, err
	}
	tracers := trace.NewTracerProvider(trace.WithBatcher(spans))
	loggers := log.NewLoggerProvider(log.WithProcessor(log.NewBatchProcessor(records)))
	meters := metric.NewMeterProvider(metric.WithReader(reader))
	otel.SetTracerProvider(tracers)
	global.SetLoggerProvider(loggers)
	otel.SetMeterProvider(meters)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return func() error {
		return errors.Join(tracers.Shutdown(ctx), loggers.Shutdown(ctx), meters.Shutdown(ctx))
	}, runtime.Start()
}
