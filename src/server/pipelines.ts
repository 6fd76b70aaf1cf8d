import { join } from 'node:path';
import type { Logger } from 'pino';
import type { SignalName } from '../api/signals.ts';
import { Worker } from '../derived/worker.ts';
import { reconcileHour } from '../rollup/reconcile.ts';
import { isAggregate } from '../schema/ddl.ts';
import type { Storage } from '../schema/storage.ts';
import type { Feed } from '../spool/feed.ts';
import { Spool } from '../spool/spool.ts';
import type { Config } from './config.ts';
import { DERIVATIONS, TABLES } from './features.ts';

interface Parts {
  storage: Storage;
  config: Config;
  log: Logger;
}

/** One signal's way from acknowledgement to its raw and aggregate tables. */
export function openSpool(
  feed: Feed,
  { storage, config, log }: Parts,
  stored: (minutes: number[]) => Promise<void>,
): Promise<Spool> {
  const { signal } = feed.raw.table;
  const aggregates = TABLES.filter(isAggregate).filter((table) => table.signal === signal);
  return Spool.open({
    directory: join(config.dataDir, 'spool', signal),
    limitBytes: config.spoolLimit,
    feed,
    storage,
    log,
    stored,
    reconcile: (window) => reconcileHour(storage, aggregates, window),
  });
}

/** The way on from there to the derived tables, for all signals. One process at a time has it. */
export interface Deriving {
  /** Resolves once it is on disk that raw rows have arrived in these minutes since 1970. */
  arrived(signal: string, minutes: number[]): Promise<void>;
  flush(): Promise<void>;
  close(): Promise<void>;
}

export const hasDerivedTables = (signal: SignalName): boolean =>
  DERIVATIONS.some(({ raw }) => raw.signal === signal);

export function startDeriving({ storage, log }: Parts): Deriving {
  const workers = DERIVATIONS.map((source) => ({ source, worker: new Worker(storage, source, log) }));
  const signals = [...new Set(DERIVATIONS.map(({ raw }) => raw.signal))];
  const of = (signal: string): Worker[] =>
    workers.filter(({ source }) => source.raw.signal === signal).map(({ worker }) => worker);
  return {
    async arrived(signal, minutes) {
      for (const worker of of(signal)) await worker.arrived(minutes);
    },
    async flush() {
      const flush = async (signal: string): Promise<void> => {
        for (const worker of of(signal)) await worker.flush();
      };
      await Promise.all(signals.map(flush));
    },
    async close() {
      await Promise.all(workers.map(({ worker }) => worker.close()));
    },
  };
}
