import { expect, it } from 'vitest';
import { createRandom } from '../demo/random.ts';
import { risesFromZero } from './onset.ts';

/** Of 100 noisy services whose latency is `factor(minute)` times the usual, how many rise from minute 0. */
function rising(factor: (minute: number) => number): number {
  const random = createRandom(1, 0);
  const series = () =>
    Array.from({ length: 110 }, (_, index) => {
      const minute = index - 59.5;
      return { minute, calls: 60, errors: 0, avgMs: random.logNormal(100 * factor(minute), 0.1) };
    });
  return Array.from({ length: 100 }, series).filter((moments) => risesFromZero('latency', moments)).length;
}

it.each([
  ['a step', (minute) => (minute > 0 ? 1.5 : 1)],
  ['a ramp', (minute) => 1 + Math.max(0, minute) / 150],
  ['a ramp that levels off', (minute) => 1 + Math.max(0, Math.min(minute, 30)) / 60],
])('%s from minute 0 is laid to it', (_, factor) => {
  expect(rising(factor)).toBeGreaterThanOrEqual(90);
});

it.each([
  ['a later step', (minute) => (minute > 25 ? 1.5 : 1)],
  ['an earlier step', (minute) => (minute > -15 ? 1.5 : 1)],
  ['a fall', (minute) => (minute > 0 ? 0.6 : 1)],
  ['no change', () => 1],
])('%s is not', (_, factor) => {
  expect(rising(factor)).toBeLessThanOrEqual(10);
});
