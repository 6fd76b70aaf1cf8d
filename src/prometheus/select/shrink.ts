import type { Selection, StoredSeries, Windows } from '../../promql/select.ts';
import { fold, type Stretch } from './fold.ts';
import { stretchesOf } from './run-plan.ts';
import { pick } from './views.ts';

/** A window has up to two runs, and a run takes the room of nearly five points. */
const POINTS_WORTH_FOLDING = 16;
const POINTS_WORTH_THINNING = 8;

function newestOfEachStep(series: StoredSeries, { firstEndMs, stepMs }: Windows): StoredSeries {
  const { times } = series;
  const kept: number[] = [];
  for (let index = 0; index < times.length; index++) {
    const endMs =
      firstEndMs + Math.max(0, Math.ceil(((times[index] as number) - firstEndMs) / stepMs)) * stepMs;
    while (index + 1 < times.length && (times[index + 1] as number) <= endMs) index++;
    kept.push(index);
  }
  return pick(series, kept);
}

/** Keeps of a series with many points to a step only what the evaluator will look at, so that a query holds less. */
export function shrinker({ windows, newestOnly, runs }: Selection): (series: StoredSeries) => StoredSeries {
  const steps = (windows.lastEndMs - windows.firstEndMs) / windows.stepMs + 1;
  let stretches: Stretch[] | undefined;
  return (series) => {
    const pointsAStep = series.times.length / steps;
    if (newestOnly && pointsAStep >= POINTS_WORTH_THINNING) return newestOfEachStep(series, windows);
    if (!runs || series.histograms || pointsAStep < POINTS_WORTH_FOLDING) return series;
    stretches ??= stretchesOf(runs.windows);
    return fold(series, stretches, undefined, runs.fields) ?? series;
  };
}
