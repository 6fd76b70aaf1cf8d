import { sumBy } from '../lists/lists.ts';

/**
 * Standard deviations that a difference must reach. Chance gets there three times in a million, which leaves room
 * for the hundreds of tests in one comparison.
 */
const SUPPORT = 4.5;

/** Where two distributions are compared. The high levels notice a change in a few requests. */
const LEVELS = [0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99];

/** `count` of `size` independent observations. */
export interface Proportion {
  count: number;
  size: number;
}

/** Values with their sampling weights. `size` is how many independent observations lie behind them. */
export interface Distribution {
  values: [value: number, weight: number][];
  size: number;
}

/** Whether the second proportion is higher by more than chance, by a likelihood-ratio (G) test. */
export function isMoreCommon(before: Proportion, after: Proportion): boolean {
  if (!(after.count / after.size > before.count / before.size)) return false;
  const pooled = (before.count + after.count) / (before.size + after.size);
  const cell = (seen: number, expected: number): number => (seen > 0 ? seen * Math.log(seen / expected) : 0);
  const g = sumBy(
    [before, after],
    ({ count, size }) => 2 * (cell(count, size * pooled) + cell(size - count, size * (1 - pooled))),
  );
  return g >= SUPPORT ** 2;
}

/**
 * Whether the second distribution lies higher by more than chance, and its mean is at least `ratio` times the
 * first's and `least` above it. The highest values are capped, so that one freak cannot supply the size.
 */
export function hasGrown(
  before: Distribution,
  after: Distribution,
  { ratio, least }: { ratio: number; least: number },
): boolean {
  const quantile = quantilesOf([before, after]);
  const cap = quantile(0.998);
  const [was, is] = [mean(before, cap), mean(after, cap)];
  if (!(is >= was * ratio && is - was >= least)) return false;
  return LEVELS.map(quantile).some((edge) => isMoreCommon(above(before, edge), above(after, edge)));
}

export function mean({ values }: Distribution, cap = Number.POSITIVE_INFINITY): number {
  return sumBy(values, ([value, weight]) => Math.min(value, cap) * weight) / totalWeight(values);
}

function totalWeight(values: Distribution['values']): number {
  return sumBy(values, ([, weight]) => weight);
}

function above({ values, size }: Distribution, edge: number): Proportion {
  return {
    count: (size * totalWeight(values.filter(([value]) => value > edge))) / totalWeight(values),
    size,
  };
}

/** Each distribution counts the same, however many observations it has. */
function quantilesOf(distributions: Distribution[]): (level: number) => number {
  const shares = distributions.flatMap(({ values }) => {
    const whole = totalWeight(values) * distributions.length;
    return values.map(([value, weight]) => ({ value, share: weight / whole }));
  });
  shares.sort((a, b) => a.value - b.value);
  return (level) => {
    let reached = 0;
    for (const { value, share } of shares) {
      reached += share;
      if (reached >= level - 1e-9) return value;
    }
    return Number.NaN;
  };
}
