import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { OtlpError } from './errors.ts';

/** After a turn this long, others get a moment in which several of their short steps can follow one another. */
const LONG_TURN_MS = 10;
const PAUSE_MS = 4;

/** An SDK gives up on a request after ten seconds. One that is told in time sends it again. */
const MAX_WAIT_MS = 5000;

let last: Promise<unknown> = Promise.resolve();
let waiting = 0;

/**
 * Resolves in a turn of the event loop that no other request has. Decoding a large request takes tens of milliseconds,
 * and the loader takes some fifty steps for a batch: behind requests with no gap between them, it would starve.
 * Rejects if the turn comes too late, which keeps the queue short however costly the requests in it are.
 */
export async function ownTurn(): Promise<void> {
  const askedMs = performance.now();
  // With nobody ahead of it, a request that is late met a pause of the machine, and no overload.
  const queued = waiting++ > 0;
  const granted = last;
  last = granted.then(async () => {
    const startMs = performance.now();
    await nextTurn();
    if (performance.now() - startMs > LONG_TURN_MS) await sleep(PAUSE_MS);
  });
  await granted;
  waiting--;
  if (queued && performance.now() - askedMs > MAX_WAIT_MS)
    throw new OtlpError('unavailable', 'Requests arrive faster than they can be decoded. Retry shortly.');
}
