import { binomialDeviance, poissonDeviance } from './statistics.ts';
import type { Tally } from './tally.ts';

export type Signal = 'errors' | 'latency' | 'traffic';

/** A figure of a service that can go wrong. Values are natural logarithms, so that a difference is a ratio. */
export interface Measure {
  readonly name: 'errorShare' | 'typicalLatency' | 'meanLatency' | 'trafficDrop' | 'trafficSurge';
  readonly signal: Signal;
  /** 1 when more is worse, and -1 when less is. */
  readonly direction: 1 | -1;
  /** The smallest change that is worth a problem, however sure it is. */
  readonly leastChange: number;
  /** Anything lower is judged as if it were this. */
  readonly leastExpected: number;
  /** Healthy services wander by at least this standard deviation, whatever their short record says. */
  readonly leastWander: number;
  /** How many blocks before a moment give its usual level. */
  readonly referenceBlocks: number;
  /** By how many blocks at a time they move on. */
  readonly strideBlocks: number;
  /** Which of those blocks stands for them, as a quantile. Where they are few, it leans to the forgiving side. */
  readonly middle: number;
  /** For how many minutes a problem is judged by the level before it. Then the change starts to become usual. */
  readonly holdMinutes: number;
  /** The lengths in minutes of the windows that are tried, shortest first. */
  readonly windows: readonly number[];
  /**
   * The standard deviations that a change must reach in 3 minutes, and in 30. One false problem in 100 service-days is
   * one in 144,000 judgements. Long windows overlap more, so they make fewer tries and may ask for less.
   */
  readonly sure: readonly [short: number, long: number];
  /** Which changes a week ago excuse the same today. */
  readonly weekly: 'any' | 'lasting' | 'never';
  has(tally: Tally): boolean;
  value(tally: Tally): number;
  /** Of `value`, from the chance of which requests came. */
  variance(tally: Tally): number;
  /** The evidence in a tally against a true value. `usual` shows what healthy spans are like. */
  deviance(tally: Tally, value: number, usual: Tally): number;
}

/** The reference is long, so that a slow ramp cannot drag it along. */
const OF_REQUESTS = {
  direction: 1,
  referenceBlocks: 36,
  strideBlocks: 3,
  middle: 0.5,
  holdMinutes: 360,
  windows: [3, 4, 5, 7, 10, 15, 20, 30],
  has: ({ spans }: Tally): boolean => spans > 0,
} as const;

const failedSpans = ({ errors, calls, spans }: Tally): number => Math.min(errors / calls, 1) * spans;

/** Half a failure keeps a logarithm finite. It is less among few spans, where it would pass for a high share. */
const someFailures = (tally: Tally): number => Math.max(failedSpans(tally), Math.min(0.5, tally.spans / 400));

const errorShare: Measure = {
  ...OF_REQUESTS,
  name: 'errorShare',
  signal: 'errors',
  leastChange: Math.log(1.9),
  leastExpected: Math.log(0.0025),
  leastWander: 0.14,
  // Failures are rare, so it takes longer to learn their share.
  referenceBlocks: 72,
  strideBlocks: 6,
  sure: [5, 4.05],
  weekly: 'never',
  value: (tally) => Math.log(someFailures(tally) / tally.spans),
  variance: (tally) => 1 / someFailures(tally),
  deviance: (tally, value) =>
    binomialDeviance(failedSpans(tally), tally.spans, Math.min(Math.exp(value), 0.99)),
};

/** `spread` is the variance that one span adds. `judgedBy` picks the one that a window is held to. */
function latency(
  own: Pick<Measure, 'name' | 'leastChange' | 'leastWander' | 'sure' | 'value'>,
  spread: (tally: Tally) => number,
  judgedBy: (own: number, usual: number, spans: number) => number,
): Measure {
  const atLeast = (tally: Tally): number => Math.max(spread(tally), 0.01);
  return {
    ...OF_REQUESTS,
    ...own,
    signal: 'latency',
    weekly: 'any',
    leastExpected: Math.log(2),
    variance: (tally) => (atLeast(tally) + 1 / tally.spans) / tally.spans,
    deviance: (tally, value, usual) =>
      ((own.value(tally) - value) ** 2 * tally.spans) / judgedBy(atLeast(tally), atLeast(usual), tally.spans),
  };
}

const MANY_SPANS = 50;

/** The geometric mean, which is the surest sign that most requests have slowed. */
const typicalLatency = latency(
  {
    name: 'typicalLatency',
    leastChange: Math.log(1.22),
    leastWander: 0.05,
    sure: [4.45, 4.25],
    value: ({ logs, calls }) => logs / calls,
  },
  ({ logs, logSquares, calls }) => logSquares / calls - (logs / calls) ** 2,
  // A fault in some requests widens the spread, which must not hide it. Among few spans one freak does so too.
  (own, usual, spans) => (spans < MANY_SPANS ? Math.max(own, usual) : usual),
);

/** The plain mean notices a few requests that slow a lot. One freak raises its spread as much, and so proves nothing. */
const meanLatency = latency(
  {
    name: 'meanLatency',
    leastChange: Math.log(1.35),
    leastWander: 0.05,
    sure: [4.7, 4.7],
    value: ({ ms, calls }) => Math.log(Math.max(ms / calls, 1e-6)),
  },
  ({ ms, msSquares, calls }) => (ms > 0 ? (msSquares * calls) / ms ** 2 - 1 : 0),
  (own, usual) => Math.max(own, usual),
);

const weightOf = ({ calls, spans }: Tally): number => (spans > 0 ? calls / spans : 1);

/** Traffic differs from one day to the next for no fault, so its reference is the last hour. */
const OF_TRAFFIC: Omit<Measure, 'name' | 'direction' | 'leastChange' | 'middle' | 'weekly'> = {
  signal: 'traffic',
  leastExpected: Number.NEGATIVE_INFINITY,
  leastWander: 0.08,
  referenceBlocks: 6,
  strideBlocks: 1,
  holdMinutes: 60,
  windows: [3, 4, 5, 7, 10],
  sure: [4.7, 4.7],
  has: () => true,
  value: ({ calls, minutes }) => Math.log(Math.max(calls, 0.5) / minutes),
  variance: ({ spans }) => 1 / Math.max(spans, 0.5),
  deviance: (tally, value, usual) =>
    poissonDeviance(tally.calls, Math.exp(value) * tally.minutes) /
    Math.max(weightOf(tally), weightOf(usual)),
};

export const MEASURES: readonly Measure[] = [
  errorShare,
  typicalLatency,
  meanLatency,
  {
    ...OF_TRAFFIC,
    name: 'trafficDrop',
    direction: -1,
    middle: 0.25,
    weekly: 'lasting',
    leastChange: Math.log(1 / 0.6),
  },
  {
    ...OF_TRAFFIC,
    name: 'trafficSurge',
    direction: 1,
    middle: 0.75,
    weekly: 'any',
    leastChange: Math.log(2),
  },
];
