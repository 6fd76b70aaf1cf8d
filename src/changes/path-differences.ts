import { sumBy } from '../lists/lists.ts';
import { allOf, term } from '../search/write.ts';
import {
  type Comparison,
  type Difference,
  direction,
  distribution,
  examplesOf,
  explainedMs,
  LEAST_REQUESTS,
  mapPair,
  type SharedEndpoint,
  sharedEndpoints,
  type UseFilter,
} from './comparison.ts';
import type { Operation, Request } from './sample.ts';
import type { Pair } from './sides.ts';
import { type Distribution, mean } from './statistics.ts';

/** An operation matters when it moves an endpoint's latency by this share. */
const LEAST_SHARE = 0.15;

export function sampledEndpoints(comparison: Comparison): SharedEndpoint[] {
  return sharedEndpoints(comparison).filter(
    ({ sample }) => Math.min(sample.before.length, sample.after.length) >= LEAST_REQUESTS,
  );
}

export function perRequest({ sample }: SharedEndpoint, of: (request: Request) => number): Pair<Distribution> {
  return mapPair(sample, (requests) => distribution(requests, of));
}

/** The mean over the requests to these endpoints, in the later side's mix. */
export function likeForLike(endpoints: SharedEndpoint[], of: (request: Request) => number): Pair<number> {
  const whole = sumBy(endpoints, ({ share }) => share);
  const meanOn = (side: 'before' | 'after'): number =>
    sumBy(endpoints, (endpoint) => endpoint.share * mean(perRequest(endpoint, of)[side])) / whole;
  return { before: meanOn('before'), after: meanOn('after') };
}

/** Operations, in the service or below it, on which the critical path spends more time or less. */
export function pathDifferences(comparison: Comparison): Difference[] {
  const endpoints = sampledEndpoints(comparison);
  const uses = new Map(
    [...comparison.sample.before, ...comparison.sample.after].flatMap(({ uses }) => [...uses]),
  );
  return [...uses].flatMap(([key, { operation }]) => {
    const pathMs = (request: Request): number => request.uses.get(key)?.pathMs ?? 0;
    const changes = endpoints.map((endpoint) => changeOn(endpoint, perRequest(endpoint, pathMs)));
    const wanted: UseFilter = (use) => use.key === key;
    return (['slower', 'faster'] as const).flatMap((change): Difference[] => {
      const changed = endpoints.filter((_, index) => changes[index] === change);
      if (changed.length === 0) return [];
      return [
        {
          kind: 'operation',
          change,
          ...describe(operation, comparison.sides.after.service, change === 'slower' ? 'more' : 'less'),
          measure: 'Critical path per request',
          unit: 'ms',
          values: likeForLike(changed, pathMs),
          endpoints: changed.map(({ name }) => name),
          addedMs: sumBy(changed, (endpoint) => endpoint.share * explainedMs(endpoint, wanted)),
          examples: examplesOf(
            changed.flatMap(({ sample }) => sample.after),
            wanted,
          ),
        },
      ];
    });
  });
}

/** Time that only moved, as from a span to its new child, leaves the endpoint as it was and is no change. */
function changeOn(
  { before, after }: SharedEndpoint,
  pathMs: Pair<Distribution>,
): 'slower' | 'faster' | undefined {
  const least = Math.max(1, LEAST_SHARE * before.meanMs);
  const growth = mean(pathMs.after) - mean(pathMs.before);
  if (Math.abs(growth) < least || (after.meanMs - before.meanMs) / growth < 0.5) return undefined;
  const change = direction(pathMs, { ratio: 1.2, least });
  return change === (growth > 0 ? 'slower' : 'faster') ? change : undefined;
}

function describe(
  { service, kind, endpoint, peer, statement }: Operation,
  own: string,
  amount: string,
): Pick<Difference, 'subject' | 'sentence' | 'filter' | 'elsewhere' | 'statementId'> {
  const elsewhere = service === own ? undefined : service;
  if (statement) {
    const sentence = `Requests spend ${amount} time in a statement of ${service}.`;
    return {
      subject: endpoint,
      sentence,
      filter: term('statement', statement),
      elsewhere,
      statementId: statement,
    };
  }
  const calls = kind === 'client' || kind === 'producer';
  return {
    subject: calls && peer ? `${endpoint} → ${peer}` : endpoint,
    sentence: `Requests spend ${amount} time in ${calls ? `a call from ${service}` : `${service} itself`}.`,
    filter: allOf(term('kind', kind), term('endpoint', endpoint), peer && term('peer', peer)),
    elsewhere,
  };
}
