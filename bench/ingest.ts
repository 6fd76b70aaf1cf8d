import { setTimeout as sleep } from 'node:timers/promises';
import { cpuSeconds, watchPeakMemory } from './processes.ts';
import { type Sending, sendAll } from './send.ts';
import { type Side, settle } from './side.ts';
import type { Dataset } from './workload.ts';

export interface IngestFigures {
  /** From the first request until merges settled. */
  cpuMicrosPerRecord: number;
  /** From the first request until every record could be read. */
  recordsPerSecond: number;
  bytesPerRecord: number;
  peakMemoryBytes: number;
  retries: number;
}

export interface Load {
  requests: Buffer[];
  dataset: Pick<Dataset, 'records'> & Partial<Dataset>;
}

/** How long the count of stored records may stand still before the rest is taken for lost. */
const patienceMs = 30_000;

/** Sends the load, and returns once the side has `rows` in all. */
export async function deliver(
  side: Side,
  requests: Buffer[],
  sending: Sending,
  rows: number,
): Promise<number> {
  const retries = await sendAll(side, requests, sending);
  await side.flush();
  let [last, changedMs] = [0, performance.now()];
  for (;;) {
    const { records } = await side.storage();
    if (records === rows) return retries;
    if (records > last) [last, changedMs] = [records, performance.now()];
    if (records > rows || performance.now() - changedMs > patienceMs)
      throw new Error(`${rows} records were sent, but ${records} were stored.`);
    await sleep(100);
  }
}

/** What the load adds to a running side, until `quietMs` pass with no merge. Fails unless each record is stored once. */
export async function measureIngest(
  side: Side,
  { dataset: { records, samples = records }, requests }: Load,
  sending: Sending,
  quietMs: number,
): Promise<IngestFigures> {
  const before = await side.storage();
  const rows = before.records + (side.countsSamples ? samples : records);
  const peakMemory = watchPeakMemory(side.pids);
  const [startCpu, startMs] = [cpuSeconds(side.pids), performance.now()];
  const retries = await deliver(side, requests, sending, rows);
  const seconds = (performance.now() - startMs) / 1000;
  const after = await settle(side, quietMs);
  if (after.records !== rows) throw new Error(`${rows} records were sent, but ${after.records} were stored.`);
  return {
    cpuMicrosPerRecord: ((cpuSeconds(side.pids) - startCpu) * 1e6) / records,
    recordsPerSecond: records / seconds,
    bytesPerRecord: (after.bytes - before.bytes) / records,
    peakMemoryBytes: peakMemory(),
    retries,
  };
}
