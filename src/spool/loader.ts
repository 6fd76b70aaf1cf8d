import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { EngineError } from '../clickhouse/errors.ts';
import type { Storage } from '../schema/storage.ts';
import type { Batch } from './batch.ts';
import type { Digests } from './digests.ts';
import { isDiskFull } from './room.ts';
import { type Destination, storeBatch } from './store-batch.ts';

const OUTAGE_RETRY_MS = 1000;
const FIRST_REFUSAL_RETRY_MS = 2000;
const LAST_REFUSAL_RETRY_MS = 300_000;

interface Waiting {
  attempt?: Promise<void>;
  /** Why ClickHouse turned down this batch in particular. */
  refusal?: Error;
  retryMs?: number;
  retry?: NodeJS.Timeout;
}

/** Moves sealed batches into ClickHouse in order, and deletes each one only once it is there. */
export class Loader {
  readonly waiting = new Map<Batch, Waiting>();
  /** Why no batch can be loaded at present. */
  outage: Error | undefined;
  private outageRetry: NodeJS.Timeout | undefined;
  private readonly inTurn = pLimit(1);
  private closed = false;

  constructor(
    private readonly storage: Storage,
    private readonly destination: Destination,
    private readonly digests: Digests,
    private readonly log: Logger,
  ) {}

  /** Whether batches other than refused ones are waiting. */
  get busy(): boolean {
    return [...this.waiting.values()].some(({ refusal }) => refusal === undefined);
  }

  add(batch: Batch): void {
    const state: Waiting = {};
    this.waiting.set(batch, state);
    void this.attempt(batch, state);
  }

  /** Tries the waiting batches now, and returns when each has been loaded or has failed. */
  async tryAll({ refused }: { refused: boolean }): Promise<void> {
    clearTimeout(this.outageRetry);
    this.outageRetry = undefined;
    const due = [...this.waiting].filter(([, state]) => refused || state.refusal === undefined);
    await Promise.all(due.map(([batch, state]) => this.attempt(batch, state)));
  }

  /** Lets the load in progress end. The other batches stay on disk for the next start. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.waiting.values()].map(({ attempt }) => attempt));
    clearTimeout(this.outageRetry);
    for (const { retry } of this.waiting.values()) clearTimeout(retry);
  }

  private attempt(batch: Batch, state: Waiting): Promise<void> {
    clearTimeout(state.retry);
    state.attempt ??= this.inTurn(async () => {
      try {
        // During an outage only the first batch in line knocks.
        if (!this.closed && this.outageRetry === undefined) await this.load(batch);
        else if (state.refusal) this.retryLater(batch, state);
      } catch (error) {
        this.failed(batch, state, error as Error);
      }
      state.attempt = undefined;
    });
    return state.attempt;
  }

  private async load(batch: Batch): Promise<void> {
    await batch.close();
    await this.storage.schema();
    const { frames, damaged } = await batch.read();
    await storeBatch(this.destination, batch, frames);
    await this.digests.keep(
      batch.id,
      frames.flatMap(({ header }) => header.digests),
    );
    batch.stored = !damaged;
    await batch.remove({ damaged });
    if (damaged)
      this.log.error(`Part of ${batch.path} is damaged, and its records are lost. The rest was loaded.`);
    this.waiting.delete(batch);
    if (this.outage) this.log.info('Batches are being loaded again.');
    this.outage = undefined;
  }

  private failed(batch: Batch, state: Waiting, error: Error): void {
    const general =
      error instanceof EngineError && (error.failure === 'unavailable' || error.failure === 'denied');
    if (general || isDiskFull(error) || this.storage.prepared === undefined) {
      const outage = isDiskFull(error) ? new Error(`The spool's disk is full: ${error.message}`) : error;
      if (!this.outage) this.log.warn(`Batches wait in the spool: ${outage.message}`);
      this.outage = outage;
      state.refusal = undefined;
      this.outageRetry = setTimeout(() => void this.tryAll({ refused: false }), OUTAGE_RETRY_MS);
      return;
    }
    if (!state.refusal)
      this.log.error(`${basename(batch.path)} cannot be loaded, and is kept: ${error.message}`);
    this.outage = undefined;
    state.refusal = error;
    this.retryLater(batch, state);
  }

  private retryLater(batch: Batch, state: Waiting): void {
    state.retryMs = Math.min(
      state.retryMs ? state.retryMs * 2 : FIRST_REFUSAL_RETRY_MS,
      LAST_REFUSAL_RETRY_MS,
    );
    state.retry = setTimeout(() => void this.attempt(batch, state), state.retryMs);
  }
}
