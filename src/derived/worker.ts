import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { byShardOf } from '../schema/by-shard.ts';
import type { Storage } from '../schema/storage.ts';
import { hasClockLeapt } from '../time/leaps.ts';
import { inSeconds, now } from '../time/time.ts';
import { bucketOf, cutAt, windowsOf } from './buckets.ts';
import {
  type Derivation,
  type DerivedTier,
  originsOf,
  replaceBuckets,
  rightRows,
  type Store,
} from './derivation.ts';
import { ARRIVED, isLost, type Mark, Marks, tierAt } from './marks.ts';
import { stretchesOf } from './stretches.ts';

/** A bucket is recomputed once it has ended and no batch has touched it for this long: twice a batch's age. */
const QUIET_MS = 20_000;
/** One that batches never leave alone is recomputed this often. */
const PATIENCE_MS = 300_000;
/** Buckets that fall due within this time share their queries. */
const REST_MS = 10_000;
const RETRY_MS = 60_000;

/** Stretches worked on at once. Each statement runs on one thread, and no two stretches share a bucket. */
const LANES = 2;

/** The most that one statement takes on, however few rows they have. */
const STRETCH_BUCKETS = 240;

interface Bucket {
  start: number;
  marks: Mark[];
}

/**
 * Keeps a derivation's tiers up to date. It takes no lease: a batch marks its minutes after its rows are in, so work
 * that overlaps the batch is done again.
 */
export class Worker {
  private loading: Promise<Marks> | undefined;
  private readonly inTurn = pLimit(1);
  private readonly closing = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private restUntilMs = 0;

  constructor(
    private readonly storage: Storage,
    private readonly source: Derivation,
    private readonly log: Logger,
  ) {
    this.wakeAt(0);
  }

  /** Resolves once it is on disk that raw rows have arrived in these minutes since 1970. */
  async arrived(minutes: number[]): Promise<void> {
    const marks = await this.marks();
    await marks.setBack(
      minutes.map((minute) => minute * 60),
      ARRIVED,
    );
    this.schedule(marks);
  }

  /** Recomputes all that is marked, open buckets included. */
  flush(): Promise<void> {
    return this.round(Number.POSITIVE_INFINITY);
  }

  /** Lets the statement in progress end. The marks wait for the next start. */
  async close(): Promise<void> {
    this.closing.abort();
    clearTimeout(this.timer);
    await this.inTurn(() => {});
  }

  private async store(): Promise<Store> {
    const { coverage } = await this.storage.schema();
    return {
      query: (query) => this.storage.engine.query(query, this.closing.signal),
      byShard: byShardOf(this.storage),
      completeFrom: (table) => coverage.completeFrom(table, now()),
    };
  }

  private marks(): Promise<Marks> {
    this.loading ??= this.store()
      .then(({ completeFrom }) => {
        const { engine } = this.storage;
        return Marks.load(engine, { completeFrom, query: (query) => engine.query(query) }, this.source);
      })
      .catch((error) => {
        this.loading = undefined;
        throw error;
      });
    return this.loading;
  }

  private wakeAt(timeMs: number): void {
    clearTimeout(this.timer);
    if (this.closing.signal.aborted || timeMs === Number.POSITIVE_INFINITY) return;
    // The clock may be set meanwhile, so no wait is long.
    const delayMs = Math.min(Math.max(timeMs, this.restUntilMs) - Date.now(), RETRY_MS);
    const wake = (): void => {
      if (this.inTurn.activeCount === 0) this.round(Date.now()).catch(() => {});
    };
    this.timer = setTimeout(wake, Math.max(delayMs, 0)).unref();
  }

  private schedule(marks: Marks): void {
    const due = this.stages().flatMap((stage) =>
      this.ready(marks, stage).map((bucket) => this.dueMs(bucket, stage)),
    );
    this.wakeAt(due.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY));
  }

  private stages(): number[] {
    return [ARRIVED, ...this.source.tiers.keys()];
  }

  private tierOf(stage: number): DerivedTier {
    return this.source.tiers[tierAt(stage)] as DerivedTier;
  }

  /** The buckets that need this stage, and no earlier one. */
  private ready(marks: Marks, stage: number): Bucket[] {
    const buckets = new Map<number, Bucket>();
    for (const mark of marks.all().filter((each) => each.stage <= stage)) {
      const start = bucketOf(mark.minute, this.tierOf(stage).step);
      const bucket = buckets.get(start) ?? { start, marks: [] };
      bucket.marks.push(mark);
      buckets.set(start, bucket);
    }
    return [...buckets.values()].filter((bucket) => bucket.marks.every((mark) => mark.stage === stage));
  }

  private dueMs({ start, marks }: Bucket, stage: number): number {
    const closedMs = (start + inSeconds(this.tierOf(stage).step)) * 1000 + QUIET_MS;
    const calm = marks.map(({ firstMs, lastMs }) => Math.min(lastMs + QUIET_MS, firstMs + PATIENCE_MS));
    // A later time was noted before the clock was set back.
    return Math.max(closedMs, ...calm.filter((timeMs) => timeMs <= Date.now() + QUIET_MS));
  }

  /** What looks expired only since the clock leapt keeps its marks, in case the clock is put right. */
  private async withoutHeld(buckets: Bucket[], stage: number): Promise<Bucket[]> {
    if (!hasClockLeapt()) return buckets;
    const [store, tier] = [await this.store(), this.tierOf(stage)];
    return buckets.filter(
      ({ start }) => originsOf(store, this.source, tier, windowsOf([start], tier.step)).length > 0,
    );
  }

  private round(dueByMs: number): Promise<void> {
    return this.inTurn(async () => {
      try {
        const marks = await this.marks();
        const failures: unknown[] = [];
        for (const stage of this.stages()) {
          const due = this.ready(marks, stage).filter((bucket) => this.dueMs(bucket, stage) <= dueByMs);
          const stretches = this.stretches(await this.withoutHeld(due, stage), stage);
          const lanes = Array.from({ length: LANES }, async () => {
            for await (const stretch of stretches) {
              this.closing.signal.throwIfAborted();
              // One stretch that cannot be computed must not hold up the others.
              await this.work(marks, stretch, stage).catch((error) => failures.push(error));
            }
          });
          for (const lane of await Promise.allSettled(lanes))
            if (lane.status === 'rejected') throw lane.reason;
        }
        if (failures.length > 0) throw failures[0];
        this.restUntilMs = Date.now() + REST_MS;
        this.schedule(marks);
      } catch (error) {
        if (!this.closing.signal.aborted)
          this.log.warn(`The ${this.source.name} tables are behind: ${(error as Error).message}`);
        this.restUntilMs = Date.now() + RETRY_MS;
        this.wakeAt(0);
        throw error;
      }
    });
  }

  private async *stretches(buckets: Bucket[], stage: number): AsyncGenerator<Bucket[]> {
    for (let first = 0; first < buckets.length; first += STRETCH_BUCKETS) {
      const some = buckets.slice(first, first + STRETCH_BUCKETS);
      yield* await stretchesOf(await this.store(), this.source, this.tierOf(stage), some);
    }
  }

  private async work(marks: Marks, stretch: Bucket[], stage: number): Promise<void> {
    const taken = stretch.flatMap((bucket) => bucket.marks);
    try {
      await this.perform(marks, startsOf(stretch), stage);
    } catch (error) {
      if (!this.closing.signal.aborted) await marks.fail(taken, stage, (error as Error).message);
      throw error;
    }
    // Asked afterwards, since rows may be dropped while they are being read.
    const store = await this.store();
    const lost = taken.filter((mark) => isLost(store, this.source, mark));
    marks.abandon(lost);
    await marks.advance(
      taken.filter((mark) => !lost.includes(mark)),
      stage,
    );
  }

  private async perform(marks: Marks, starts: number[], stage: number): Promise<void> {
    const { source } = this;
    const store = await this.store();
    const tier = this.tierOf(stage);
    const windows = windowsOf(starts, tier.step);
    const held = cutAt(windows, store.completeFrom(source.raw)).after;
    if (stage === ARRIVED && held.length > 0) await marks.setBack(await source.affected(store, held), 0);
    for (const origin of originsOf(store, source, tier, windows)) {
      const rows = await rightRows(store, source, tier, origin);
      await replaceBuckets(this.storage.engine, source, tier, {
        windows: origin.windows,
        rows,
        serial: marks.nextSerial(),
      });
    }
  }
}

const startsOf = (buckets: Bucket[]): number[] => buckets.map(({ start }) => start);
