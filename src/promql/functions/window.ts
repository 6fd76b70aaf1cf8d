// Slides a window over each series of a range vector.
import { Line, type Sample } from '../line.ts';
import { forMetric, type Notes } from '../notes.ts';
import { timeAt } from '../scope.ts';
import type { Runs, StoredSeries } from '../select.ts';
import { endAt, filterPoints, indexAfter, rangeVector } from '../selectors.ts';
import type { Selector, Subquery, ValueType } from '../syntax/expression.ts';
import { scalarsOf, type VectorFunction } from './definition.ts';

/** The points of one series in one range. There is at least one. The same object is used for every step. */
export interface Window {
  series: StoredSeries;
  /** The index of the first point, and the one after the last. */
  from: number;
  to: number;
  endMs: number;
  lengthMs: number;
  step: number;
  /** The time of the step, which `offset` and `@` do not move. */
  timeMs: number;
  /** The call's scalar arguments, each at every step. */
  scalars: Float64Array[];
  notes: Notes;
}

export type Reduce = (window: Window) => Sample | undefined;

interface Options {
  takes?: ValueType[];
  /** The summaries from which the function can be answered in place of points. */
  runs?: (keyof Runs)[];
  keepsName?: boolean;
  /** Whether it ignores histograms. */
  floatsOnly?: boolean;
  /** Called for each series that gave a float. */
  check?: (series: StoredSeries, notes: Notes) => void;
}

export const scalarAt = ({ scalars, step }: Window, index: number): number =>
  scalars[index]?.[step] as number;

export function histogramsIn({ series: { histograms }, from, to }: Window): number {
  let count = 0;
  if (histograms) for (let index = from; index < to; index++) if (histograms[index]) count++;
  return count;
}

/** Returns whether the window then holds a point. It only moves forward. */
function slide(window: Window, endMs: number): boolean {
  const { times } = window.series;
  window.endMs = endMs;
  window.from = indexAfter(times, endMs - window.lengthMs, window.from);
  window.to = indexAfter(times, endMs, window.to);
  return window.from < window.to;
}

const floatsOf = (series: StoredSeries): StoredSeries => ({
  ...filterPoints(series, (index) => !series.histograms?.[index]),
  histograms: undefined,
});

export function overWindows(reduce: Reduce, options: Options = {}): VectorFunction {
  const { takes = ['matrix'], runs, keepsName = false, floatsOnly = false, check } = options;
  return {
    takes,
    async *vector(scope, call) {
      const { grid, budget } = scope;
      const range = call.args.find(({ type }) => type === 'matrix') as Selector | Subquery;
      const lengthMs = range.rangeMs as number;
      const scalars = await scalarsOf(scope, call);
      const notes = scope.notebook.about(range);
      const isConstant = range.atMs !== undefined && scalars.length === 0;
      const firstEndMs = endAt(grid, range, 0);
      const strideMs = range.atMs === undefined ? grid.stepMs : 0;
      const open = (series: StoredSeries): Window => {
        return { series, from: 0, to: 0, endMs: 0, lengthMs, step: 0, timeMs: 0, scalars, notes };
      };
      for await (const series of rangeVector(scope, range, { func: call.name, runs })) {
        const line = new Line(grid.steps, series.labels, !keepsName);
        const unfiltered = floatsOnly && series.histograms ? open(series) : undefined;
        const window = open(unfiltered ? floatsOf(series) : series);
        let gaveFloat = false;
        await budget.forEach(grid.steps, (step) => {
          if (isConstant && step > 0) return line.set(step, line.at(0));
          const endMs = firstEndMs + step * strideMs;
          if (!slide(window, endMs)) return;
          if (
            unfiltered &&
            slide(unfiltered, endMs) &&
            unfiltered.to - unfiltered.from > window.to - window.from
          ) {
            notes.inform(
              `ignored histograms in a range containing both floats and histograms${forMetric(series.labels)}`,
            );
          }
          window.step = step;
          window.timeMs = timeAt(grid, step);
          budget.spend(window.to - window.from);
          const sample = reduce(window);
          gaveFloat ||= typeof sample === 'number';
          line.set(step, sample);
        });
        if (gaveFloat) check?.(series, notes);
        if (!line.isEmpty) yield line;
      }
    },
  };
}

/** The sum of a field of the window's runs. */
export function totalOf({ from, to }: Window, field: Float64Array): number {
  let total = 0;
  for (let index = from; index < to; index++) total += field[index] as number;
  return total;
}

export function pointsIn(window: Window): number {
  const counts = window.series.runs?.counts;
  return counts ? totalOf(window, counts) : window.to - window.from;
}
