import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Job } from '../feature/feature.ts';
import { inSeconds, now } from '../time/time.ts';

/** Runs each job again and again, and returns a function that stops them all. A failed run is logged. */
export function startJobs(jobs: Job[], log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  // Every job waits on it, which Node would report as a leak.
  setMaxListeners(0, signal);

  async function repeat({ name, every, run }: Job): Promise<void> {
    while (!signal.aborted) {
      try {
        await sleep(inSeconds(every) * 1000, undefined, { signal, ref: false });
        await run(now(), signal);
      } catch (error) {
        if (!signal.aborted) log.warn(`The job "${name}" failed: ${(error as Error).message}`);
      }
    }
  }

  const running = jobs.map(repeat);
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
