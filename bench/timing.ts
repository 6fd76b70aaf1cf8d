interface Patience {
  /** No more questions are asked once this time is spent, */
  budgetMs: number;
  /** and so many have been. */
  least: number;
}

export function quantile(values: number[], q: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(q * values.length) - 1)] as number;
}

export async function timed<Result>(work: () => Promise<Result>): Promise<{ result: Result; ms: number }> {
  const startMs = performance.now();
  const result = await work();
  return { result, ms: performance.now() - startMs };
}

/** Asks in turn. The first three warm the caches and are not counted, or the first one if there was time for only a few. */
export async function timeEach<Question, Answer>(
  questions: Question[],
  ask: (question: Question) => Promise<Answer>,
  { budgetMs, least }: Patience = { budgetMs: 3000, least: 4 },
): Promise<{ answers: Answer[]; medianMs: number }> {
  const answers: Answer[] = [];
  const times: number[] = [];
  const deadline = performance.now() + budgetMs;
  for (const question of questions) {
    const { result, ms } = await timed(() => ask(question));
    answers.push(result);
    if (times.push(ms) >= least && performance.now() > deadline) break;
  }
  const warmUps = times.length >= 8 ? 3 : Math.min(1, times.length - 1);
  return { answers, medianMs: quantile(times.slice(warmUps), 0.5) };
}
