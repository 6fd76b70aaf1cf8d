import type { Runs, StoredSeries } from '../../promql/select.ts';
import { zeroes } from '../../promql/slab.ts';

/** The time (afterMs, lastMs]. A tier answers for its middle, [fromMs, toMs). */
export interface Stretch {
  afterMs: number;
  lastMs: number;
  middle?: { fromMs: number; toMs: number };
}

/** A series in a middle. A counter's `total` is its gain since the last point before the middle. */
export interface Middle {
  count: number;
  total: number;
  min: number;
  max: number;
}

type Run = Record<keyof Runs | 'times' | 'values', number>;

/**
 * Makes one run of each stretch, from its raw points and its middle. Raw points at the end of a middle only say where
 * the series stood. Gives nothing if a value is not finite, or a counter lacks the points that tie a middle in.
 */
export function fold(
  { labels, times, values, stale }: StoredSeries,
  stretches: readonly Stretch[],
  middles: ReadonlyMap<number, Middle> | undefined,
  fields: readonly (keyof Runs)[],
): StoredSeries | undefined {
  const ofGains = fields.includes('gains');
  const runs: Run[] = [];
  let index = 0;
  for (const { afterMs, lastMs, middle } of stretches) {
    const tiered = middle && middles?.get(middle.fromMs);
    const run: Run = {
      times: lastMs,
      values: 0,
      counts: tiered?.count ?? 0,
      sums: tiered?.total ?? 0,
      mins: tiered?.min ?? Number.POSITIVE_INFINITY,
      maxes: tiered?.max ?? Number.NEGATIVE_INFINITY,
      firstTimes: lastMs,
      firstValues: 0,
      gains: tiered?.total ?? 0,
    };
    const [middleFromMs, middleToMs] = tiered ? [middle.fromMs, middle.toMs] : [0, 0];
    let [hasFirst, hasMiddle] = [false, false];
    for (; (times[index] ?? Number.POSITIVE_INFINITY) <= lastMs; index++) {
      const time = times[index] as number;
      const value = values[index] as number;
      if (time <= afterMs || stale?.[index]) continue;
      if (!Number.isFinite(value)) return undefined;
      if (time >= middleFromMs && time < middleToMs) hasMiddle = true;
      else {
        if (hasFirst) run.gains += value < run.values ? value : value - run.values;
        else [run.firstTimes, run.firstValues, hasFirst] = [time, value, true];
        run.counts++;
        run.sums += value;
        run.mins = Math.min(run.mins, value);
        run.maxes = Math.max(run.maxes, value);
      }
      run.times = time;
      run.values = value;
    }
    if (ofGains && tiered && !(hasMiddle && run.firstTimes < middleFromMs)) return undefined;
    if (run.counts > 0) runs.push(run);
  }
  const column = (read: (run: Run) => number): Float64Array => {
    const all = zeroes(runs.length);
    for (let position = 0; position < runs.length; position++) all[position] = read(runs[position] as Run);
    return all;
  };
  return {
    labels,
    times: column((run) => run.times),
    values: column((run) => run.values),
    runs: Object.fromEntries(fields.map((field) => [field, column((run) => run[field])])),
  };
}
