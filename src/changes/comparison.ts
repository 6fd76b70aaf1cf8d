import { sumBy } from '../lists/lists.ts';
import type { Finding } from './answers.ts';
import type { ExampleSpan, Request, Use } from './sample.ts';
import type { Pair, Side } from './sides.ts';
import { type Distribution, hasGrown, mean } from './statistics.ts';
import type { Count, Tallies, Tally, Throws } from './tallies.ts';

/** With fewer requests than this on either side, nothing is said about them. */
export const LEAST_REQUESTS = 20;
export const EXAMPLES = 3;

/** What was read about the two sides. */
export interface Comparison {
  sides: Pair<Side>;
  /** The filter for the spans that are requests. */
  requestFilter: string;
  totals: Pair<Count>;
  endpoints: Pair<Tallies>;
  statements: Pair<Tallies>;
  peers: Pair<Tallies>;
  exceptions: Pair<Tallies<Throws>>;
  sample: Pair<Request[]>;
}

/** A finding before it is ranked. */
export interface Difference
  extends Pick<Finding, 'kind' | 'change' | 'measure' | 'unit' | 'statementId' | 'exceptionId' | 'examples'> {
  /** For a statement or an exception, this stands in until its text has been read. */
  subject: string;
  sentence: string;
  values: Pair<number>;
  /** Finds its spans among those of a side. */
  filter: string;
  /** The sides on which it finds log records instead. */
  logged?: Pair<boolean>;
  /** Set when those spans belong to another service. */
  elsewhere?: string;
  /** Where callers meet it. */
  endpoints: string[];
  /** For the service's average request. Below zero is better. */
  addedMs?: number;
  addedFailures?: number;
  /** The share of requests that it concerns, even if they are none the worse. */
  reach?: number;
}

/** Where something occurs on the later side. */
export interface Traces {
  id: string;
  traces: number;
  failed_traces: number;
  examples: [traceId: string, spanId: string][];
}

/** An endpoint with enough requests on both sides. */
export interface SharedEndpoint extends Pair<Tally> {
  name: string;
  /** Of the service's requests on the later side. Both sides are weighted by it, so a new mix changes nothing. */
  share: number;
  sample: Pair<Request[]>;
}

export const mapPair = <Value, Result>(pair: Pair<Value>, map: (value: Value) => Result): Pair<Result> => ({
  before: map(pair.before),
  after: map(pair.after),
});

export function sharedEndpoints({ endpoints, totals, sample }: Comparison): SharedEndpoint[] {
  return [...endpoints.after.groups].flatMap(([name, after]) => {
    const before = endpoints.before.groups.get(name);
    if (before === undefined || Math.min(before.spans, after.spans) < LEAST_REQUESTS) return [];
    const own = mapPair(sample, (requests) => requests.filter(({ endpoint }) => endpoint === name));
    return { name, before, after, share: after.calls / totals.after.calls, sample: own };
  });
}

export function direction(
  { before, after }: Pair<Distribution>,
  size: { ratio: number; least: number },
): 'slower' | 'faster' | undefined {
  if (hasGrown(before, after, size)) return 'slower';
  return hasGrown(after, before, size) ? 'faster' : undefined;
}

export function distribution(requests: Request[], of: (request: Request) => number): Distribution {
  return { values: requests.map((request) => [of(request), request.weight]), size: requests.length };
}

export type UseFilter = (use: Use) => boolean;

export const usesOf = (request: Request, wanted: UseFilter): Use[] =>
  [...request.uses.values()].filter(wanted);

/** How much of an endpoint's change in mean latency lies with these spans, going by the sample's critical paths. */
export function explainedMs({ before, after, sample }: SharedEndpoint, wanted: UseFilter): number {
  const growth = (of: (request: Request) => number): number =>
    mean(distribution(sample.after, of)) - mean(distribution(sample.before, of));
  const part =
    growth((request) => sumBy(usesOf(request, wanted), ({ pathMs }) => pathMs)) /
    growth(({ durationMs }) => durationMs);
  return part > 0 ? Math.min(part, 1) * (after.meanMs - before.meanMs) : 0;
}

/** The requests that spent longest in these spans. */
export function examplesOf(requests: Request[], wanted: UseFilter): ExampleSpan[] {
  const found = requests.flatMap((request) =>
    usesOf(request, wanted).map(({ spanId, totalMs }) => ({ traceId: request.traceId, spanId, totalMs })),
  );
  return found
    .sort((a, b) => b.totalMs - a.totalMs)
    .slice(0, EXAMPLES)
    .map(({ traceId, spanId }) => ({ traceId, spanId }));
}

const twoDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });

/** Ends a sentence such as "It takes …". */
export function howMuchLonger({ before, after }: Pair<number>): string {
  if (before === 0) return 'longer';
  if (after >= 2 * before) return `${twoDigits.format(after / before)} times as long`;
  const percent = Math.floor(Math.abs(after / before - 1) * 100);
  return after > before ? `${percent}% longer` : `${percent}% less time`;
}
