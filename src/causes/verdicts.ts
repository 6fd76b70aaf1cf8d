import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import { Problem } from '../api/problem.ts';
import { sql } from '../clickhouse/sql.ts';
import { choice, name, nanosecond, text } from '../schema/columns.ts';
import type { Storage } from '../schema/storage.ts';
import { purge } from '../state/purge.ts';
import { Records, recordTable } from '../state/records.ts';
import { formatInstant } from '../time/text.ts';
import type { Instant } from '../time/time.ts';
import type { feedbackSchema, Verdict } from './answers.ts';

const MOST_LISTED = 20;

export const verdictsTable = recordTable({
  name: 'verdicts',
  comment: 'What a model made of the evidence on a problem, with that evidence.',
  identity: { id: name },
  fields: { problem_id: name, written_at: nanosecond, content: text },
  capacity: 100_000,
});

export const feedbackTable = recordTable({
  name: 'verdict_feedback',
  comment: 'The latest opinion of each user on each verdict.',
  identity: { verdict_id: name, given_by: name },
  fields: { rating: choice(['right', 'wrong']), comment: text, given_at: nanosecond },
  capacity: 1_000_000,
});

type Content = Pick<Verdict, 'model' | 'claims' | 'droppedClaims' | 'evidence'>;

export async function addVerdict(
  storage: Storage,
  now: Instant,
  problemId: string,
  content: Content,
): Promise<Verdict> {
  const id = randomBytes(8).toString('hex');
  const fields = { problem_id: problemId, written_at: now, content: JSON.stringify(content) };
  await new Records(storage, verdictsTable).patch({ id }, {}, fields);
  return { ...content, id, problemId, writtenAt: formatInstant(now), feedback: [] };
}

/** Newest first. */
export async function findVerdicts(
  storage: Storage,
  by: { problemId: string } | { id: string },
): Promise<Verdict[]> {
  const rows = await new Records(storage, verdictsTable).list({
    where: ['id' in by ? sql`id = ${by.id}` : sql`problem_id = ${by.problemId}`],
    orderBy: sql`written_at DESC, id`,
    limit: MOST_LISTED,
  });
  const feedback = await new Records(storage, feedbackTable).list({
    where: [sql`verdict_id IN ${rows.map(({ id }) => id)}`],
    orderBy: sql`given_at`,
  });
  return rows.map(({ id, problem_id, written_at, content }) => ({
    ...(JSON.parse(content) as Content),
    id,
    problemId: problem_id,
    writtenAt: formatInstant(written_at),
    feedback: feedback
      .filter(({ verdict_id }) => verdict_id === id)
      .map(({ rating, comment, given_at, given_by }) => ({
        rating: rating as 'right' | 'wrong',
        comment,
        at: formatInstant(given_at),
        by: given_by || undefined,
      })),
  }));
}

/** It replaces what the same user said before. */
export async function giveFeedback(
  storage: Storage,
  now: Instant,
  { id, by = '', ...feedback }: z.output<typeof feedbackSchema> & { id: string; by?: string },
): Promise<Verdict> {
  if ((await findVerdicts(storage, { id })).length === 0) throw new Problem(404, 'No verdict has that id.');
  const fields = { ...feedback, given_at: now };
  await new Records(storage, feedbackTable).patch({ verdict_id: id, given_by: by }, fields, fields);
  return (await findVerdicts(storage, { id }))[0] as Verdict;
}

/** Removes the verdicts on some problems, and the feedback on those. */
export async function forgetVerdicts(storage: Storage, problemIds: string[]): Promise<void> {
  const areTheirs = sql`problem_id IN ${problemIds}`;
  const verdicts = await new Records(storage, verdictsTable).list({ where: [areTheirs] });
  await purge(storage, feedbackTable, sql`verdict_id IN ${verdicts.map(({ id }) => id)}`);
  await purge(storage, verdictsTable, areTheirs);
}
