import { setTimeout as sleep } from 'node:timers/promises';

export const SIDE_NAMES = ['truespan', 'peer', 'victoria'] as const;
export type SideName = (typeof SIDE_NAMES)[number];

export interface Storage {
  records: number;
  /** Of all active parts. */
  bytes: number;
  activeMerges: number;
}

/** One of the systems under test, running. */
export interface Side {
  /** Every process on the server's side. */
  pids: number[];
  otlpUrl: string;
  grpcUrl?: string;
  /** Its API, or the HTTP port of the peer's ClickHouse. */
  readUrl: string;
  /** It stores a histogram's point as many samples, and its `records` counts those. */
  countsSamples?: boolean;
  /** Asks for all that was acknowledged to be stored. */
  flush(): Promise<void>;
  storage(): Promise<Storage>;
  stop(): Promise<void>;
}

/** Waits until no merge has run, and no byte has changed, for a while. */
export async function settle(side: Side, quietMs = 1000): Promise<Storage> {
  // Each look costs the side some CPU.
  const pollMs = Math.max(500, quietMs / 5);
  let last = await side.storage();
  for (let calmMs = 0; calmMs < quietMs; ) {
    await sleep(pollMs);
    const next = await side.storage();
    calmMs = next.activeMerges === 0 && next.bytes === last.bytes ? calmMs + pollMs : 0;
    last = next;
  }
  return last;
}
