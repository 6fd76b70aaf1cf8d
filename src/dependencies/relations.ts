import { CONVENTIONS } from '../attributes/conventions.ts';
import { sideRows } from '../attributes/lookup.ts';
import { attributeSetsTable, resourcesTable } from '../attributes/tables.ts';
import { join, type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { sumsByKey } from '../clickhouse/sums-by-key.ts';
import { inAny } from '../derived/buckets.ts';
import type { Store } from '../derived/derivation.ts';
import { OVERFLOW } from '../rollup/cardinality.ts';
import { bucketExpression } from '../rollup/histogram.ts';
import { ALL_SHARDS } from '../schema/by-shard.ts';
import { add, subtract, type Window } from '../time/time.ts';
import {
  findSurroundings,
  IS_ENTRY_SPAN,
  IS_LINKED_CONSUMER,
  IS_ROOT,
  LINK_KEYS,
  MAX_SKEW,
  PARENT_KEY,
  ROOT_KEY,
  SPAN_KEY,
} from './references.ts';

interface Rule {
  /** Over a row of `entries`. */
  when: string;
  other?: string;
  otherDetail?: string;
  ownDetail?: string;
  /** Whether it has a latency histogram. */
  timed?: boolean;
}

const CALLED = "caller != '' AND caller != service";

/** What an entry span is counted under. It has one row in `entries` for each service that called it. */
const RULES = {
  call: { when: CALLED, other: 'caller', otherDetail: "if(queued, 'queued', '')", timed: true },
  consume: { when: 'queued AND nth = 1', other: 'queue', otherDetail: 'broker', timed: true },
  /** A host name under which a service was reached. */
  answered: { when: `${CALLED} AND host != ''`, other: 'host' },
  operation: {
    when: CALLED,
    other: 'caller',
    otherDetail: 'caller_endpoint',
    ownDetail: 'endpoint',
    timed: true,
  },
  caller: { when: 'true', other: 'caller', otherDetail: 'instance', ownDetail: 'address' },
  flow: { when: 'nth = 1', other: 'flow_service', otherDetail: 'flow_endpoint' },
} satisfies Record<string, Rule>;

/** `remote` counts client spans by peer. `waiting` names a span that is referred to and has not arrived. */
export type Relation = keyof typeof RULES | 'remote' | 'waiting';
export const RELATIONS = [...Object.keys(RULES), 'remote', 'waiting'] as Relation[];

/** Past this many rows for one relation, service and minute, the details of the least busy become `OVERFLOW`. */
export const MAX_DETAILS = 200;
const BOUNDED: Relation[] = ['operation', 'caller', 'flow'];

/** Over a row with `attributes`: the value of the first of these keys that it has. */
function firstValue(names: readonly string[]): Sql {
  const values = names.map((name) => sql`nullIf(attributes.value[indexOf(attributes.key, ${name})], '')`);
  return sql`leftUTF8(coalesce(${join(values)}, ''), 256)`;
}

/** For each consumer with links: one reference into each other service, and the references that lead nowhere. */
function linkedCallers(inside: Sql, around: Sql): Sql {
  const references = sql`
    SELECT ${SPAN_KEY} AS own_key, service, arrayJoin(arrayPushBack(${LINK_KEYS}, ${PARENT_KEY})) AS wanted
    FROM spans WHERE ${inside} AND ${IS_LINKED_CONSUMER}`;
  return sql`(
    SELECT own_key, arraySort(groupArrayIf(best, target != '' AND foreign)) AS chosen,
      groupArrayArrayIf(every, target = '') AS missing
    FROM (
      SELECT own_key, target, max(target != service) AS foreign, argMin(wanted, (NOT from_queue, wanted)) AS best,
        groupUniqArray(wanted) AS every
      FROM (${references}) AS referring
      ANY LEFT JOIN (
        SELECT ${SPAN_KEY} AS wanted, service AS target, peer_type = 'queue' AS from_queue
        FROM ${ALL_SHARDS} spans
        WHERE ${around} AND wanted GLOBAL IN (SELECT wanted FROM (${references}))) AS targets USING wanted
      GROUP BY own_key, target)
    GROUP BY own_key)`;
}

/** Entry spans beside their callers and roots. Each join is ANY, so a repeated span id multiplies nothing. */
function entries(windows: Window[], around: Sql, wanted: Relation[], only: Sql, sharded: boolean): Sql {
  const inside = sql`${inAny(windows)} AND ${only}`;
  const hull = { from: (windows[0] as Window).from, to: (windows.at(-1) as Window).to };
  const callersLie = { from: subtract(hull.from, MAX_SKEW), to: add(hull.to, MAX_SKEW) };
  const [withCallers, withFlows] = [
    wanted.includes('caller'),
    wanted.includes('flow') || wanted.includes('waiting'),
  ];
  const address = firstValue(CONVENTIONS.clientAddress);
  const roots = sql`
    ANY LEFT JOIN (
      SELECT ${ROOT_KEY} AS root_key, service AS root_service, endpoint AS root_endpoint
      FROM spans WHERE ${around} AND ${IS_ROOT}) AS roots ON roots.root_key = own.own_root`;
  const details = sql`
    ANY LEFT JOIN (
      SELECT id AS set_id, ${address} AS shared_address FROM ${sideRows(attributeSetsTable, hull)} AND shared_address != ''
    ) AS sets ON sets.set_id = own.attribute_set_id
    ANY LEFT JOIN (
      SELECT id AS instance_id, ${firstValue(CONVENTIONS.instance)} AS instance FROM ${sideRows(resourcesTable, callersLie)}
    ) AS instances ON instances.instance_id = callers.caller_resource`;
  const asCaller = sql`
    ${SPAN_KEY} AS caller_key, service AS caller, endpoint AS caller_endpoint, resource_id AS caller_resource,
    peer_type AS caller_peer_type, peer_system AS caller_system, peer AS caller_peer`;
  // A parent lies on the shard of its child. A link leads into another trace, and so to any shard.
  const linkTargets = sql`
    UNION ALL
    SELECT ${asCaller} FROM ${ALL_SHARDS} spans
    WHERE ${around} AND caller_key GLOBAL IN (SELECT arrayJoin(${LINK_KEYS}) FROM spans WHERE ${inside} AND ${IS_LINKED_CONSUMER})`;
  // A trace may have several roots. Each then begins a flow of its own.
  const flow = sql`
    if(parent_key = 0, service, root_service) AS flow_service, if(parent_key = 0, endpoint, root_endpoint) AS flow_endpoint`;
  const absent = sql`arrayFilter(
    key -> key != 0,
    arrayConcat(missing, [if(caller = '', reference, 0), if(root_service = '', own_root, 0)]))`;
  return sql`(
    SELECT minute, service, env, endpoint, status, weight, duration, nth, caller, caller_endpoint,
      if(caller_peer_type = 'remote', caller_peer, '') AS host,
      peer_type = 'queue' OR (kind = 'consumer' AND caller_peer_type = 'queue' AND caller != service) AS queued,
      if(peer_type = 'queue' AND (peer != '' OR caller_peer_type != 'queue'), peer, caller_peer) AS queue,
      if(peer_type = 'queue', peer_system, caller_system) AS broker
      ${withCallers ? sql`, instance, if(own_address = '', shared_address, own_address) AS address` : sql``}
      ${withFlows ? sql`, ${flow}, ${absent} AS absent` : sql``}
    FROM (
      SELECT *, reference, nth FROM (
        SELECT toStartOfMinute(toDateTime(time)) AS minute, service, env, endpoint, kind, status, weight, duration,
          peer_type, peer_system, peer, attribute_set_id, ${withCallers ? address : sql`''`} AS own_address,
          if(kind = 'consumer', ${SPAN_KEY}, 0) AS own_key, ${PARENT_KEY} AS parent_key, ${ROOT_KEY} AS own_root
        FROM spans WHERE ${inside} AND ${IS_ENTRY_SPAN}) AS plain
      ANY LEFT JOIN ${linkedCallers(inside, around)} AS linked USING own_key
      ARRAY JOIN if(empty(chosen), [parent_key], chosen) AS reference, range(1, greatest(length(chosen), 1) + 1) AS nth
    ) AS own
    ANY LEFT JOIN (
      SELECT ${asCaller} FROM spans WHERE ${around} ${sharded ? linkTargets : sql``}
    ) AS callers ON callers.caller_key = own.reference
    ${withFlows ? roots : sql``}
    ${withCallers ? details : sql``})`;
}

const KEYS = sql`relation, service, env, other, other_detail, own_detail, minute, awaited`;

/** Adds up a column of latency histograms. */
export const addLatencies = (column: string): Sql => trusted(`(${sumsByKey(`${column}.1`, `${column}.2`)})`);

function sums(timed: string): Sql {
  const ifTimed = (value: string): string => `arrayResize([${value}], ${timed})`;
  return sql`
    sum(weight) AS row_calls, sumIf(weight, status = 'error') AS row_errors, toInt64(count()) AS row_spans,
    sum(toInt128(weight) * greatest(duration, 0)) AS row_nanoseconds,
    (${trusted(sumsByKey(ifTimed(bucketExpression('duration')), ifTimed('weight')))}) AS row_latency`;
}

function countEntries(from: Sql, wanted: Relation[]): Sql {
  const rules = (Object.entries(RULES) as [Relation, Rule][]).filter(([name]) => wanted.includes(name));
  const byRule = (part: 'other' | 'otherDetail' | 'ownDetail'): Sql => {
    const cases = rules.map(([, rule], index) => `item.1 = ${index + 1}, toString(${rule[part] ?? "''"})`);
    return trusted(`multiIf(${cases.join(', ')}, '')`);
  };
  const numbered = rules.map(([, { when }], index) => `if(${when}, ${index + 1}, 0)`);
  const counted = trusted(
    `arrayMap(n -> (n, toUInt64(0)), arrayFilter(n -> n > 0, [${numbered.join(', ')}]))`,
  );
  const waiting = sql`arrayConcat(${counted}, arrayMap(key -> (${trusted(`${rules.length + 1}`)}, key), absent))`;
  const timed = rules.flatMap(([, rule], index) => (rule.timed ? [`item.1 = ${index + 1}`] : []));
  return sql`
    SELECT ${[...rules.map(([name]) => name), 'waiting']}[rule] AS relation, * EXCEPT rule FROM (
      SELECT item.1 AS rule, service, env, ${byRule('other')} AS other, ${byRule('otherDetail')} AS other_detail,
        ${byRule('ownDetail')} AS own_detail, minute, item.2 AS awaited, ${sums(timed.join(' OR ') || '0')}
      FROM ${from} ARRAY JOIN ${wanted.includes('waiting') ? waiting : counted} AS item
      GROUP BY rule, service, env, other, other_detail, own_detail, minute, awaited)`;
}

/** The rows of these relations, from raw spans. `only` narrows the spans that are counted, not those they refer to. */
export async function computeRelations(
  store: Store,
  windows: Window[],
  wanted: Relation[],
  only = sql`true`,
): Promise<Sql> {
  const around = await findSurroundings(store, windows);
  const remote = sql`
    UNION ALL
    SELECT 'remote' AS relation, service, env, toString(peer) AS other, '' AS other_detail, '' AS own_detail,
      toStartOfMinute(toDateTime(time)) AS minute, toUInt64(0) AS awaited, ${sums('1')}
    FROM spans WHERE ${inAny(windows)} AND ${only} AND peer_type = 'remote' GROUP BY ${KEYS}`;
  const here = sql`
    ${countEntries(entries(windows, around, wanted, only, store.byShard !== undefined), wanted)}
    ${wanted.includes('remote') ? remote : sql``}`;
  const counted = store.byShard ? addUp(store.byShard(here)) : here;
  if (wanted.some((relation) => BOUNDED.includes(relation))) return foldDetails(counted);
  return sql`
    SELECT *, minute AS time, row_calls AS calls, row_errors AS errors, row_spans AS spans,
      row_nanoseconds AS nanoseconds, row_latency AS latency
    FROM (${counted})`;
}

function addUp(ofShards: Sql): Sql {
  return sql`
    SELECT ${KEYS}, sum(row_calls) AS row_calls, sum(row_errors) AS row_errors, sum(row_spans) AS row_spans,
      sum(row_nanoseconds) AS row_nanoseconds, sumMap(row_latency) AS row_latency
    FROM (${ofShards}) GROUP BY ${KEYS}`;
}

function foldDetails(counted: Sql): Sql {
  const fold = (detail: Sql): Sql =>
    sql`if(place > ${MAX_DETAILS} AND relation IN ${BOUNDED} AND ${detail} != '', ${OVERFLOW}, ${detail})`;
  return sql`
    SELECT relation, service, env, other, kept_other AS other_detail, kept_own AS own_detail, minute AS time, awaited,
      sum(row_calls) AS calls, sum(row_errors) AS errors, sum(row_spans) AS spans, sum(row_nanoseconds) AS nanoseconds,
      ${addLatencies('row_latency')} AS latency
    FROM (
      SELECT * EXCEPT (other_detail, own_detail), ${fold(sql`other_detail`)} AS kept_other, ${fold(sql`own_detail`)} AS kept_own
      FROM (
        SELECT *, row_number() OVER (
          PARTITION BY minute, relation, service, env ORDER BY row_calls DESC, other, other_detail, own_detail) AS place
        FROM (${counted})))
    GROUP BY ${KEYS}`;
}
