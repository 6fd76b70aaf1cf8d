import { expect } from 'vitest';
import { startTruespan } from '../support/truespan.ts';

/** The demo is ready before its history is in. This waits for that too. */
export async function startDemo() {
  const truespan = await startTruespan({ command: ['demo'] });
  await expect.poll(truespan.output, { timeout: 380_000 }).toContain('/problems');
  return truespan;
}
