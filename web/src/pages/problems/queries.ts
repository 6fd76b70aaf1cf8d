import type { UseQueryResult } from '@tanstack/react-query';
import { linkOptions } from '@tanstack/react-router';
import type { ProblemsAnswer, TrackedProblem } from '../../../../src/problems/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { type TimeWindow, windowBetween } from '../../url/time-window.ts';

const MINUTE_MS = 60_000;

/** What is going on does not depend on the window, and must stay fresh whichever is chosen. */
const CURRENT = { status: ['open', 'acknowledged'], from: 'now-1m', to: 'now' };

export const useProblems = (view: string): UseQueryResult<ProblemsAnswer> =>
  useScopedApi(
    '/api/problems',
    { ...(view === 'resolved' ? { status: 'resolved' } : CURRENT), limit: 200 },
    { enabled: view !== 'silences' },
  );

/** From well before a problem until after it, or until now. */
function windowAround({ startedAt, resolved }: TrackedProblem): TimeWindow {
  const end = resolved ? Date.parse(resolved.at) + 15 * MINUTE_MS : Infinity;
  const { from, to } = windowBetween(Date.parse(startedAt) - 30 * MINUTE_MS, Math.min(end, Date.now()));
  return { from, to: end < Date.now() ? to : 'now' };
}

export const problemLink = (problem: TrackedProblem) =>
  linkOptions({
    to: '/problem',
    search: { id: problem.id, service: problem.service, ...windowAround(problem) },
  });
