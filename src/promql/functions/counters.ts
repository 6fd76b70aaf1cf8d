// How much a series changed: over a whole range, or between its last two points.
import { add, divide, multiply, noteBounds, subtract } from '../histogram/arithmetic.ts';
import { areCompatible, withSchema } from '../histogram/layout.ts';
import { wasReset } from '../histogram/resets.ts';
import { labelOf, NAME } from '../labels.ts';
import { forMetric, MIXED_SCHEMAS, MIXED_TYPES, type Notes, quotedName } from '../notes.ts';
import type { Histogram, Runs, Series } from '../select.ts';
import { sampleOf } from '../selectors.ts';
import type { Definitions } from './definition.ts';
import { histogramsIn, overWindows, pointsIn, type Reduce, totalOf, type Window } from './window.ts';

function refuse({ series, notes }: Window, reason: string): undefined {
  notes.warn(reason + forMetric(series.labels));
  return undefined;
}

function checkKind({ series, notes }: Window, histograms: Histogram[], isCounter: boolean): void {
  if (histograms.every(({ resetHint }) => (resetHint !== 'gauge') === isCounter)) return;
  const kind = isCounter ? 'counter' : 'gauge';
  notes.warn(`this native histogram metric is not a ${kind}: ${quotedName(series.labels)}`);
}

function checkName({ labels }: Series, notes: Notes): void {
  if (/^$|_(total|sum|count|bucket)$/.test(labelOf(labels, NAME))) return;
  notes.inform(
    `metric might not be a counter, name does not end in _total/_sum/_count/_bucket: ${quotedName(labels)}`,
  );
}

/** By series, whether each histogram follows a reset. Windows overlap, and comparing two histograms is slow. */
const knownResets = new WeakMap<Series, (boolean | undefined)[]>();

/** The point at `index` and the one before it are histograms. */
function followsReset(series: Series, index: number): boolean {
  const known = knownResets.get(series) ?? new Array(series.times.length);
  knownResets.set(series, known);
  known[index] ??= wasReset(sampleOf(series, index - 1) as Histogram, sampleOf(series, index) as Histogram);
  return known[index];
}

function floatGain(window: Window): number {
  const { series, from, to } = window;
  const { values, runs } = series;
  if (runs?.gains && runs.firstValues) {
    let gain = totalOf(window, runs.gains);
    for (let index = from + 1; index < to; index++) {
      const before = values[index - 1] as number;
      const first = runs.firstValues[index] as number;
      gain += first < before ? first : first - before;
    }
    return gain;
  }
  let gain = (values[to - 1] as number) - (values[from] as number);
  for (let index = from + 1; index < to; index++) {
    if ((values[index] as number) < (values[index - 1] as number)) gain += values[index - 1] as number;
  }
  return gain;
}

function histogramChange(window: Window, isCounter: boolean): Histogram | undefined {
  const { series, from, to, notes } = window;
  const all = series.histograms?.slice(from, to) as Histogram[];
  const [first, last] = [all[0] as Histogram, all.at(-1) as Histogram];
  // A first point that a reset follows adds nothing, so its layout does not matter.
  const skipsFirst = isCounter && followsReset(series, from + 1);
  const used = isCounter ? all.slice(skipsFirst ? 1 : 0) : [first, last];
  if (isCounter) checkKind(window, all, true);
  if (!used.every((each) => areCompatible(each, last))) return refuse(window, MIXED_SCHEMAS);
  if (!isCounter) checkKind(window, used, false);
  let change = withSchema(
    last,
    used.reduce((coarsest, { schema }) => Math.min(coarsest, schema), last.schema),
  );
  if (!skipsFirst) {
    noteBounds(change, first, 'subtraction', notes);
    change = subtract(change, first);
  }
  for (let index = from + 2; isCounter && index < to; index++) {
    if (!followsReset(series, index)) continue;
    const lost = sampleOf(series, index - 1) as Histogram;
    noteBounds(change, lost, 'addition', notes);
    change = add(change, lost);
  }
  return { ...change, resetHint: 'gauge' };
}

/**
 * By how much a change between the first and last points is stretched to cover the range. A series that stops more
 * than 1.1 intervals short of an edge is taken to go on for half an interval, and a counter never back past 0.
 */
function stretch(window: Window, points: number, firstOverGain: number): number {
  const { series, from, to, endMs, lengthMs } = window;
  const firstMs = (series.runs?.firstTimes ?? series.times)[from] as number;
  const lastMs = series.times[to - 1] as number;
  const covered = (lastMs - firstMs) / 1000;
  const interval = covered / (points - 1);
  const toStart = (firstMs - (endMs - lengthMs)) / 1000;
  const toEnd = (endMs - lastMs) / 1000;
  const toZero = Number.isNaN(firstOverGain) ? Infinity : covered * firstOverGain;
  const before = toStart >= interval * 1.1 ? interval / 2 : toStart;
  const after = toEnd >= interval * 1.1 ? interval / 2 : toEnd;
  return (covered + Math.min(toZero, before) + after) / covered;
}

/** How many times its gain a counter can be followed back before it passes 0. */
const reachBack = (isCounter: boolean, first: number, gain: number): number =>
  isCounter && gain > 0 && first >= 0 ? first / gain : Infinity;

const extrapolated =
  (isCounter: boolean, perSecond: boolean): Reduce =>
  (window) => {
    const { series, from, to } = window;
    const histograms = histogramsIn(window);
    if (histograms > 0 && histograms < to - from) return refuse(window, MIXED_TYPES);
    const points = pointsIn(window);
    if (points < 2) return undefined;
    const divisor = perSecond ? window.lengthMs / 1000 : 1;
    if (histograms > 0) {
      const change = histogramChange(window, isCounter);
      const first = (sampleOf(series, from) as Histogram).count;
      return (
        change &&
        multiply(change, stretch(window, points, reachBack(isCounter, first, change.count)) / divisor)
      );
    }
    const first = (series.runs?.firstValues ?? series.values)[from] as number;
    const change = isCounter ? floatGain(window) : (series.values[to - 1] as number) - first;
    return change * (stretch(window, points, reachBack(isCounter, first, change)) / divisor);
  };

const betweenLastTwo =
  (isRate: boolean): Reduce =>
  (window) => {
    const { series, from, to } = window;
    if (to - from < 2) return undefined;
    const before = sampleOf(series, to - 2);
    const last = sampleOf(series, to - 1);
    const divisor = isRate ? ((series.times[to - 1] as number) - (series.times[to - 2] as number)) / 1000 : 1;
    if (typeof before === 'number' && typeof last === 'number') {
      return (isRate && last < before ? last : last - before) / divisor;
    }
    if (typeof before === 'number' || typeof last === 'number') return refuse(window, MIXED_TYPES);
    checkKind(window, [before, last], isRate);
    if (isRate && wasReset(before, last)) return divide({ ...last, resetHint: 'gauge' }, divisor);
    if (!areCompatible(before, last)) return refuse(window, MIXED_SCHEMAS);
    noteBounds(before, last, 'subtraction', window.notes);
    return divide(subtract(last, before), divisor);
  };

function resets({ series, from, to }: Window): number {
  let count = 0;
  for (let index = from + 1; index < to; index++) {
    const before = sampleOf(series, index - 1);
    const sample = sampleOf(series, index);
    if (typeof before !== typeof sample) count++;
    else if (typeof sample === 'number' ? sample < (before as number) : followsReset(series, index)) count++;
  }
  return count;
}

const runs: (keyof Runs)[] = ['counts', 'firstTimes', 'firstValues', 'gains'];

export const counterFunctions: Definitions = {
  rate: overWindows(extrapolated(true, true), { runs, check: checkName }),
  increase: overWindows(extrapolated(true, false), { runs, check: checkName }),
  delta: overWindows(extrapolated(false, false)),
  irate: overWindows(betweenLastTwo(true)),
  idelta: overWindows(betweenLastTwo(false)),
  resets: overWindows(resets),
};
