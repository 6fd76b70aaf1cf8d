import { afterAll, expect, it, vi } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { add, hours, length, now } from '../time/time.ts';
import { believedTime } from './believed-time.ts';

const truespan = await startInProcess();
afterAll(() => truespan.stop());

it("doubts a leap in a new store's first moments", async () => {
  const before = now();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 800 * 86_400_000 });
  const believed = await believedTime(truespan.core, now()).finally(vi.useRealTimers);
  expect(believed).toBeLessThanOrEqual(before);
});

it('follows the clock, except through a leap that has not yet lasted a day', async () => {
  const warnings = [];
  const context = { storage: truespan.core.storage, log: { warn: (text) => warnings.push(text) } };
  const start = now();
  const steps = [
    [0, 0],
    [20, 20],
    // A leap that is put right.
    [9000, 20],
    [9023, 20],
    [22, 22],
    // A stop of 40 days.
    [982, 22],
    [1005, 22],
    [1007, 1007],
    // A second leap does not vouch for itself.
    [2000, 1007],
    [90_000, 2024],
    // Going back is believed at once, since it deletes nothing.
    [-500, -500],
  ];
  for (const [clock, believed] of steps) {
    const to = await believedTime(context, add(start, hours(clock)));
    expect([clock, length({ from: start, to })]).toEqual([clock, hours(believed)]);
  }
  expect(warnings).toEqual(Array(4).fill(expect.stringContaining('The clock has leapt')));
  expect(await truespan.get('/api/settings')).not.toHaveProperty('believed_time');
});
