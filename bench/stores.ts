import { rmSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { inProject } from './paths.ts';
import { startPeer } from './peer.ts';
import type { Side, SideName } from './side.ts';
import type { Subject } from './subject.ts';
import { startTruespan } from './truespan.ts';
import { startVictoria } from './victoria.ts';

// Not the system's temporary folder, which may be held in memory, where fsync is free.
const scratch = inProject(`.cache/stores-${process.pid}`);
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

/** An empty folder that goes when the benchmark ends. */
export async function scratchFolder(): Promise<string> {
  await mkdir(scratch, { recursive: true });
  return mkdtemp(join(scratch, 'run-'));
}

export function startSide(
  name: SideName,
  store: string,
  subject: Subject,
  peerBatch?: number,
): Promise<Side> {
  if (name === 'truespan') return startTruespan(store, subject.table);
  return name === 'peer' ? startPeer(store, peerBatch) : startVictoria(store, subject.signal);
}

/** Stops it after the work, whatever happens. */
export async function using<Running extends { stop(): Promise<void> }, Result>(
  starting: Promise<Running>,
  work: (running: Running) => Promise<Result>,
): Promise<Result> {
  const running = await starting;
  try {
    return await work(running);
  } finally {
    await running.stop();
  }
}
