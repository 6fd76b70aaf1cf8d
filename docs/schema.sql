CREATE TABLE IF NOT EXISTS resources (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)),
  envelope String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Each distinct resource, once a day.';

CREATE TABLE IF NOT EXISTS attribute_sets (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)),
  positions Array(UInt32) CODEC(ZSTD(1)),
  envelope String CODEC(ZSTD(1)),
  INDEX attribute_values attributes.value TYPE bloom_filter(0.01) GRANULARITY 1
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'A scope, and the attributes that many records have in common, once a day.';

CREATE TABLE IF NOT EXISTS attribute_keys (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  key LowCardinality(String) CODEC(ZSTD(1)),
  trait Enum8('own' = 0, 'array' = 1) CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (key, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Every key that is stored in one of these ways, once a day.';

CREATE TABLE IF NOT EXISTS attribute_catalogue (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  place Enum8('record' = 0, 'resource' = 1) CODEC(ZSTD(1)),
  key LowCardinality(String) CODEC(ZSTD(1)),
  type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7) CODEC(ZSTD(1)),
  value String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (key, service, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'A bounded sample of the attribute keys and values of each service, once a day.';

CREATE TABLE IF NOT EXISTS statements (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  text String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (id, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'The normalised text of each database statement, which holds no literal.';

CREATE TABLE IF NOT EXISTS exception_groups (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  type String CODEC(ZSTD(1)),
  message String CODEC(ZSTD(1)),
  stack String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (id, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'One occurrence a day of each group of exceptions.';

CREATE TABLE IF NOT EXISTS spans (
  time DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  endpoint LowCardinality(String) CODEC(ZSTD(1)),
  version LowCardinality(String) CODEC(ZSTD(1)),
  peer_type Enum8('none' = 0, 'database' = 1, 'queue' = 2, 'remote' = 3) CODEC(ZSTD(1)),
  peer_system LowCardinality(String) CODEC(ZSTD(1)),
  peer LowCardinality(String) CODEC(ZSTD(1)),
  peer_scope LowCardinality(String) CODEC(ZSTD(1)),
  statement UInt64 CODEC(ZSTD(1)),
  exceptions Array(UInt64) CODEC(ZSTD(1)),
  dimensions Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1)),
  overflow Map(LowCardinality(String), String) CODEC(ZSTD(1)),
  duration Int64 CODEC(T64, ZSTD(1)),
  weight Int64 CODEC(T64, ZSTD(1)),
  trace_id FixedString(16) CODEC(ZSTD(1)),
  span_ids FixedString(16) CODEC(ZSTD(1)),
  name LowCardinality(String) CODEC(ZSTD(1)),
  trace_state String CODEC(ZSTD(1)),
  flags UInt32 CODEC(T64, ZSTD(1)),
  status_message String CODEC(ZSTD(1)),
  resource_id UInt64 CODEC(ZSTD(1)),
  attribute_set_id UInt64 CODEC(ZSTD(3)) SETTINGS (min_compress_block_size = 262144),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)) SETTINGS (min_compress_block_size = 262144),
  events Array(Tuple(offset Int64, name LowCardinality(String), attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)), dropped UInt32)) CODEC(ZSTD(1)),
  links Array(Tuple(trace_id String, span_id String, trace_state String, flags UInt32, attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)), dropped UInt32)) CODEC(ZSTD(1)),
  dropped_attributes UInt32 CODEC(T64, ZSTD(1)),
  dropped_events UInt32 CODEC(T64, ZSTD(1)),
  dropped_links UInt32 CODEC(T64, ZSTD(1)),
  batch UInt64 CODEC(ZSTD(1)),
  span_id ALIAS toFixedString(substring(span_ids, 9, 8), 8),
  parent_span_id ALIAS toFixedString(substring(span_ids, 1, 8), 8),
  INDEX attribute_values attributes.value TYPE bloom_filter(0.01) GRANULARITY 2,
  INDEX batch_range batch TYPE minmax GRANULARITY 1000000
) ENGINE = MergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(60)), service)
ORDER BY (toStartOfInterval(time, toIntervalSecond(60)), service, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, merge_selector_base = 10
COMMENT 'Each span as it was sent, with the values that rollups group it by.';

CREATE TABLE IF NOT EXISTS spans_narrow_10s (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(60)), service, env, kind, status)
ORDER BY (toStartOfInterval(time, toIntervalSecond(60)), service, env, kind, status, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 608400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted calls and latency by service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_narrow_10s_view TO spans_narrow_10s AS
SELECT service, env, kind, status, toStartOfInterval(spans.time, toIntervalSecond(10)) AS time, sum(weight) AS calls, sum(toInt64(1)) AS spans, sum(toInt128(weight) * greatest(duration, 0)) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))), groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))), arrayDifference(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))))))) AS latency FROM spans GROUP BY service, env, kind, status, time;

CREATE TABLE IF NOT EXISTS spans_narrow_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(300)), service, env, kind, status)
ORDER BY (toStartOfInterval(time, toIntervalSecond(300)), service, env, kind, status, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted calls and latency by service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_narrow_1m_view TO spans_narrow_1m AS
SELECT service, env, kind, status, toStartOfInterval(spans_narrow_10s.time, toIntervalSecond(60)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_narrow_10s GROUP BY service, env, kind, status, time;

CREATE TABLE IF NOT EXISTS spans_narrow_5m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(900)), service, env, kind, status)
ORDER BY (toStartOfInterval(time, toIntervalSecond(900)), service, env, kind, status, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 7779600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted calls and latency by service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_narrow_5m_view TO spans_narrow_5m AS
SELECT service, env, kind, status, toStartOfInterval(spans_narrow_1m.time, toIntervalSecond(300)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_narrow_1m GROUP BY service, env, kind, status, time;

CREATE TABLE IF NOT EXISTS spans_narrow_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(21600)), service, env, kind, status)
ORDER BY (toStartOfInterval(time, toIntervalSecond(21600)), service, env, kind, status, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted calls and latency by service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_narrow_1h_view TO spans_narrow_1h AS
SELECT service, env, kind, status, toStartOfInterval(spans_narrow_5m.time, toIntervalSecond(3600)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_narrow_5m GROUP BY service, env, kind, status, time;

CREATE TABLE IF NOT EXISTS spans_wide_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  endpoint LowCardinality(String) CODEC(ZSTD(1)),
  dimensions Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, kind, status, endpoint, dimensions, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted calls and latency by endpoint and the operator''s dimensions.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_wide_1m_view TO spans_wide_1m AS
SELECT service, env, kind, status, endpoint, dimensions, toStartOfInterval(spans.time, toIntervalSecond(60)) AS time, sum(weight) AS calls, sum(toInt64(1)) AS spans, sum(toInt128(weight) * greatest(duration, 0)) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))), groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))), arrayDifference(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))))))) AS latency FROM spans GROUP BY service, env, kind, status, endpoint, dimensions, time;

CREATE TABLE IF NOT EXISTS spans_wide_5m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  endpoint LowCardinality(String) CODEC(ZSTD(1)),
  dimensions Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, kind, status, endpoint, dimensions, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 7779600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted calls and latency by endpoint and the operator''s dimensions.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_wide_5m_view TO spans_wide_5m AS
SELECT service, env, kind, status, endpoint, dimensions, toStartOfInterval(spans_wide_1m.time, toIntervalSecond(300)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_wide_1m GROUP BY service, env, kind, status, endpoint, dimensions, time;

CREATE TABLE IF NOT EXISTS spans_wide_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  endpoint LowCardinality(String) CODEC(ZSTD(1)),
  dimensions Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, env, kind, status, endpoint, dimensions, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted calls and latency by endpoint and the operator''s dimensions.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_wide_1h_view TO spans_wide_1h AS
SELECT service, env, kind, status, endpoint, dimensions, toStartOfInterval(spans_wide_5m.time, toIntervalSecond(3600)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_wide_5m GROUP BY service, env, kind, status, endpoint, dimensions, time;

CREATE TABLE IF NOT EXISTS spans_peer_1m (
  peer_type Enum8('none' = 0, 'database' = 1, 'queue' = 2, 'remote' = 3) CODEC(ZSTD(1)),
  peer_system LowCardinality(String) CODEC(ZSTD(1)),
  peer LowCardinality(String) CODEC(ZSTD(1)),
  peer_scope LowCardinality(String) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  statement UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(300)), peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement)
ORDER BY (toStartOfInterval(time, toIntervalSecond(300)), peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted calls and latency of databases and queues, by statement.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_peer_1m_view TO spans_peer_1m AS
SELECT peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, toStartOfInterval(spans.time, toIntervalSecond(60)) AS time, sum(weight) AS calls, sum(toInt64(1)) AS spans, sum(toInt128(weight) * greatest(duration, 0)) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight))), groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))), arrayDifference(arraySort(groupArrayArray(mapKeys(map(toUInt16(ceil(32 * log2(greatest(duration, 1)))), weight)))))))) AS latency FROM spans WHERE (peer_type IN ('database', 'queue')) GROUP BY peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, time;

CREATE TABLE IF NOT EXISTS spans_peer_1h (
  peer_type Enum8('none' = 0, 'database' = 1, 'queue' = 2, 'remote' = 3) CODEC(ZSTD(1)),
  peer_system LowCardinality(String) CODEC(ZSTD(1)),
  peer LowCardinality(String) CODEC(ZSTD(1)),
  peer_scope LowCardinality(String) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  kind Enum8('unspecified' = 0, 'internal' = 1, 'server' = 2, 'client' = 3, 'producer' = 4, 'consumer' = 5) CODEC(ZSTD(1)),
  status Enum8('unset' = 0, 'ok' = 1, 'error' = 2) CODEC(ZSTD(1)),
  statement UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  nanoseconds SimpleAggregateFunction(sum, Int128) CODEC(ZSTD(1)),
  latency SimpleAggregateFunction(sumMap, Map(UInt16, Int64)) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(21600)), peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement)
ORDER BY (toStartOfInterval(time, toIntervalSecond(21600)), peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted calls and latency of databases and queues, by statement.';

CREATE MATERIALIZED VIEW IF NOT EXISTS spans_peer_1h_view TO spans_peer_1h AS
SELECT peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, toStartOfInterval(spans_peer_1m.time, toIntervalSecond(3600)) AS time, sum(calls) AS calls, sum(spans) AS spans, sum(nanoseconds) AS nanoseconds, mapFromArrays(arrayCompact(arraySort(groupArrayArray(mapKeys(latency)))), arrayMap(alike -> arraySum(alike), arraySplit((value, step) -> step != 0, arraySort((value, key) -> key, groupArrayArray(mapValues(latency)), groupArrayArray(mapKeys(latency))), arrayDifference(arraySort(groupArrayArray(mapKeys(latency))))))) AS latency FROM spans_peer_1m GROUP BY peer_type, peer_system, peer, peer_scope, service, env, kind, status, statement, time;

CREATE TABLE IF NOT EXISTS exceptions_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  fingerprint UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, fingerprint, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted occurrences of each group of exceptions.';

CREATE MATERIALIZED VIEW IF NOT EXISTS exceptions_1m_view TO exceptions_1m AS
SELECT service, env, arrayJoin(exceptions) AS fingerprint, toStartOfInterval(spans.time, toIntervalSecond(60)) AS time, sum(weight) AS calls, sum(toInt64(1)) AS spans FROM spans WHERE (notEmpty(exceptions)) GROUP BY service, env, fingerprint, time;

CREATE TABLE IF NOT EXISTS exceptions_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  fingerprint UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, env, fingerprint, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted occurrences of each group of exceptions.';

CREATE MATERIALIZED VIEW IF NOT EXISTS exceptions_1h_view TO exceptions_1h AS
SELECT service, env, fingerprint, toStartOfInterval(exceptions_1m.time, toIntervalSecond(3600)) AS time, sum(calls) AS calls, sum(spans) AS spans FROM exceptions_1m GROUP BY service, env, fingerprint, time;

CREATE TABLE IF NOT EXISTS versions_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  version LowCardinality(String) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, version, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Weighted spans of each version of a service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS versions_1m_view TO versions_1m AS
SELECT service, env, version, toStartOfInterval(spans.time, toIntervalSecond(60)) AS time, sum(weight) AS calls, sum(toInt64(1)) AS spans FROM spans GROUP BY service, env, version, time;

CREATE TABLE IF NOT EXISTS versions_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  version LowCardinality(String) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  calls SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, env, version, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Weighted spans of each version of a service.';

CREATE MATERIALIZED VIEW IF NOT EXISTS versions_1h_view TO versions_1h AS
SELECT service, env, version, toStartOfInterval(versions_1m.time, toIntervalSecond(3600)) AS time, sum(calls) AS calls, sum(spans) AS spans FROM versions_1m GROUP BY service, env, version, time;

CREATE TABLE IF NOT EXISTS trace_index (
  trace_key UInt32 CODEC(Delta, T64, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (trace_key, service, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'The services and seconds in which each trace has spans.';

CREATE MATERIALIZED VIEW IF NOT EXISTS trace_index_view TO trace_index AS
SELECT toUInt32(cityHash64(trace_id)) AS trace_key, service, toDateTime(spans.time) AS time, sum(toInt64(1)) AS spans FROM spans GROUP BY trace_key, service, time;

CREATE TABLE IF NOT EXISTS link_index (
  trace_key UInt32 CODEC(Delta, T64, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (trace_key, service, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'The services and seconds in which spans link to each trace.';

CREATE MATERIALIZED VIEW IF NOT EXISTS link_index_view TO link_index AS
SELECT toUInt32(cityHash64(arrayJoin(links.trace_id))) AS trace_key, service, toDateTime(spans.time) AS time, sum(toInt64(1)) AS spans FROM spans WHERE (notEmpty(links)) GROUP BY trace_key, service, time;

CREATE TABLE IF NOT EXISTS derived_marks (
  derivation LowCardinality(String) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  steps_done UInt16 CODEC(T64, ZSTD(1)),
  problem String CODEC(ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
PARTITION BY toStartOfMonth(time)
ORDER BY (derivation, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1
COMMENT 'For each minute, the next step that its derived tables need, and why the last try failed.';

CREATE TABLE IF NOT EXISTS dependencies_1m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  relation Enum8('call' = 0, 'consume' = 1, 'answered' = 2, 'operation' = 3, 'caller' = 4, 'flow' = 5, 'remote' = 6, 'waiting' = 7) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  other LowCardinality(String) CODEC(ZSTD(1)),
  other_detail String CODEC(ZSTD(1)),
  own_detail String CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  awaited UInt64 CODEC(ZSTD(1)),
  calls Int64 CODEC(T64, ZSTD(1)),
  errors Int64 CODEC(T64, ZSTD(1)),
  spans Int64 CODEC(T64, ZSTD(1)),
  nanoseconds Int128 CODEC(ZSTD(1)),
  latency Tuple(Array(UInt16), Array(Int64)) CODEC(ZSTD(1)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
ORDER BY (role, relation, service, env, other, other_detail, own_detail, time, awaited)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'Weighted calls between a service and another party. `relation` says what the other columns name.';

CREATE TABLE IF NOT EXISTS dependencies_10m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  relation Enum8('call' = 0, 'consume' = 1, 'answered' = 2, 'operation' = 3, 'caller' = 4, 'flow' = 5, 'remote' = 6, 'waiting' = 7) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  other LowCardinality(String) CODEC(ZSTD(1)),
  other_detail String CODEC(ZSTD(1)),
  own_detail String CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  awaited UInt64 CODEC(ZSTD(1)),
  calls Int64 CODEC(T64, ZSTD(1)),
  errors Int64 CODEC(T64, ZSTD(1)),
  spans Int64 CODEC(T64, ZSTD(1)),
  nanoseconds Int128 CODEC(ZSTD(1)),
  latency Tuple(Array(UInt16), Array(Int64)) CODEC(ZSTD(1)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
ORDER BY (role, relation, service, env, other, other_detail, own_detail, time, awaited)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 7779600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'Weighted calls between a service and another party. `relation` says what the other columns name.';

CREATE TABLE IF NOT EXISTS dependencies_1h (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  relation Enum8('call' = 0, 'consume' = 1, 'answered' = 2, 'operation' = 3, 'caller' = 4, 'flow' = 5, 'remote' = 6, 'waiting' = 7) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  other LowCardinality(String) CODEC(ZSTD(1)),
  other_detail String CODEC(ZSTD(1)),
  own_detail String CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  awaited UInt64 CODEC(ZSTD(1)),
  calls Int64 CODEC(T64, ZSTD(1)),
  errors Int64 CODEC(T64, ZSTD(1)),
  spans Int64 CODEC(T64, ZSTD(1)),
  nanoseconds Int128 CODEC(ZSTD(1)),
  latency Tuple(Array(UInt16), Array(Int64)) CODEC(ZSTD(1)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toStartOfMonth(time)
ORDER BY (role, relation, service, env, other, other_detail, own_detail, time, awaited)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'Weighted calls between a service and another party. `relation` says what the other columns name.';

CREATE TABLE IF NOT EXISTS exception_triage (
  id String CODEC(ZSTD(1)),
  status Enum8('resolved' = 0, 'ignored' = 1) CODEC(ZSTD(1)),
  since DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Each group of exceptions that a user has resolved or ignored. All others are open.';

CREATE TABLE IF NOT EXISTS markers (
  id String CODEC(ZSTD(1)),
  moment DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  title String CODEC(ZSTD(1)),
  service String CODEC(ZSTD(1)),
  env String CODEC(ZSTD(1)),
  description String CODEC(ZSTD(1)),
  link String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Moments that users marked on charts. An empty service or environment means all of them.';

CREATE TABLE IF NOT EXISTS saved_views (
  id String CODEC(ZSTD(1)),
  page String CODEC(ZSTD(1)),
  name String CODEC(ZSTD(1)),
  parameters String CODEC(ZSTD(1)),
  created_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Whatever users save, told apart by `page`: a name, and the parameters of that page as JSON.';

CREATE TABLE IF NOT EXISTS system_settings (
  key String CODEC(ZSTD(1)),
  value String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (key)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Each run-time setting that has been given a value, as JSON.';

CREATE TABLE IF NOT EXISTS log_resources (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)),
  envelope String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Each distinct resource, once a day.';

CREATE TABLE IF NOT EXISTS log_attribute_sets (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)),
  positions Array(UInt32) CODEC(ZSTD(1)),
  envelope String CODEC(ZSTD(1)),
  INDEX attribute_values attributes.value TYPE bloom_filter(0.01) GRANULARITY 1
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'A scope, and the attributes that many records have in common, once a day.';

CREATE TABLE IF NOT EXISTS log_attribute_keys (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  key LowCardinality(String) CODEC(ZSTD(1)),
  trait Enum8('own' = 0, 'array' = 1) CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (key, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Every key that is stored in one of these ways, once a day.';

CREATE TABLE IF NOT EXISTS log_attribute_catalogue (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  place Enum8('record' = 0, 'resource' = 1) CODEC(ZSTD(1)),
  key LowCardinality(String) CODEC(ZSTD(1)),
  type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7) CODEC(ZSTD(1)),
  value String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (key, service, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'A bounded sample of the attribute keys and values of each service, once a day.';

CREATE TABLE IF NOT EXISTS log_templates (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  text String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, id, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024
COMMENT 'The first line of log messages with its variable parts masked, once a day.';

CREATE TABLE IF NOT EXISTS logs (
  time DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  template UInt64 CODEC(ZSTD(1)),
  exception UInt64 CODEC(ZSTD(1)),
  exception_title String CODEC(ZSTD(1)),
  overflow Map(LowCardinality(String), String) CODEC(ZSTD(1)),
  arrival Int64 CODEC(Delta, T64, ZSTD(1)),
  times_sent Enum8('none' = 0, 'own' = 1, 'observed' = 2, 'both' = 3) CODEC(ZSTD(1)),
  observed_offset Int64 CODEC(T64, ZSTD(1)),
  severity_number UInt32 CODEC(T64, ZSTD(1)),
  severity_text LowCardinality(String) CODEC(ZSTD(1)),
  event_name LowCardinality(String) CODEC(ZSTD(1)),
  body String CODEC(ZSTD(1)),
  body_type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7) CODEC(ZSTD(1)),
  typed_body String CODEC(ZSTD(1)),
  trace_id FixedString(16) CODEC(ZSTD(1)),
  span UInt64 CODEC(ZSTD(1)),
  flags UInt32 CODEC(T64, ZSTD(1)),
  resource_id UInt64 CODEC(ZSTD(1)),
  attribute_set_id UInt64 CODEC(ZSTD(1)),
  attributes Array(Tuple(key LowCardinality(String), type Enum8('empty' = 0, 'string' = 1, 'bool' = 2, 'int' = 3, 'double' = 4, 'array' = 5, 'map' = 6, 'bytes' = 7), value String)) CODEC(ZSTD(1)),
  dropped_attributes UInt32 CODEC(T64, ZSTD(1)),
  batch UInt64 CODEC(ZSTD(1)),
  span_id ALIAS toFixedString(reinterpretAsFixedString(span), 8),
  INDEX words lower(replaceRegexpAll(body, '[^[:ascii:]]+', ' ')) TYPE text(tokenizer = splitByNonAlpha),
  INDEX traces trace_id TYPE bloom_filter(0.01) GRANULARITY 4,
  INDEX attribute_values attributes.value TYPE bloom_filter(0.01) GRANULARITY 4,
  INDEX arrivals arrival TYPE minmax GRANULARITY 16,
  INDEX batch_range batch TYPE minmax GRANULARITY 1000000
) ENGINE = MergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(60)), service)
ORDER BY (toStartOfInterval(time, toIntervalSecond(60)), service, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 1024, min_compress_block_size = 16384, merge_selector_base = 10
COMMENT 'Each log record as it was sent, with the values that rollups group it by.';

CREATE TABLE IF NOT EXISTS log_levels_10s (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(60)), service, env, level)
ORDER BY (toStartOfInterval(time, toIntervalSecond(60)), service, env, level, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 608400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Log records by service and level.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_levels_10s_view TO log_levels_10s AS
SELECT service, env, level, toStartOfInterval(logs.time, toIntervalSecond(10)) AS time, sum(toInt64(1)) AS records FROM logs GROUP BY service, env, level, time;

CREATE TABLE IF NOT EXISTS log_levels_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(300)), service, env, level)
ORDER BY (toStartOfInterval(time, toIntervalSecond(300)), service, env, level, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Log records by service and level.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_levels_1m_view TO log_levels_1m AS
SELECT service, env, level, toStartOfInterval(log_levels_10s.time, toIntervalSecond(60)) AS time, sum(records) AS records FROM log_levels_10s GROUP BY service, env, level, time;

CREATE TABLE IF NOT EXISTS log_levels_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(21600)), service, env, level)
ORDER BY (toStartOfInterval(time, toIntervalSecond(21600)), service, env, level, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Log records by service and level.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_levels_1h_view TO log_levels_1h AS
SELECT service, env, level, toStartOfInterval(log_levels_1m.time, toIntervalSecond(3600)) AS time, sum(records) AS records FROM log_levels_1m GROUP BY service, env, level, time;

CREATE TABLE IF NOT EXISTS log_patterns_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  template UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, level, template, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Log records by template.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_patterns_1m_view TO log_patterns_1m AS
SELECT service, env, level, template, toStartOfInterval(logs.time, toIntervalSecond(60)) AS time, sum(toInt64(1)) AS records FROM logs GROUP BY service, env, level, template, time;

CREATE TABLE IF NOT EXISTS log_patterns_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  level Enum8('unknown' = 0, 'trace' = 1, 'debug' = 2, 'info' = 3, 'warn' = 4, 'error' = 5, 'fatal' = 6) CODEC(ZSTD(1)),
  template UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, env, level, template, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Log records by template.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_patterns_1h_view TO log_patterns_1h AS
SELECT service, env, level, template, toStartOfInterval(log_patterns_1m.time, toIntervalSecond(3600)) AS time, sum(records) AS records FROM log_patterns_1m GROUP BY service, env, level, template, time;

CREATE TABLE IF NOT EXISTS log_exceptions_1m (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  fingerprint UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  in_spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, env, fingerprint, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512, merge_selector_base = 10
COMMENT 'Log records of each group of exceptions, and how many of them name a span.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_exceptions_1m_view TO log_exceptions_1m AS
SELECT service, env, exception AS fingerprint, toStartOfInterval(logs.time, toIntervalSecond(60)) AS time, sum(toInt64(1)) AS records, sum(toInt64(span != 0)) AS in_spans FROM logs WHERE (exception != 0) GROUP BY service, env, fingerprint, time;

CREATE TABLE IF NOT EXISTS log_exceptions_1h (
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  fingerprint UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  records SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1)),
  in_spans SimpleAggregateFunction(sum, Int64) CODEC(T64, ZSTD(1))
) ENGINE = AggregatingMergeTree
PARTITION BY toStartOfMonth(time)
ORDER BY (service, env, fingerprint, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Log records of each group of exceptions, and how many of them name a span.';

CREATE MATERIALIZED VIEW IF NOT EXISTS log_exceptions_1h_view TO log_exceptions_1h AS
SELECT service, env, fingerprint, toStartOfInterval(log_exceptions_1m.time, toIntervalSecond(3600)) AS time, sum(records) AS records, sum(in_spans) AS in_spans FROM log_exceptions_1m GROUP BY service, env, fingerprint, time;

CREATE TABLE IF NOT EXISTS metric_series (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  route String CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  type Enum8('gauge' = 0, 'sum' = 1, 'histogram' = 2, 'exponential_histogram' = 3, 'summary' = 4) CODEC(ZSTD(1)),
  temporality Enum8('none' = 0, 'delta' = 1, 'cumulative' = 2) CODEC(ZSTD(1)),
  monotonic Enum8('no' = 0, 'yes' = 1) CODEC(ZSTD(1)),
  overflow Enum8('no' = 0, 'yes' = 1) CODEC(ZSTD(1)),
  unit LowCardinality(String) CODEC(ZSTD(1)),
  description String CODEC(ZSTD(1)),
  labels Map(LowCardinality(String), String) CODEC(ZSTD(1)),
  resource Map(LowCardinality(String), String) CODEC(ZSTD(1)),
  scope Map(LowCardinality(String), String) CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(86400)), metric, service, id)
ORDER BY (toStartOfInterval(time, toIntervalSecond(86400)), metric, service, id, time)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 512
COMMENT 'Each series, once for each day on which it has points.';

CREATE TABLE IF NOT EXISTS metric_points (
  time DateTime64(9, 'UTC') CODEC(Delta, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  type Enum8('gauge' = 0, 'sum' = 1, 'histogram' = 2, 'exponential_histogram' = 3, 'summary' = 4) CODEC(ZSTD(1)),
  kind Enum8('level' = 0, 'delta' = 1, 'cumulative' = 2, 'stale' = 3) CODEC(ZSTD(1)),
  start DateTime64(9, 'UTC') CODEC(Delta, ZSTD(1)),
  whole Int64 CODEC(Delta, ZSTD(1)),
  real Float64 CODEC(ZSTD(3)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  layout Array(Float64) CODEC(ZSTD(3)),
  bucket_keys Array(Int64) CODEC(Delta, ZSTD(1)),
  bucket_counts Array(Int64) CODEC(T64, ZSTD(1)),
  quantiles Array(Tuple(quantile Float64, value Float64)) CODEC(ZSTD(1)),
  exemplars Array(Tuple(time DateTime64(9, 'UTC'), value Float64, trace_id FixedString(16), span_id UInt64, attributes Map(LowCardinality(String), String))) CODEC(ZSTD(1)),
  batch UInt64 CODEC(ZSTD(1)),
  INDEX finite isFinite(real) TYPE minmax GRANULARITY 1,
  INDEX batch_range batch TYPE minmax GRANULARITY 1000000
) ENGINE = MergeTree
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(3600)), service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(3600)), service, metric, route_id, series, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'Points as they were sent, repeats included. metric_series says what each series is.';

CREATE TABLE IF NOT EXISTS metric_1m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(3600)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(3600)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS route_1m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(3600)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(3600)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 1213200 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS metric_5m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(21600)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(21600)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 7779600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS route_5m (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toDate(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(21600)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(21600)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 7779600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS metric_1h (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(86400)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(86400)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS route_1h (
  role Enum8('seal' = 0, 'row' = 1) CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  metric LowCardinality(String) CODEC(ZSTD(1)),
  route_id UInt64 CODEC(ZSTD(1)),
  series UInt64 CODEC(ZSTD(1)),
  time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  opened Int64 CODEC(ZSTD(1)),
  layout_id UInt64 CODEC(ZSTD(1)),
  count Int64 CODEC(T64, ZSTD(1)),
  total Float64 CODEC(ZSTD(3)),
  unsummed Int64 CODEC(T64, ZSTD(1)),
  overlaps Int64 CODEC(T64, ZSTD(1)),
  unplaced Int64 CODEC(T64, ZSTD(1)),
  points Int64 CODEC(T64, ZSTD(1)),
  breaks Int64 CODEC(T64, ZSTD(1)),
  low Float64 CODEC(ZSTD(3)),
  high Float64 CODEC(ZSTD(3)),
  last Float64 CODEC(ZSTD(3)),
  last_time DateTime('UTC') CODEC(Delta, ZSTD(1)),
  layout Array(Float64) CODEC(ZSTD(3)),
  buckets Tuple(Array(Int64), Array(Int64)) CODEC(ZSTD(3)),
  generation Int64 CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(generation)
PARTITION BY toStartOfMonth(time)
PRIMARY KEY (toStartOfInterval(time, toIntervalSecond(86400)), role, service, metric, route_id, series)
ORDER BY (toStartOfInterval(time, toIntervalSecond(86400)), role, service, metric, route_id, series, time, opened, layout_id)
TTL toDateTime(toStartOfMonth(time) + INTERVAL 1 MONTH, 'UTC') + INTERVAL 34304400 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 2048, min_compress_block_size = 262144, merge_selector_base = 10
COMMENT 'What the points of a series, or of a route, added in each bucket. Read the newest generation of each.';

CREATE TABLE IF NOT EXISTS profile_functions (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  name String CODEC(ZSTD(1)),
  file String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Each function that a profile names, once a day.';

CREATE TABLE IF NOT EXISTS profile_stacks (
  time DateTime('UTC') CODEC(Delta, T64, ZSTD(1)),
  id UInt64 CODEC(ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  frames Array(UInt64) CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(time)
ORDER BY (service, id, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 64
COMMENT 'Each distinct stack, as ids of functions with the outermost first, once a day.';

CREATE TABLE IF NOT EXISTS profiles (
  time DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  service LowCardinality(String) CODEC(ZSTD(1)),
  type LowCardinality(String) CODEC(ZSTD(1)),
  env LowCardinality(String) CODEC(ZSTD(1)),
  measure LowCardinality(String) CODEC(ZSTD(1)),
  unit LowCardinality(String) CODEC(ZSTD(1)),
  merge Enum8('sum' = 0, 'mean' = 1) CODEC(ZSTD(1)),
  preferred Enum8('no' = 0, 'yes' = 1) CODEC(ZSTD(1)),
  duration Int64 CODEC(T64, ZSTD(1)),
  samples UInt32 CODEC(T64, ZSTD(1)),
  total Int64 CODEC(T64, ZSTD(1)),
  stacks Array(UInt64) CODEC(ZSTD(1)),
  amounts Array(Int64) CODEC(ZSTD(1)),
  batch UInt64 CODEC(ZSTD(1)),
  INDEX batch_range batch TYPE minmax GRANULARITY 1000000
) ENGINE = MergeTree
PARTITION BY toDate(time)
ORDER BY (service, type, measure, time)
TTL toDateTime(toDate(time) + INTERVAL 1 DAY, 'UTC') + INTERVAL 2595600 SECOND
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, ttl_only_drop_parts = 1, materialize_ttl_recalculate_only = 1, index_granularity = 16
COMMENT 'One row for each measure of each profile, with its value on each stack.';

CREATE TABLE IF NOT EXISTS transfer_doubts (
  day String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (day)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'The days into which a copy or a restore began an insert that it has not seen the end of.';

CREATE TABLE IF NOT EXISTS slos (
  name String CODEC(ZSTD(1)),
  definition String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (name)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'The objectives that users have saved, as JSON.';

CREATE TABLE IF NOT EXISTS alert_rules (
  name String CODEC(ZSTD(1)),
  definition String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (name)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'The rules that users have saved, as JSON.';

CREATE TABLE IF NOT EXISTS problems (
  id String CODEC(ZSTD(1)),
  detector String CODEC(ZSTD(1)),
  subject String CODEC(ZSTD(1)),
  description String CODEC(ZSTD(1)),
  started_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  opened_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  seen_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  escalated_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  ended_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Each problem that a detector has reported. A time of 1970 means that the event has not happened.';

CREATE TABLE IF NOT EXISTS problem_actions (
  problem_id String CODEC(ZSTD(1)),
  action Enum8('acknowledged' = 0, 'resolved' = 1) CODEC(ZSTD(1)),
  taken_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  taken_by String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (problem_id, action)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Who acknowledged or resolved a problem, and when.';

CREATE TABLE IF NOT EXISTS silences (
  id String CODEC(ZSTD(1)),
  definition String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Silences and maintenance windows: which problems notify nobody, and when.';

CREATE TABLE IF NOT EXISTS verdicts (
  id String CODEC(ZSTD(1)),
  problem_id String CODEC(ZSTD(1)),
  written_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  content String CODEC(ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'What a model made of the evidence on a problem, with that evidence.';

CREATE TABLE IF NOT EXISTS verdict_feedback (
  verdict_id String CODEC(ZSTD(1)),
  given_by String CODEC(ZSTD(1)),
  rating Enum8('right' = 0, 'wrong' = 1) CODEC(ZSTD(1)),
  comment String CODEC(ZSTD(1)),
  given_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (verdict_id, given_by)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'The latest opinion of each user on each verdict.';

CREATE TABLE IF NOT EXISTS destinations (
  id String CODEC(ZSTD(1)),
  routing String CODEC(ZSTD(1)),
  channel String CODEC(ZSTD(1)),
  created_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Where problems are announced: which of them, and how, each as JSON.';

CREATE TABLE IF NOT EXISTS deliveries (
  destination String CODEC(ZSTD(1)),
  transition String CODEC(ZSTD(1)),
  problem String CODEC(ZSTD(1)),
  message String CODEC(ZSTD(1)),
  status String CODEC(ZSTD(1)),
  attempts UInt32 CODEC(T64, ZSTD(1)),
  error String CODEC(ZSTD(1)),
  created_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  due_at DateTime64(9, 'UTC') CODEC(Delta, T64, ZSTD(1)),
  deleted UInt32 CODEC(T64, ZSTD(1)),
  version Int64 CODEC(T64, ZSTD(1))
) ENGINE = ReplacingMergeTree(version)
ORDER BY (destination, transition)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
COMMENT 'Each announcement of a problem''s transition to a destination, and how its delivery went.';
