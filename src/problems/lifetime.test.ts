import { afterAll, beforeAll, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { addVerdict, forgetVerdicts, giveFeedback } from '../causes/verdicts.ts';
import { days, EPOCH, now, subtract } from '../time/time.ts';
import { pruneProblems } from './lifetime.ts';
import { act, findProblems } from './problems.ts';
import { report } from './report.ts';

const TODAY = now();
const ago = (count: number) => subtract(TODAY, days(count));

let truespan: Awaited<ReturnType<typeof startInProcess>>;
beforeAll(async () => {
  truespan = await startInProcess({ anomalies: 'off' });
});
afterAll(() => truespan.stop());

const all = () => findProblems(truespan.core.storage, TODAY, { from: EPOCH, to: TODAY });

/** A problem that a user has resolved, with a verdict and feedback. Without `to` its detector still sees it. */
async function live(detector: string, from: number, to?: number) {
  const { storage } = truespan.core;
  const title = `${detector} ${from}`;
  const finding = { key: 'k', since: ago(from), source: 'rule', kind: 'errors', severity: 'warning' };
  await report(storage, {
    detector,
    now: ago(from),
    findings: [{ ...finding, title, reason: '', evidence: [] }],
  });
  const { id } = (await all()).find((problem) => problem.title === title);
  await act(storage, ago(from), { id, action: 'resolved' });
  const verdict = await addVerdict(storage, ago(from), id, {
    model: 'm',
    claims: [],
    droppedClaims: 0,
    evidence: [],
  });
  await giveFeedback(storage, ago(from), { id: verdict.id, rating: 'right', comment: id });
  if (to !== undefined) await report(storage, { detector, now: ago(to), findings: [] });
  return id;
}

it('removes a problem and all about it 90 days after its end, and never uses its id again', async () => {
  const gone = [await live('recurs', 200, 199), await live('once', 100, 91)];
  const kept = [await live('recurs', 120, 89), await live('goes on', 300)];
  await pruneProblems(truespan.core.storage, TODAY, forgetVerdicts);

  const columns = {
    problems: 'id',
    problem_actions: 'problem_id',
    verdicts: 'problem_id',
    verdict_feedback: 'comment',
  };
  for (const [table, column] of Object.entries(columns)) {
    const rows = await truespan.select(`SELECT DISTINCT toString(${column}) AS problem FROM ${table}`);
    expect(rows.map(({ problem }) => problem).sort(), table).toEqual(kept.toSorted());
  }

  const later = [await live('recurs', 2, 1), await live('once', 2, 1)];
  expect(new Set([...gone, ...kept, ...later]).size).toBe(6);
  expect(await all()).toHaveLength(4);
}, 60_000);
