import { sumBy } from '../lists/lists.ts';
import { term } from '../search/write.ts';
import {
  type Comparison,
  type Difference,
  direction,
  distribution,
  examplesOf,
  explainedMs,
  howMuchLonger,
  mapPair,
  type SharedEndpoint,
  type UseFilter,
  usesOf,
} from './comparison.ts';
import { likeForLike, perRequest, sampledEndpoints } from './path-differences.ts';
import type { Request } from './sample.ts';
import type { Pair } from './sides.ts';
import { hasGrown } from './statistics.ts';
import type { Tally } from './tallies.ts';

const SLOWER = { ratio: 1.5, least: 1 };
const MORE_FREQUENT = { ratio: 2, least: 0.5 };

/** Statements that both sides run, whose frequency or latency has changed. */
export function statementDifferences(comparison: Comparison): Difference[] {
  const { statements, sides, totals } = comparison;
  const endpoints = sampledEndpoints(comparison);
  return [...statements.after.groups].flatMap(([id, after]): Difference[] => {
    const before = statements.before.groups.get(id);
    if (before === undefined || id === '') return [];
    const wanted: UseFilter = ({ operation }) =>
      operation.statement === id && operation.service === sides.after.service;
    const hosts = endpoints.filter(({ sample }) => sample.after.some(({ touched }) => touched.has(id)));
    const found = moreFrequent(hosts, wanted) ?? latencyChange(comparison, { before, after }, hosts, wanted);
    if (found === undefined) return [];
    const addedMs = sumBy(hosts, (host) => host.share * explainedMs(host, wanted));
    const isBetter = found.change === 'faster';
    return [
      {
        kind: 'statement',
        ...found,
        subject: id,
        statementId: id,
        filter: term('statement', id),
        endpoints: hosts.map(({ name }) => name),
        addedMs: isBetter ? Math.min(addedMs, 0) : Math.max(addedMs, 0),
        reach: isBetter ? 0 : Math.min(1, after.calls / totals.after.calls),
        examples: examplesOf(comparison.sample.after, wanted),
      },
    ];
  });
}

type Found = Pick<Difference, 'change' | 'sentence' | 'measure' | 'unit' | 'values'>;

function moreFrequent(hosts: SharedEndpoint[], wanted: UseFilter): Found | undefined {
  const runs = (request: Request): number => sumBy(usesOf(request, wanted), (use) => use.runs);
  const changed = hosts.filter((host) => {
    const { before, after } = perRequest(host, runs);
    return hasGrown(before, after, MORE_FREQUENT);
  });
  if (changed.length === 0) return undefined;
  const sentence = 'A statement runs more often in each request.';
  return {
    change: 'more',
    sentence,
    measure: 'Runs per request',
    unit: 'count',
    values: likeForLike(changed, runs),
  };
}

function latencyChange(
  { totals }: Comparison,
  tallies: Pair<Tally>,
  hosts: SharedEndpoint[],
  wanted: UseFilter,
): Found | undefined {
  // The runs within one request are not independent.
  const latency = (side: 'before' | 'after') => ({
    ...tallies[side].latency,
    size: Math.min(tallies[side].spans, totals[side].spans),
  });
  const change = direction({ before: latency('before'), after: latency('after') }, SLOWER);
  const values = mapPair(tallies, ({ meanMs }) => meanMs);
  if (change !== (values.after > values.before ? 'slower' : 'faster')) return undefined;

  // Endpoints may use one statement at different costs, and then a new mix of them moves its mean.
  const runMs = (request: Request): number => sumBy(usesOf(request, wanted), (use) => use.totalMs / use.runs);
  const holdsOn = ({ sample }: SharedEndpoint): boolean => {
    const users = mapPair(sample, (requests) => requests.filter((each) => usesOf(each, wanted).length > 0));
    const each = mapPair(users, (requests) => distribution(requests, runMs));
    return direction(each, SLOWER) === change;
  };
  if (hosts.length > 1 && !hosts.some(holdsOn)) return undefined;
  return {
    change,
    sentence: `A statement takes ${howMuchLonger(values)}.`,
    measure: 'Mean time per run',
    unit: 'ms',
    values,
  };
}
