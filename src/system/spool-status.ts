import type { SignalName } from '../api/signals.ts';
import { sumBy } from '../lists/lists.ts';
import type { Spool } from '../spool/spool.ts';
import type { Status } from './answers.ts';

/** The spools of all signals as one. Files are named by their path under the spool's folder. */
export async function spoolStatus(spools: Map<SignalName, Spool>): Promise<Status['spool']> {
  const all = await Promise.all(
    [...spools].map(async ([signal, spool]) => ({ signal, ...(await spool.status()) })),
  );
  const total = (measure: 'bytes' | 'limitBytes' | 'batches'): number => sumBy(all, (each) => each[measure]);
  return {
    bytes: total('bytes'),
    limitBytes: total('limitBytes'),
    batches: total('batches'),
    oldestUnloaded: all.flatMap(({ oldestUnloaded }) => oldestUnloaded ?? []).sort()[0] ?? null,
    problem: all.find(({ problem }) => problem)?.problem ?? null,
    refusedBatches: all.flatMap(({ signal, refusedBatches }) =>
      refusedBatches.map(({ file, error }) => ({ file: `${signal}/${file}`, error })),
    ),
    damagedFiles: all.flatMap(({ signal, damagedFiles }) => damagedFiles.map((file) => `${signal}/${file}`)),
  };
}
