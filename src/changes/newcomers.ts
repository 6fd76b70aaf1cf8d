import { isIP } from 'node:net';
import { and, literal, sql, within } from '../clickhouse/sql.ts';
import { sumBy } from '../lists/lists.ts';
import { logsTable } from '../logs/tables.ts';
import type { Reading } from '../rollup/reading.ts';
import { allOf, term } from '../search/write.ts';
import { rawConditions } from '../traces/span-source.ts';
import { spansTable } from '../traces/tables.ts';
import {
  type Comparison,
  type Difference,
  EXAMPLES,
  explainedMs,
  mapPair,
  sharedEndpoints,
  type Traces,
  type UseFilter,
} from './comparison.ts';
import { countLoggedTraces } from './logged.ts';
import { sampledEndpoints } from './path-differences.ts';
import { touchedBy } from './sample.ts';
import { type Pair, type Side, spansOf } from './sides.ts';
import { isMoreCommon } from './statistics.ts';
import type { Count, Tallies } from './tallies.ts';

/** Something new matters from this many traces, and this many occurrences a request. */
const LEAST_TRACES = 5;
const LEAST_RATE = 0.001;
/** An exception that was there before is reported when it is this many times as frequent. */
const LEAST_RATIO = 3;

const NONE: Count = { calls: 0, spans: 0 };

/** An exception, dependency or statement that may be new. */
interface Candidate extends Pair<Count> {
  /** As `touchedBy` gives it. */
  id: string;
  about: Pick<
    Difference,
    'kind' | 'sentence' | 'measure' | 'filter' | 'logged' | 'statementId' | 'exceptionId'
  >;
}

const isLogged = ({ about }: Candidate): boolean => about.logged?.after === true;

/**
 * New exceptions, dependencies and statements. One is new only if the earlier side had enough requests, to the
 * endpoints where it occurs, that it would have shown there. Repeats within a trace count once.
 */
export async function findNewcomers(reading: Reading, comparison: Comparison): Promise<Difference[]> {
  const likely = candidates(comparison).filter((each) => isNew(comparison, each, each.after.spans));
  if (likely.length === 0) return [];
  const { after } = comparison.sides;
  const idsOf = (logged: boolean): string[] =>
    likely.filter((each) => isLogged(each) === logged).map(({ id }) => id);
  const traces = [
    ...(await countTraces(reading, after, idsOf(false))),
    ...(await countLoggedTraces(reading, after, idsOf(true))),
  ];
  return likely.flatMap((candidate) => {
    const seen = traces.find(({ id }) => id === candidate.id);
    const isRawKept = reading.completeFrom(isLogged(candidate) ? logsTable : spansTable) <= after.window.from;
    if (isRawKept && !isNew(comparison, candidate, seen?.traces ?? 0)) return [];
    return toDifference(comparison, candidate, seen);
  });
}

function candidates({ exceptions, peers, statements }: Comparison): Candidate[] {
  const unseen = <Group>({ before, after }: Pair<Tallies<Group>>): [string, Group][] =>
    before.incomplete ? [] : [...after.groups].filter(([key]) => !before.groups.has(key));

  const thrown = [...exceptions.after.groups].flatMap(([id, after]): Candidate[] => {
    const before = exceptions.before.groups.get(id);
    if (before === undefined && exceptions.before.incomplete) return [];
    const sentence = before ? 'An exception is thrown much more often.' : 'A new exception is thrown.';
    const about = { sentence, measure: 'Throws per request', filter: term('exception', id), exceptionId: id };
    const logged = { before: (before ?? after).logged === true, after: after.logged === true };
    return [{ id, before: before ?? NONE, after, about: { kind: 'exception', ...about, logged } }];
  });
  const called = unseen(peers).flatMap(([, after]): Candidate[] => {
    const [type = '', id = ''] = after.key;
    // An IP address names one instance of a service, and changes when that service is deployed.
    if (id === '' || (type === 'remote' && isIP(id))) return [];
    const sentence = `The service uses a new ${type === 'remote' ? 'service or host' : type}.`;
    const about = {
      sentence,
      measure: 'Calls per request',
      filter: allOf(term('peer_type', type), term('peer', id)),
    };
    return [{ id, before: NONE, after, about: { kind: 'dependency', ...about } }];
  });
  const run = unseen(statements).flatMap(([id, after]): Candidate[] => {
    const about = {
      sentence: 'A new statement runs.',
      measure: 'Runs per request',
      filter: term('statement', id),
    };
    return id === ''
      ? []
      : [{ id, before: NONE, after, about: { kind: 'statement', ...about, statementId: id } }];
  });
  return [...thrown, ...called, ...run];
}

function hostsOf({ sample }: Comparison, id: string): string[] {
  return [...new Set(sample.after.filter(({ touched }) => touched.has(id)).map(({ endpoint }) => endpoint))];
}

/** The requests that could have had it: those to its endpoints, or all if these are unknown or new. */
function exposure(comparison: Comparison, id: string): Pair<Count> {
  const hosts = hostsOf(comparison, id);
  const counts = mapPair(comparison.endpoints, ({ groups }) => ({
    calls: sumBy(hosts, (name) => groups.get(name)?.calls ?? 0),
    spans: sumBy(hosts, (name) => groups.get(name)?.spans ?? 0),
  }));
  return counts.before.spans > 0 ? counts : comparison.totals;
}

function isNew(comparison: Comparison, { id, before, after }: Candidate, traces: number): boolean {
  const requests = exposure(comparison, id);
  const [was, is] = [before.calls / requests.before.calls, after.calls / requests.after.calls];
  if (traces < LEAST_TRACES || is < LEAST_RATE || is < LEAST_RATIO * was) return false;
  const [earlier, later] = [requests.before.spans, requests.after.spans];
  return isMoreCommon(
    { count: Math.min(was, 1) * earlier, size: earlier },
    { count: Math.min(traces, Math.min(is, 1) * later), size: later },
  );
}

async function countTraces(reading: Reading, side: Side, ids: string[]): Promise<Traces[]> {
  if (ids.length === 0) return [];
  const { window } = side;
  const where = [within(sql`time`, window), ...rawConditions(spansOf(side), window)];
  return reading.query<Traces>(sql`
    SELECT touched AS id, toFloat64(uniq(trace_id)) AS traces,
      toFloat64(uniqIf(trace_id, status = 'error')) AS failed_traces,
      arrayMap(ids -> (lower(hex(ids.1)), lower(hex(ids.2))), groupArraySorted(${literal(EXAMPLES)})((trace_id, span_id))) AS examples
    FROM spans ARRAY JOIN ${touchedBy(window)} AS touched
    WHERE ${and(where)} AND touched IN ${ids}
    GROUP BY touched`);
}

function toDifference(comparison: Comparison, candidate: Candidate, seen: Traces | undefined): Difference {
  const { id, before, after, about } = candidate;
  const { totals, sides } = comparison;
  const requests = exposure(comparison, id);
  const values = { before: before.calls / requests.before.calls, after: after.calls / requests.after.calls };
  const reach = Math.min(1, (after.calls / totals.after.calls) * (1 - values.before / values.after));
  const wanted: UseFilter = ({ operation }) =>
    operation.service === sides.after.service && (operation.statement === id || operation.peer === id);
  const addedMs = sumBy(
    sampledEndpoints(comparison),
    (each) => each.share * Math.max(0, explainedMs(each, wanted)),
  );
  // A span that fails inside a request that succeeds costs the caller nothing.
  const callersFailures = sumBy(sharedEndpoints(comparison), ({ before, after, share }) =>
    Math.max(0, share * (after.errors.calls / after.calls - before.errors.calls / before.calls)),
  );
  const examples = new Map(seen?.examples);
  return {
    ...about,
    change: before.spans > 0 ? 'more' : 'new',
    subject: id,
    unit: 'count',
    values,
    endpoints: hostsOf(comparison, id),
    addedMs,
    addedFailures: seen ? Math.min(callersFailures, (reach * seen.failed_traces) / seen.traces) : 0,
    reach,
    examples: [...examples].map(([traceId, spanId]) => ({ traceId, spanId })),
  };
}
