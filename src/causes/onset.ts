import { type Figures, levelOf, type Symptom } from './figures.ts';

/** One minute of a service's requests. `minute` is its middle, counted from the event that is asked about. */
export interface Moment extends Figures {
  minute: number;
}

/** In units of chi-squared. A rise from the event is the plainer story, so another must fit clearly better. */
const CLEARLY = 4;

/**
 * Whether a service began to worsen at minute 0, at once or by degrees, rather than with a step at some other time.
 * Each shape is fitted to the minutes by least squares.
 */
export function risesFromZero(symptom: Symptom, moments: Moment[]): boolean {
  const points = moments.map((moment) => {
    const level = levelOf(symptom, moment);
    return { ...moment, value: symptom === 'latency' ? Math.log(Math.max(level, 1e-3)) : level };
  });
  const later = points.filter(({ minute }) => minute > 0).map(({ minute }) => minute);
  const elsewhere = points.map(({ minute }) => minute).filter((minute) => Math.abs(minute) > 2);
  const fromZero = Math.min(
    ...later.map((full) => misfit(points, (minute) => Math.max(0, Math.min(1, minute / full)))),
  );
  const step = Math.min(...elsewhere.map((from) => misfit(points, (minute) => Number(minute >= from))));
  const flat = misfit(points, () => 0);
  const chance = (CLEARLY * Math.min(fromZero, step)) / Math.max(1, points.length - 3);
  return fromZero < flat - chance && fromZero <= step + chance;
}

/** The weighted squares that the best rise of some shape leaves unexplained. */
function misfit(points: (Moment & { value: number })[], shape: (minute: number) => number): number {
  let [total, x, y, xx, xy, yy] = [0, 0, 0, 0, 0, 0];
  for (const { minute, calls, value } of points) {
    const height = shape(minute);
    total += calls;
    x += calls * height;
    y += calls * value;
    xx += calls * height * height;
    xy += calls * height * value;
    yy += calls * value * value;
  }
  const [ofShape, shared] = [xx - (x * x) / total, xy - (x * y) / total];
  return yy - (y * y) / total - (shared > 0 && ofShape > 1e-9 ? shared ** 2 / ofShape : 0);
}
