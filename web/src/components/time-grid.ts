import type { Meta } from '../../../src/api/meta.ts';

/** The start of every step in an answer's window, in Unix milliseconds. */
export function stepTimes({ from, to, step = 60 }: Meta): number[] {
  const stepMs = step * 1000;
  const first = Math.floor(Date.parse(from) / stepMs) * stepMs;
  const length = Math.ceil((Date.parse(to) - first) / stepMs);
  return Array.from({ length }, (_, index) => first + index * stepMs);
}

/** One value for each of `stepTimes(meta)`. A step without a point is null, which is drawn as a gap. */
export function valuesByStep<Point extends { time: string }>(
  meta: Meta,
  points: Point[],
  read: (point: Point) => number | null,
): (number | null)[] {
  const byTime = new Map(points.map((point) => [Date.parse(point.time), read(point)]));
  return stepTimes(meta).map((time) => byTime.get(time) ?? null);
}

/** Without a last step that has hardly begun. Its few records make a dip or a spike, which a sparkline cannot explain. */
export function settledValues<Value>(meta: Meta, values: Value[]): Value[] {
  const coveredMs = Date.parse(meta.to) - (stepTimes(meta).at(-1) ?? 0);
  return coveredMs < (meta.step ?? 0) * 500 ? values.slice(0, -1) : values;
}
