import { expect, it, onTestFinished, vi } from 'vitest';
import { ownTurn } from './turns.ts';

it('asks those who have waited five seconds to retry, and serves the next to come', async () => {
  let clockMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => clockMs);
  onTestFinished(() => clock.mockRestore());
  const request = () =>
    ownTurn().then(
      () => {
        clockMs += 2000;
        return 'served';
      },
      (error) => error.refusal,
    );
  expect(await Promise.all(Array.from({ length: 5 }, request))).toEqual([
    ...Array(3).fill('served'),
    ...Array(2).fill('unavailable'),
  ]);
  const alone = request();
  clockMs += 60_000;
  expect(await alone).toBe('served');
});
