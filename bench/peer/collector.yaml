# As the ClickHouse exporter's README advises: the native protocol with lz4, its own schema, and batching in
# the sending queue instead of the batch processor. Each departure from it gives its reason.
receivers:
  otlp:
    protocols:
      http:
        endpoint: 127.0.0.1:${env:OTLP_PORT}
        max_request_body_size: 67108864 # As JSON, 8,192 spans come near the default of 20 MiB.
      grpc:
        endpoint: 127.0.0.1:${env:GRPC_PORT}
        max_recv_msg_size_mib: 64 # As protobuf, they can pass the default of 4.

exporters:
  clickhouse:
    endpoint: tcp://127.0.0.1:${env:CLICKHOUSE_PORT}?dial_timeout=10s
    database: otel
    compress: lz4
    create_schema: true
    ttl: 720h # Truespan's default retention.
    async_insert: false # The server node has none, and batches of this size need none.
    timeout: 120s # At 5s, an insert on a busy machine is tried again, and may be stored twice.
    sending_queue:
      num_consumers: 10
      # The default of 1,000 requests would hold the whole load in memory, and drop data when full.
      sizer: items
      queue_size: 200000
      block_on_overflow: true
      batch:
        min_size: ${env:BATCH_RECORDS}
        flush_timeout: 1s # At 5s, the wait for the last batch would count against the peer's rate.

service:
  telemetry:
    logs:
      level: warn
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [clickhouse]
    logs:
      receivers: [otlp]
      exporters: [clickhouse]
    metrics:
      receivers: [otlp]
      exporters: [clickhouse]
