import { joinMeta } from '../api/join-meta.ts';
import type { Meta } from '../api/meta.ts';
import { sumBy } from '../lists/lists.ts';
import type { Reading } from '../rollup/reading.ts';
import { term } from '../search/write.ts';
import { formatWindow } from '../time/text.ts';
import { earliest, latest } from '../time/time.ts';
import { ENDPOINT, LISTED_STATEMENT, PEER, PEER_TYPE } from '../traces/dimensions.ts';
import { ENTRY_KINDS, spansTable, traceIndex } from '../traces/tables.ts';
import type { ChangesAnswer, SideAnswer } from './answers.ts';
import { type Comparison, LEAST_REQUESTS, mapPair, sharedEndpoints } from './comparison.ts';
import { describeDeploy } from './deploys.ts';
import { endpointDifferences } from './endpoint-differences.ts';
import { toFindings } from './findings.ts';
import { withLogged } from './logged.ts';
import { findNewcomers } from './newcomers.ts';
import { pathDifferences } from './path-differences.ts';
import { rank } from './ranking.ts';
import { MAX_SAMPLED_ENDPOINTS, sampleRequests } from './sample.ts';
import {
  type ChangeQuestion,
  chooseSides,
  onBoth,
  type Pair,
  type Population,
  requestsOf,
  type Side,
  spansOf,
} from './sides.ts';
import { statementDifferences } from './statement-differences.ts';
import { type Tallies, tally, tallyExceptions } from './tallies.ts';

const MAX_FINDINGS = 30;

const POPULATIONS = {
  entry: { name: 'entry spans (server and consumer)', filter: term('kind', ENTRY_KINDS) },
  root: { name: 'root spans', filter: term('parent_span_id', '0'.repeat(16)) },
};

/** Compares two versions or two windows of a service, and ranks the differences by their effect on its callers. */
export async function findChanges(reading: Reading, question: ChangeQuestion): Promise<ChangesAnswer> {
  const { deploy, ...sides } = await chooseSides(reading, question);
  const { population, comparison: tallied } = await tallySides(reading, sides);
  const { totals } = tallied;
  const isEnough = Math.min(totals.before.spans, totals.after.spans) >= LEAST_REQUESTS;

  const endpoints = isEnough ? endpointsToSample(tallied) : [];
  const samples = await onBoth({ before: 'before', after: 'after' } as const, (side) =>
    sampleRequests(reading, requestsOf(sides[side], population), { endpoints, spans: totals[side].spans }),
  );
  const comparison = { ...tallied, sample: mapPair(samples, ({ requests }) => requests) };
  const differences = isEnough
    ? [
        ...(await findNewcomers(reading, comparison)),
        ...statementDifferences(comparison),
        ...pathDifferences(comparison),
        ...endpointDifferences(comparison),
      ]
    : [];
  const [before, after] = [describeSide(comparison, 'before'), describeSide(comparison, 'after')];
  const { worse, better } = rank(differences, before.avgMs ?? 0);

  const isComparable = sharedEndpoints(comparison).length > 0;
  const warnings = [
    ...(isEnough
      ? gaps(reading, comparison)
      : [`Each side needs ${LEAST_REQUESTS} requests to be compared.`]),
    (samples.before.isCut || samples.after.isCut) &&
      'The sampled traces were so large that some were left out.',
    Math.max(worse.length, better.length) > MAX_FINDINGS &&
      `Only the ${MAX_FINDINGS} largest differences are given.`,
  ].filter((warning) => warning !== false);
  return {
    meta: describeSources(reading, comparison, population, warnings),
    service: question.service,
    env: sides.after.env,
    deploy: deploy && describeDeploy(deploy),
    population,
    before,
    after,
    verdict: worse.length + better.length > 0 ? 'changed' : isComparable ? 'unchanged' : 'too-little-data',
    findings: await toFindings(reading, sides, worse.slice(0, MAX_FINDINGS)),
    improvements: await toFindings(reading, sides, better.slice(0, MAX_FINDINGS)),
  };
}

async function tallySides(
  reading: Reading,
  sides: Pair<Side>,
): Promise<{ population: Population; comparison: Comparison }> {
  const tallyRequests = (population: Population): Promise<Pair<Tallies>> =>
    onBoth(sides, (side) => tally(reading, requestsOf(side, population, [ENDPOINT])));
  const entries = await tallyRequests('entry');
  const population = entries.before.groups.size + entries.after.groups.size > 0 ? 'entry' : 'root';
  const endpoints = population === 'entry' ? entries : await tallyRequests(population);

  const isRaw = [entries.before, entries.after].some(({ meta }) => meta.family === 'raw');
  const ofType = (...values: string[]) => [{ dimension: PEER_TYPE, values }];
  const [statements, peers, exceptions] = await Promise.all([
    onBoth(sides, (side) => tally(reading, spansOf(side, ofType('database'), [LISTED_STATEMENT]))),
    onBoth(sides, async (side) => {
      // Rollups have the first of these, and only raw rows have the second.
      const [stores, remotes] = await Promise.all([
        tally(reading, spansOf(side, ofType('database', 'queue'), [PEER_TYPE, PEER])),
        tally(reading, spansOf(side, ofType('remote'), [PEER_TYPE, PEER])),
      ]);
      const groups = new Map([...stores.groups, ...remotes.groups]);
      const meta = joinMeta(remotes.meta, stores.meta);
      return { groups, incomplete: stores.incomplete || remotes.incomplete, meta };
    }),
    // What rollups cannot tell apart among requests, a version or an overflowed name, they cannot among exceptions.
    onBoth(sides, (side) => tallyExceptions(reading, side, isRaw)).then((events) =>
      withLogged(reading, sides, events, isRaw),
    ),
  ]);
  const totals = mapPair(endpoints, ({ groups }) => ({
    calls: sumBy(groups.values(), ({ calls }) => calls),
    spans: sumBy(groups.values(), ({ spans }) => spans),
  }));
  const requestFilter = POPULATIONS[population].filter;
  const sample = { before: [], after: [] };
  return {
    population,
    comparison: { sides, requestFilter, totals, endpoints, statements, peers, exceptions, sample },
  };
}

/** Those that changed most, and then the busiest. */
function endpointsToSample(comparison: Comparison): string[] {
  const { worse, better } = rank(
    endpointDifferences(comparison),
    describeSide(comparison, 'before').avgMs ?? 0,
  );
  const changed = [...worse, ...better]
    .filter(({ change }) => change !== 'gone')
    .map(({ subject }) => subject);
  return [...new Set([...changed, ...comparison.endpoints.after.groups.keys()])].slice(
    0,
    MAX_SAMPLED_ENDPOINTS,
  );
}

function describeSide(
  { sides, totals, endpoints, sample }: Comparison,
  side: 'before' | 'after',
): SideAnswer {
  const { window, version } = sides[side];
  const { calls } = totals[side];
  const groups = [...endpoints[side].groups.values()];
  return {
    ...formatWindow(window),
    version,
    calls,
    errors: sumBy(groups, ({ errors }) => errors.calls),
    avgMs: calls > 0 ? sumBy(groups, (group) => group.meanMs * group.calls) / calls : null,
    sampledRequests: sample[side].length,
  };
}

/** What the comparison could not look at. */
function gaps(reading: Reading, comparison: Comparison): (string | false)[] {
  const { endpoints, sides } = comparison;
  const inBoth = [...endpoints.after.groups.keys()].filter((name) => endpoints.before.groups.has(name));
  const thin = inBoth.length - sharedEndpoints(comparison).length;
  const from = earliest(sides.before.window.from, sides.after.window.from);
  return [
    thin > 0 &&
      `Endpoints with under ${LEAST_REQUESTS} requests on a side were not compared: ${thin} of ${inBoth.length}.`,
    endpoints.after.groups.size > MAX_SAMPLED_ENDPOINTS &&
      `Critical paths were sampled for the ${MAX_SAMPLED_ENDPOINTS} endpoints that changed most or are busiest.`,
    from < reading.completeFrom(spansTable) &&
      'Critical paths and new dependencies need raw spans, and some have expired.',
  ];
}

function describeSources(
  reading: Reading,
  comparison: Comparison,
  population: Population,
  own: string[],
): Meta {
  const { sides, endpoints, statements, peers, exceptions, sample } = comparison;
  const metas = [endpoints, statements, exceptions, peers].flatMap(({ before, after }) => [
    before.meta,
    after.meta,
  ]);
  const window = {
    from: earliest(sides.before.window.from, sides.after.window.from),
    to: latest(sides.before.window.to, sides.after.window.to),
  };
  const sampled = `critical paths from a sample of ${sample.before.length} and ${sample.after.length} requests`;
  const main = reading.meta(window, [traceIndex], {
    family: endpoints.after.meta.family,
    tier: endpoints.after.meta.tier,
    population: `${POPULATIONS[population].name}; ${sampled}`,
    warnings: own,
  });
  return joinMeta(main, ...metas);
}
