// Instant selectors, range selectors and subqueries: all that turns stored points into something to evaluate.
import { wasReset } from './histogram/resets.ts';
import { Line, type Sample, type Vector, weightOf } from './line.ts';
import { type Grid, type Scope, timeAt } from './scope.ts';
import type { Histogram, Runs, Selection, Series, StoredSeries, Windows } from './select.ts';
import type { Selector, Subquery, Timing } from './syntax/expression.ts';
import { LABEL_WORK, toSeries } from './vectors.ts';

export const sampleOf = ({ values, histograms }: Series, index: number): Sample =>
  histograms?.[index] ?? (values[index] as number);

/** The end of the window that is read at a step. */
export const endAt = (grid: Grid, { atMs, offsetMs = 0 }: Timing, step: number): number =>
  (atMs ?? timeAt(grid, step)) - offsetMs;

const windowsOf = (grid: Grid, timing: Timing, lengthMs: number): Windows => ({
  firstEndMs: endAt(grid, timing, 0),
  lastEndMs: endAt(grid, timing, grid.steps - 1),
  stepMs: grid.stepMs,
  lengthMs,
});

/** The index of the first time after `time`, looking from `from` on. */
export function indexAfter(times: Float64Array, time: number, from: number): number {
  let index = from;
  while (index < times.length && (times[index] as number) <= time) index++;
  return index;
}

/** The points whose index `keep` accepts. */
export function filterPoints(series: StoredSeries, keep: (index: number) => boolean): StoredSeries {
  const kept = (_: unknown, index: number) => keep(index);
  const { labels, times, values, histograms, runs } = series;
  return {
    labels,
    times: times.filter(kept),
    values: values.filter(kept),
    histograms: histograms && Array.from(histograms).filter(kept),
    runs: runs && Object.fromEntries(Object.entries(runs).map(([name, all]) => [name, all?.filter(kept)])),
  };
}

async function withResetsFound({ budget }: Scope, series: StoredSeries): Promise<StoredSeries> {
  const histograms = Array.from(series.histograms ?? []);
  let before: Histogram | undefined;
  await budget.forEach(histograms.length, (index) => {
    const histogram = histograms[index];
    if (before && histogram?.resetHint === 'unknown') {
      histograms[index] = { ...histogram, resetHint: wasReset(before, histogram) ? 'reset' : 'not_reset' };
    }
    before = histogram ?? before;
  });
  return { ...series, histograms };
}

interface Hints {
  func?: string;
  runs?: readonly (keyof Runs)[];
}

async function* read(scope: Scope, selector: Selector, { func, runs }: Hints): AsyncIterable<StoredSeries> {
  const { budget, grid } = scope;
  if (grid.steps === 0) return;
  const windows = windowsOf(grid, selector, selector.rangeMs ?? scope.lookbackMs);
  const selection: Selection = {
    matchers: selector.matchers,
    fromMs: windows.firstEndMs - windows.lengthMs + 1,
    toMs: windows.lastEndMs,
    windows,
    newestOnly: selector.rangeMs === undefined,
    func,
    runs: runs && { fields: runs, windows },
    maxSamples: budget.samplesLeft,
    signal: budget.signal,
  };
  const { series: all, warnings = [] } = await budget.waitFor(() => scope.select(selection));
  for (const warning of warnings) scope.notebook.warnings.add(warning);
  let samples = 0;
  await budget.forEach(all.length, (index) => {
    const { times, histograms = [] } = all[index] as StoredSeries;
    samples += times.length;
    for (const histogram of histograms) samples += histogram ? weightOf(histogram) : 0;
    budget.spend(histograms.length);
  });
  budget.hold(samples);
  for (const { labels, times, values, histograms, stale, runs } of all) {
    // With one shape, the functions that read it at each step run much faster.
    const series = { labels, times, values, histograms, stale, runs };
    budget.spend(LABEL_WORK + times.length);
    yield scope.findsResets && series.histograms ? await withResetsFound(scope, series) : series;
  }
  budget.release(samples);
}

/** The newest point within the lookback of each step, as `pick` reads it. */
export async function* instantVector(
  scope: Scope,
  selector: Selector,
  func?: string,
  pick = sampleOf,
): Vector {
  const { grid, budget, lookbackMs } = scope;
  for await (const series of read(scope, selector, { func })) {
    const { labels, times, stale } = series;
    const line = new Line(grid.steps, labels);
    let next = 0;
    await budget.forEach(grid.steps, (step) => {
      const end = endAt(grid, selector, step);
      next = indexAfter(times, end, next);
      if (next === 0 || stale?.[next - 1] || (times[next - 1] as number) <= end - lookbackMs) return;
      line.set(step, pick(series, next - 1));
    });
    if (!line.isEmpty) yield line;
  }
}

/** A subquery skips and repeats points, so what storage knew of the point before no longer holds. */
const withoutHint = (histogram?: Histogram): Histogram | undefined =>
  histogram && histogram.resetHint !== 'gauge' ? { ...histogram, resetHint: 'unknown' } : histogram;

async function* subquerySeries(scope: Scope, subquery: Subquery): AsyncIterable<Series> {
  if (scope.grid.steps === 0) return;
  const { firstEndMs, lastEndMs, lengthMs } = windowsOf(scope.grid, subquery, subquery.rangeMs);
  const { stepMs = scope.subqueryStepMs } = subquery;
  // Its steps are multiples of the step since 1970, whenever the query begins.
  const first = Math.floor((firstEndMs - lengthMs) / stepMs) + 1;
  const steps = Math.max(0, Math.floor(lastEndMs / stepMs) - first + 1);
  scope.budget.hold(steps);
  const inner: Scope = { ...scope, findsResets: false, grid: { startMs: first * stepMs, stepMs, steps } };
  for await (const series of toSeries(inner, inner.vector(subquery.inner))) {
    yield { ...series, histograms: series.histograms?.map(withoutHint) };
  }
}

/** All points that the windows of a range vector may hold, without staleness markers. */
export async function* rangeVector(
  scope: Scope,
  range: Selector | Subquery,
  hints: Hints = {},
): AsyncIterable<StoredSeries> {
  if (range.kind === 'subquery') return yield* subquerySeries(scope, range);
  for await (const series of read(scope, range, hints)) {
    const { stale } = series;
    yield stale?.includes(1) ? filterPoints(series, (index) => !stale[index]) : series;
  }
}
