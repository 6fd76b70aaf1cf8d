import pLimit from 'p-limit';
import { groupBy } from '../lists/lists.ts';
import { failureFinding, horizonOf, NOT_LOADED } from '../problems/evaluation.ts';
import { type Finding, findOngoing, report } from '../problems/report.ts';
import { type Duration, earliest, floorTo, type Instant, subtract } from '../time/time.ts';
import { type Batch, batchRules, type Group, type Member } from './batches.ts';
import { describeFiring } from './findings.ts';
import { firesAt, isBad, pendingSteps, sampleOrZero, stepsNeeded, verdictsOn } from './judge.ts';
import type { Rule } from './rule.ts';
import { type Grid, instantAt, type Sampled, type Series } from './samples.ts';
import { type AlertContext, openSource, type Source, strideOf } from './sources.ts';

export const DETECTOR = 'rules';

/** So that one slow question does not hold up all others, and readers still get a connection. */
const BATCHES_AT_ONCE = 2;

/** A problem's key names its rule and group. That of a failure names no rule. */
type Subject = [rule: string | null, group: Group];

const keyOf = (...subject: Subject): string => JSON.stringify(subject);
export const subjectOf = (key: string): Subject => JSON.parse(key);
export const failureKey = ({ key }: Pick<Batch, 'key'>): string => keyOf(null, { key });

interface Outcome {
  findings: Finding[];
  /** Keys that go on firing with nothing new to say. */
  held: Set<string>;
  /** Names of rules whose answer cannot be trusted to resolve anything. */
  doubtful: Set<string | null>;
}

/** Opens and ends the problems of all rules, and returns the earliest horizon that it used. */
export async function evaluateRules(
  context: AlertContext,
  rules: Rule[],
  now: Instant,
  abort?: AbortSignal,
): Promise<Instant | undefined> {
  const subjects = [...(await findOngoing(context.storage, DETECTOR)).keys()].map(subjectOf);
  const firing = groupBy(subjects, ([name]) => name);

  const outcome: Outcome = { findings: [], held: new Set(), doubtful: new Set() };
  const sources = new Map<Rule['signal'], Promise<Source>>();
  let horizon: Instant | undefined;

  async function evaluate(batch: Batch): Promise<void> {
    const { signal } = batch.question;
    if (!sources.has(signal)) sources.set(signal, openSource(context, signal, now, abort));
    const source = await (sources.get(signal) as Promise<Source>);
    const { until, complete } = horizonOf(source.reading);
    horizon = earliest(horizon ?? until, until);
    if (!complete) {
      const title = `Rules on ${signal} lack data`;
      outcome.findings.push(failureFinding(failureKey({ key: signal }), title, NOT_LOADED, now));
    }
    const grid = gridFor(batch, until);
    const sampled = await source.sample(batch.question, grid);
    const seriesOf = byPins(batch, sampled.series);
    for (const member of batch.members) {
      if (!complete) outcome.doubtful.add(member.rule.name);
      const groups = firing.get(member.rule.name)?.map(([, group]) => group) ?? [];
      judge(member, { ...sampled, series: seriesOf(member) }, { grid, groups, complete }, outcome);
    }
  }

  const inTurn = pLimit(BATCHES_AT_ONCE);
  const evaluations = batchRules(rules.filter(({ enabled }) => enabled)).map((batch) =>
    inTurn(evaluate, batch).catch((error: Error) => {
      for (const { rule } of batch.members) outcome.doubtful.add(rule.name);
      outcome.findings.push(describeFailure(batch, error, now));
    }),
  );
  await Promise.all(evaluations);
  abort?.throwIfAborted();
  const undecided = (key: string): boolean =>
    outcome.held.has(key) || outcome.doubtful.has(subjectOf(key)[0]);
  await report(context.storage, { detector: DETECTOR, now, findings: outcome.findings, undecided });
  return horizon;
}

function gridFor({ question, members }: Batch, until: Instant): Grid {
  const stride = strideOf(question);
  const length = members.reduce((most, { rule }) => Math.max(most, stepsNeeded(rule, stride)), 1);
  return {
    first: subtract(floorTo(until, stride), (stride * BigInt(length - 1)) as Duration),
    stride,
    length,
  };
}

function byPins({ members }: Batch, all: Series[]): (member: Member) => Series[] {
  const names = Object.keys(members[0]?.pins ?? {});
  const pinned = (group: Group): string => JSON.stringify(names.map((name) => group[name]));
  const index = groupBy(all, ({ group }) => pinned(group));
  return ({ pins }) => index.get(pinned(pins)) ?? [];
}

/** The group of a rule that has just one: it is expected whether or not it has data. */
export function soleGroup({ rule, pins }: Member): Group | undefined {
  if (rule.signal === 'promql') return undefined;
  return (rule.groupBy ?? []).every((name) => name in pins) ? pins : undefined;
}

function judge(
  member: Member,
  { series, unit }: Sampled,
  { grid, groups, complete }: { grid: Grid; groups: Group[]; complete: boolean },
  { findings, held }: Outcome,
): void {
  const { rule, pins } = member;
  const names = [...new Set([...Object.keys(pins), ...(rule.groupBy ?? [])])];
  const isPromql = rule.signal === 'promql';
  const keyFor = (group: Group): string =>
    keyOf(
      rule.name,
      isPromql ? group : Object.fromEntries(names.map((name) => [name, group[name] as string])),
    );
  // What fired before the rule was changed may no longer be one of its groups.
  const ongoing = groups.filter(
    (group) =>
      keyOf(rule.name, group) === keyFor({ ...group, ...pins }) && names.every((name) => name in group),
  );
  const wasFiring = new Set(ongoing.map(keyFor));
  const sole = soleGroup(member);
  const silent = (sole ? [sole] : ongoing).map((group): Series => ({ group, samples: [] }));
  const candidates = new Map([...silent, ...series].map((each) => [keyFor(each.group), each]));

  const [last, pending] = [grid.length - 1, pendingSteps(rule, grid.stride)];
  for (const [key, { group, samples }] of candidates) {
    const verdicts = verdictsOn(rule, samples, grid.length, sole !== undefined || wasFiring.has(key));
    if (!firesAt(verdicts, last, pending, wasFiring.has(key))) continue;
    // Data that is missing looks like silence, or like too little. An expression may ask for either.
    const mayBeMissing = !complete && (verdicts[last] === 'silence' || rule.above === undefined);
    if (!isBad(verdicts[last]) || mayBeMissing) held.add(key);
    else {
      const since = instantAt(grid, last - pending - 1);
      findings.push({ key, since, ...describeFiring(rule, group, sampleOrZero(rule, samples[last]), unit) });
    }
  }
}

function describeFailure(batch: Batch, error: Error, now: Instant): Finding {
  const names = batch.members.map(({ rule }) => rule.name);
  const which = names.length > 1 ? `${names.length} rules` : `The rule ${names[0]}`;
  return {
    ...failureFinding(failureKey(batch), `${which} cannot be evaluated`, error.message, now),
    evidence: names
      .slice(0, 10)
      .map((name) => ({ text: `The rule ${name}`, link: { page: '/alert', parameters: { name } } })),
  };
}
