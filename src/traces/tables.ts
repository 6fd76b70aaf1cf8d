import {
  attributeSetsTable,
  catalogueTable,
  exceptionGroupsTable,
  keyTraitsTable,
  resourcesTable,
} from '../attributes/tables.ts';
import { attributesColumn } from '../attributes/values.ts';
import { type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { family, LAZY_MERGES, LONGEST_LIFETIME } from '../rollup/family.ts';
import { bucketExpression } from '../rollup/histogram.ts';
import {
  arrayOf,
  choice,
  count32,
  count64,
  duration,
  hash64,
  histogram,
  inLargeBlocks,
  label,
  labelsByName,
  listOf,
  sharedId,
  sortedHash32,
  spanIdPair,
  sumOf,
  text,
  textsByName,
  traceId,
} from '../schema/columns.ts';
import { type Aggregate, aggregate, rawTable, shape, sideTable, type TimedTable } from '../schema/tables.ts';
import { minutes, seconds } from '../time/time.ts';

/** In the order of OTLP's numbers. */
export const KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer'] as const;
export const STATUSES = ['unset', 'ok', 'error'] as const;

/** Where a request enters a service. These are what its callers experience. */
export const ENTRY_KINDS = ['server', 'consumer'] as const;

/** A `remote` peer is whatever else a client span calls: another service, or a host outside. */
export const PEER_TYPES = ['none', 'database', 'queue', 'remote'] as const;

export const spansTable = rawTable({
  name: 'spans',
  signal: 'traces',
  shardBy: 'trace_id',
  comment: 'Each span as it was sent, with the values that rollups group it by.',
  columns: {
    service: label,
    env: label,
    kind: choice(KINDS),
    status: choice(STATUSES),
    endpoint: label,
    version: label,
    peer_type: choice(PEER_TYPES),
    /** Such as `postgresql` or `kafka`. */
    peer_system: label,
    /** A database's `host:port`, a queue's destination, or a remote service or host. */
    peer: label,
    /** A database's name, or a consumer's group. */
    peer_scope: label,
    /** An id in `statements`, or 0. */
    statement: hash64,
    /** An id in `exception_groups` for each exception among its events, in their order. */
    exceptions: arrayOf(hash64),
    /** The operator's dimensions as configured when the span arrived; '' where it lacks the attribute. */
    dimensions: labelsByName,
    /** The true value of each dimension that had passed its limit. */
    overflow: textsByName,
    duration,
    /** How many spans this one stands for, times 2^16. */
    weight: count64,
    trace_id: traceId,
    /** The parent's id (zeroes for a root), then its own. In one column, an id that is also a parent is stored once. */
    span_ids: spanIdPair,
    name: label,
    trace_state: text,
    flags: count32,
    status_message: text,
    resource_id: hash64,
    attribute_set_id: sharedId,
    /** Those that are not in its set. */
    attributes: inLargeBlocks(attributesColumn),
    /** An event's `offset` is its time less the span's. */
    events: listOf({ offset: duration, name: label, attributes: attributesColumn, dropped: count32 }),
    /** Ids are text of any length, as a link may have none. */
    links: listOf({
      trace_id: text,
      span_id: text,
      trace_state: text,
      flags: count32,
      attributes: attributesColumn,
      dropped: count32,
    }),
    dropped_attributes: count32,
    dropped_events: count32,
    dropped_links: count32,
  },
  // With time straight after the service, a trace's spans lie together and their ids compress.
  identity: ['service'],
  locality: {
    stretch: minutes(1),
    reason: 'The edges of a window, a trace, and the worker each read a minute of all services.',
  },
  aliases: {
    span_id: 'toFixedString(substring(span_ids, 9, 8), 8)',
    parent_span_id: 'toFixedString(substring(span_ids, 1, 8), 8)',
  },
  fields: {
    service: 'service',
    env: 'env',
    kind: 'kind',
    status: 'status',
    endpoint: 'endpoint',
    version: 'version',
    name: 'name',
    duration: 'duration',
    trace_id: 'trace_id',
    span_id: 'span_id',
    parent_span_id: 'parent_span_id',
    status_message: 'status_message',
  },
  // Values in sets and resources are found through their small tables; this finds those that are a span's own.
  indexes: { attribute_values: 'attributes.value TYPE bloom_filter(0.01) GRANULARITY 2' },
  settings: { index_granularity: 2048, ...LAZY_MERGES },
});

const spans = { column: sumOf('Int64'), from: 'toInt64(1)' };
const counts = { calls: { column: sumOf('Int64'), from: 'weight' }, spans };

/** A span that ends before it starts, as when a clock is set back, counts as taking no time. */
const timed = {
  ...counts,
  nanoseconds: { column: sumOf('Int128'), from: 'toInt128(weight) * greatest(duration, 0)' },
  latency: { column: histogram, from: `map(${bucketExpression('duration')}, weight)` },
};

export const narrowFamily = family(
  'spans_narrow',
  'Weighted calls and latency by service.',
  shape(spansTable, { dimensions: ['service', 'env', 'kind', 'status'], measures: timed }),
  ['10s', '1m', '5m', '1h'],
  'The list of services reads the edges of its window for all of them.',
);

export const wideFamily = family(
  'spans_wide',
  "Weighted calls and latency by endpoint and the operator's dimensions.",
  shape(spansTable, {
    dimensions: ['service', 'env', 'kind', 'status', 'endpoint', 'dimensions'],
    measures: timed,
  }),
  ['1m', '5m', '1h'],
);

export const peerFamily = family(
  'spans_peer',
  'Weighted calls and latency of databases and queues, by statement.',
  shape(spansTable, {
    dimensions: [
      'peer_type',
      'peer_system',
      'peer',
      'peer_scope',
      'service',
      'env',
      'kind',
      'status',
      'statement',
    ],
    where: "peer_type IN ('database', 'queue')",
    measures: timed,
  }),
  ['1m', '1h'],
  'The lists of databases and statements read the edges of their window for all of them.',
);

export const exceptionFamily = family(
  'exceptions',
  'Weighted occurrences of each group of exceptions.',
  shape(spansTable, {
    dimensions: ['service', 'env', ['fingerprint', { column: hash64, from: 'arrayJoin(exceptions)' }]],
    where: 'notEmpty(exceptions)',
    measures: counts,
  }),
  ['1m', '1h'],
);

export const versionFamily = family(
  'versions',
  'Weighted spans of each version of a service.',
  shape(spansTable, { dimensions: ['service', 'env', 'version'], measures: counts }),
  ['1m', '1h'],
);

export const statementsTable = sideTable({
  name: 'statements',
  signal: 'traces',
  comment: 'The normalised text of each database statement, which holds no literal.',
  columns: { text },
  leading: [],
  lifetime: LONGEST_LIFETIME,
});

/** Traces that share a key only make a lookup read a little more. */
export const traceKey = (id: Sql): Sql => sql`toUInt32(cityHash64(${id}))`;

function indexByTrace(name: string, comment: string, id: string, where?: string): Aggregate {
  return aggregate({
    name,
    comment,
    shape: shape(spansTable, {
      dimensions: [
        ['trace_key', { column: sortedHash32, from: traceKey(trusted(id)).render().text }],
        'service',
      ],
      where,
      measures: { spans },
    }),
    step: seconds(1),
    partition: 'day',
    lifetime: 'raw',
    settings: { index_granularity: 1024 },
  });
}

export const traceIndex = indexByTrace(
  'trace_index',
  'The services and seconds in which each trace has spans.',
  'trace_id',
);

export const linkIndex = indexByTrace(
  'link_index',
  'The services and seconds in which spans link to each trace.',
  'arrayJoin(links.trace_id)',
  'notEmpty(links)',
);

const families = [narrowFamily, wideFamily, peerFamily, exceptionFamily, versionFamily];

const spanAggregates: Aggregate[] = [...families.flatMap(({ tiers }) => tiers), traceIndex, linkIndex];

export const traceTables: TimedTable[] = [
  resourcesTable,
  attributeSetsTable,
  keyTraitsTable,
  catalogueTable,
  statementsTable,
  exceptionGroupsTable,
  spansTable,
  ...spanAggregates,
];
