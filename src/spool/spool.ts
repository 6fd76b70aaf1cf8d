import { mkdir, readdir, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Storage } from '../schema/storage.ts';
import type { Window } from '../time/time.ts';
import { Batch } from './batch.ts';
import { Digests } from './digests.ts';
import { sync } from './durable.ts';
import type { Decoded, Feed } from './feed.ts';
import { Loader } from './loader.ts';
import { Room } from './room.ts';
import type { Destination } from './store-batch.ts';
import { SpoolWriter } from './writer.ts';

/** How long a batch stays open when it does not fill and nobody reads. */
const BATCH_AGE_MS = 10_000;

/** Readers end a batch early at most this often, and wait for it no longer than this. */
const READER_PATIENCE_MS = 1000;

const MAX_WAITING_BYTES = 128 * 2 ** 20;

/** The spool cannot take or load records at present. Nothing that was acknowledged is lost. */
export class SpoolError extends Error {}

/** What has been acknowledged and cannot be read yet. */
export interface Lag {
  /** When the oldest such request arrived. */
  oldestMs?: number;
  /** Empty while the wait is as short as usual. */
  warnings: string[];
}

export interface SpoolOptions {
  directory: string;
  limitBytes: number;
  feed: Feed;
  storage: Storage;
  reconcile: Destination['reconcile'];
  stored: Destination['stored'];
  log: Logger;
}

/** One signal's durable queue between acknowledgement and ClickHouse. */
export class Spool {
  private readonly digests: Digests;
  private readonly loader: Loader;
  private readonly writer: SpoolWriter;
  private readonly room: Room;
  private ageTimer: NodeJS.Timeout | undefined;
  private catchingUp: Promise<unknown> | undefined;
  private nextCatchUpAt = 0;

  private constructor(private readonly options: SpoolOptions) {
    const { directory, feed, storage, reconcile, stored, log } = options;
    const sides = feed.sides.map(({ table }) => table);
    const destination = { storage, log, sides, raw: feed.raw.table, reconcile, stored };
    this.digests = new Digests(directory);
    this.loader = new Loader(storage, destination, this.digests, log);
    this.writer = new SpoolWriter(directory, feed, this.digests, (batch) => this.sealed(batch));
    this.room = new Room(directory, options.limitBytes);
  }

  /** Opens the directory, and starts loading what an earlier process left in it. */
  static async open(options: SpoolOptions): Promise<Spool> {
    await mkdir(options.directory, { recursive: true });
    const spool = new Spool(options);
    await spool.digests.recover();
    for (const batch of await Batch.leftIn(options.directory)) {
      // A frame may be whole and not yet synced, and from now on a resend of it is acknowledged unstored.
      await sync(batch.path);
      batch.bytes = (await stat(batch.path)).size;
      const { frames, tornBytes } = await batch.read();
      if (tornBytes > 0)
        options.log.warn(
          `${batch.path} ends in ${tornBytes} bytes of an unfinished write, which are skipped. Unless the file was cut later, they were never acknowledged.`,
        );
      for (const { header } of frames) {
        for (const digest of header.digests) spool.digests.seen.add(digest);
      }
      spool.loader.add(batch);
    }
    return spool;
  }

  /** Throws if the spool or its disk is full. */
  assertRoom(): void {
    const problem = this.room.problem(this.bytes);
    if (problem) throw new SpoolError(problem);
  }

  /** Resolves once the request is on disk. The bytes are decoded before this returns, and not kept. */
  async append(request: Buffer, acceptable: Window): Promise<Decoded & { repeated: boolean }> {
    this.assertRoom();
    if (this.writer.waitingBytes > MAX_WAITING_BYTES) throw new SpoolError('The disk is not keeping up.');
    const appended = await this.writer.append(request, acceptable).catch((error: NodeJS.ErrnoException) => {
      throw error.syscall ? new SpoolError(this.room.writeFailed(error), { cause: error }) : error;
    });
    this.ageTimer ??= setTimeout(() => this.sealWhenOld(), BATCH_AGE_MS);
    return appended;
  }

  /** Returns when all that was acknowledged is in ClickHouse, and throws if some of it cannot be. */
  async flush(): Promise<void> {
    await this.writer.seal();
    const due = [...this.loader.waiting.keys()];
    await this.loader.tryAll({ refused: true });
    const left = due.filter((batch) => this.loader.waiting.has(batch));
    if (left[0] === undefined) return;
    const cause = this.loader.outage ?? this.loader.waiting.get(left[0])?.refusal;
    throw new SpoolError(
      `${left.length} of the spool's batches could not be loaded, and are kept: ${cause?.message}`,
    );
  }

  /** Gives a reader fresh data where that is cheap, and tells what it will not see. */
  async catchUp(): Promise<Lag> {
    const { loader, writer } = this;
    if (writer.batch.bytes > 0 && !loader.busy && performance.now() >= this.nextCatchUpAt) {
      this.nextCatchUpAt = performance.now() + READER_PATIENCE_MS;
      const loaded = writer.seal().then(() => loader.tryAll({ refused: false }));
      this.catchingUp = Promise.race([loaded, sleep(READER_PATIENCE_MS, undefined, { ref: false })]);
    }
    await this.catchingUp;

    return this.lag();
  }

  lag(): Lag {
    const { loader } = this;
    const oldestMs = this.unloaded[0]?.firstSyncMs;
    if (oldestMs === undefined || loader.waiting.size === 0) return { oldestMs, warnings: [] };
    const usual =
      !loader.outage && this.refusedBatches.length === 0 && Date.now() - oldestMs < 2 * BATCH_AGE_MS;
    const since = new Date(oldestMs).toISOString();
    const warning = `Some records that arrived since ${since} are still in the spool, and are not counted yet.`;
    return { oldestMs, warnings: usual ? [] : [warning] };
  }

  async status(): Promise<SpoolStatus> {
    const batches = this.unloaded;
    const names = await readdir(this.options.directory).catch(() => []);
    return {
      bytes: this.bytes,
      limitBytes: this.room.limitBytes,
      batches: batches.length,
      oldestUnloaded: batches[0] ? new Date(batches[0].firstSyncMs).toISOString() : null,
      problem: this.room.problem(this.bytes) ?? null,
      refusedBatches: this.refusedBatches,
      damagedFiles: names.filter((name) => name.endsWith('.damaged')),
    };
  }

  /** Loads what it can in the time given. The rest stays on disk for the next start. */
  async close(drainMs: number): Promise<void> {
    clearTimeout(this.ageTimer);
    await this.writer.seal();
    await Promise.race([this.loader.tryAll({ refused: false }), sleep(drainMs, undefined, { ref: false })]);
    await this.loader.close();
    this.digests.close();
  }

  /** Oldest first. */
  private get unloaded(): Batch[] {
    return [...this.loader.waiting.keys(), this.writer.batch].filter(({ bytes }) => bytes > 0);
  }

  private get bytes(): number {
    let total = this.writer.batch.bytes;
    for (const batch of this.loader.waiting.keys()) total += batch.bytes;
    return total;
  }

  private get refusedBatches(): SpoolStatus['refusedBatches'] {
    return [...this.loader.waiting].flatMap(([batch, { refusal }]) =>
      refusal ? [{ file: basename(batch.path), error: refusal.message }] : [],
    );
  }

  private sealed(batch: Batch): void {
    clearTimeout(this.ageTimer);
    this.ageTimer = undefined;
    if (batch.bytes > 0) this.loader.add(batch);
    // If an empty file stays behind, the next start removes it.
    else
      batch
        .close()
        .then(() => batch.remove({ damaged: false }))
        .catch(() => {});
  }

  /** Behind a backlog, the open batch may as well grow. */
  private sealWhenOld(): void {
    if (this.loader.busy) this.ageTimer?.refresh();
    else void this.writer.seal();
  }
}

export interface SpoolStatus {
  bytes: number;
  limitBytes: number;
  batches: number;
  oldestUnloaded: string | null;
  problem: string | null;
  refusedBatches: { file: string; error: string }[];
  damagedFiles: string[];
}
