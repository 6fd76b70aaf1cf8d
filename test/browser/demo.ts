import { vi } from 'vitest';
import { startTruespan } from '../support/truespan.ts';

/** The demo is ready before its history is in. This waits for that too. */
export async function startDemo() {
  const truespan = await startTruespan({ command: ['demo'] });
  await vi.waitUntil(() => truespan.output().includes('/problems'), { timeout: 600_000 });
  return truespan;
}
