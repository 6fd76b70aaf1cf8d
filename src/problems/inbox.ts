import { findTopology } from '../dependencies/topology.ts';
import type { Reading } from '../rollup/reading.ts';
import type { Storage } from '../schema/storage.ts';
import {
  add,
  earliest,
  floorTo,
  fromMillis,
  hours,
  minutes,
  subtract,
  type Window,
  widen,
} from '../time/time.ts';
import type { ProblemAnswer, ProblemsAnswer, TrackedProblem } from './answers.ts';
import { groupProblems } from './groups.ts';
import { findProblems, getProblem } from './problems.ts';

export interface InboxQuestion {
  window: Window;
  status?: string[];
  severity?: string[];
  source?: string[];
  service?: string[];
  env?: string[];
  limit: number;
}

/** Grouping compares each problem with each other, so it is kept to a number that people can read. */
export const MAX_LISTED = 2000;

async function inGroups(
  reading: Reading,
  problems: TrackedProblem[],
): Promise<{ groups: TrackedProblem[][]; warnings: string[] }> {
  const located = problems.filter(({ service }) => service !== undefined);
  if (new Set(located.map(({ service }) => service)).size < 2)
    return { groups: groupProblems(problems, []), warnings: [] };
  const starts = located.map(({ startedAt }) => Date.parse(startedAt));
  const { from, to } = widen(
    { from: fromMillis(Math.min(...starts)), to: fromMillis(Math.max(...starts) + 1) },
    hours(1),
  );
  try {
    // The newest minutes would have to be joined from raw spans, which costs far more than all the rest.
    const derivedUntil = floorTo(subtract(reading.now, minutes(1)), minutes(1));
    const window = { from: subtract(from, hours(1)), to: earliest(to, derivedUntil) };
    const { edges } = await findTopology(reading, { window });
    return { groups: groupProblems(problems, edges), warnings: [] };
  } catch (error) {
    // The inbox is needed most when queries fail.
    const warning = `Problems are not grouped across services, as the topology could not be read: ${(error as Error).message}`;
    return { groups: groupProblems(problems, []), warnings: [warning] };
  }
}

export async function findInbox(
  reading: Reading,
  storage: Storage,
  question: InboxQuestion,
): Promise<ProblemsAnswer> {
  const { window, env, limit } = question;
  const matching = (await findProblems(storage, reading.now, window)).filter(
    (problem) =>
      (['status', 'severity', 'source', 'service'] as const).every(
        (field) => question[field]?.includes(problem[field] ?? '') ?? true,
      ) &&
      // One that names no environment is about all of them.
      (problem.env === undefined || (env?.includes(problem.env) ?? true)),
  );
  const { groups, warnings } = await inGroups(reading, matching.slice(0, MAX_LISTED));
  const problems = groups.flatMap((group) => group.map((each) => ({ ...each, groupId: `${group[0]?.id}` })));
  return { problems: problems.slice(0, limit), truncated: matching.length > limit, warnings };
}

export async function getWithRelated(reading: Reading, storage: Storage, id: string): Promise<ProblemAnswer> {
  const problem = await getProblem(storage, reading.now, id);
  const start = fromMillis(Date.parse(problem.startedAt));
  const around = await findProblems(storage, reading.now, {
    from: subtract(start, hours(1)),
    to: add(start, hours(1)),
  });
  const others = around.filter((other) => other.id !== id).slice(0, MAX_LISTED);
  const { groups, warnings } = await inGroups(reading, [problem, ...others]);
  const group = groups.find((members) => members.includes(problem)) ?? [];
  return { ...problem, related: group.filter((member) => member !== problem), warnings };
}
