import { Problem } from '../api/problem.ts';
import { lagWarningOf } from '../derived/read.ts';
import type { Agg, QueryAnswer } from '../metrics/answers.ts';
import { parseLabelFilter } from '../metrics/question.ts';
import type { Asking, MetricSource } from '../metrics/source.ts';
import { durationOf } from '../problems/definition-fields.ts';
import { length } from '../time/time.ts';
import type { Question } from './batches.ts';
import { covered, type Grid, groupLimit, overWindows, plus, type Sampled, tooManyGroups } from './samples.ts';

/** The aggregates whose value over a window follows from those over its minutes. A mean of means would be wrong. */
const COMBINE: Partial<Record<string, typeof plus>> = {
  increase: plus,
  count: plus,
  rate: plus,
  min: Math.min,
  max: Math.max,
};

export const slides = (measure: string): boolean => measure in COMBINE;

export async function sampleMetric(
  source: MetricSource,
  asking: Asking,
  question: Question,
  grid: Grid,
): Promise<Sampled> {
  const { metric = '', measure, label = [], groupBy } = question;
  const window = covered(grid, question);
  const maxGroups = groupLimit(question, Number(length(window) / grid.stride));
  const lists = (['service', 'env'] as const).flatMap((key) => {
    const values = question[key];
    return values ? [{ key, negated: false, values }] : [];
  });
  const filters = [...lists, ...label.map(parseLabelFilter)];
  async function ask(agg: Agg): Promise<QueryAnswer> {
    const resolution = { step: grid.stride };
    const answer = await source.query(
      { metric, agg, window, filters, groupBy, maxGroups, resolution },
      asking,
    );
    if (answer.truncated) throw tooManyGroups(maxGroups);
    // Points that are not counted yet would look like a drop, or like a recovery.
    const lag = lagWarningOf(answer.meta);
    if (lag !== undefined) throw new Problem(503, lag);
    return answer;
  }

  const { meta, unit, series } = await ask(measure as Agg);
  const counted = question.needsCounts ? (await ask('count')).series : [];
  const countsOf = new Map(counted.map(({ group, points }) => [JSON.stringify(group), points]));
  const divisor = measure === 'rate' ? Number(durationOf(question.window) / grid.stride) : 1;
  return {
    meta,
    unit,
    series: series.map(({ group, points }) => {
      const counts = overWindows(grid, question, countsOf.get(JSON.stringify(group)) ?? []);
      const samples = overWindows(grid, question, points, COMBINE[measure]).map((value, index) =>
        value === undefined ? undefined : { value: value / divisor, count: counts[index] ?? 0 },
      );
      return { group, samples };
    }),
  };
}
