// The third service of the chain.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"go.opentelemetry.io/contrib/bridges/otelslog"
	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

var (
	logger = otelslog.NewLogger("shop")
	orders = must(otel.Meter("shop").Int64Counter("shop.orders"))
	client = http.Client{Transport: otelhttp.NewTransport(nil)}
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func order(response http.ResponseWriter, request *http.Request) {
	ctx, id := request.Context(), request.PathValue("id")
	orders.Add(ctx, 1)
	logger.InfoContext(ctx, "order "+id+" received")
	logger.WarnContext(ctx, "order "+id+" is late")
	logger.ErrorContext(ctx, "order "+id+" has no address")
	fmt.Fprint(response, "go ")
	if next := os.Getenv("NEXT_URL"); next != "" {
		answer := must(client.Do(must(http.NewRequestWithContext(ctx, "GET", next+"/orders/"+id, nil))))
		defer answer.Body.Close()
		must(io.Copy(response, answer.Body))
	}
}

func refund(response http.ResponseWriter, request *http.Request) {
	err := fmt.Errorf("refund %s is too large", request.PathValue("id"))
	trace.SpanFromContext(request.Context()).RecordError(err, trace.WithStackTrace(true))
	response.WriteHeader(http.StatusInternalServerError)
}

func main() {
	// This exporter can write JSON, but autoexport refuses that protocol.
	autoexport.RegisterSpanExporter("otlptracehttp", func(ctx context.Context) (sdktrace.SpanExporter, error) {
		return otlptracehttp.New(ctx)
	})
	stopTelemetry := must(startTelemetry(context.Background()))

	routes := http.NewServeMux()
	routes.HandleFunc("GET /orders/{id}", order)
	routes.HandleFunc("GET /refunds/{id}", refund)
	server := http.Server{Handler: otelhttp.NewHandler(routes, "shop")}
	ended, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go server.Serve(listener)
	log.Printf("Listening on %d.", listener.Addr().(*net.TCPAddr).Port)
	<-ended.Done()
	must(0, server.Shutdown(context.Background()))
	must(0, stopTelemetry())
}
