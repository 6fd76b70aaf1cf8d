import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type FileHandle, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sync } from './durable.ts';
import { decodeFrames, type Segment } from './frames.ts';

const RANDOM_BITS = 20n;

/** The records that one insert will store, and the segment file that holds them until then. */
export class Batch {
  readonly path: string;
  /** The synced length of the file. What may lie past it was never acknowledged. */
  bytes = 0;
  /** About when its first request arrived. */
  firstSyncMs: number;
  /** True once all of it is in ClickHouse. */
  stored = false;
  private handle: FileHandle | undefined;

  /** An id is the time in milliseconds, and then random bits that tell processes apart. */
  constructor(
    private readonly directory: string,
    readonly id: bigint = (BigInt(Date.now()) << RANDOM_BITS) | BigInt(randomInt(2 ** Number(RANDOM_BITS))),
  ) {
    this.path = join(directory, `${id}.segment`);
    this.firstSyncMs = Number(id >> RANDOM_BITS);
  }

  /** The batches that an earlier process left behind, oldest first. */
  static async leftIn(directory: string): Promise<Batch[]> {
    const names = (await readdir(directory)).filter((name) => /^\d+\.segment$/.test(name));
    return names.sort().map((name) => new Batch(directory, BigInt(name.replace('.segment', ''))));
  }

  /** Resolves once the frame is on disk. After a failure, append no more. */
  async append(frame: Buffer[]): Promise<void> {
    if (this.handle === undefined) {
      this.firstSyncMs = Date.now();
      this.handle = await open(this.path, 'wx');
      await sync(this.directory);
    }
    const length = frame.reduce((total, part) => total + part.length, 0);
    try {
      const { bytesWritten } = await this.handle.writev(frame);
      if (bytesWritten < length)
        throw Object.assign(new Error('a write was cut short'), { syscall: 'write', code: 'ENOSPC' });
      await this.handle.datasync();
    } catch (error) {
      await this.handle.truncate(this.bytes).catch(() => {});
      throw error;
    }
    this.bytes += length;
  }

  /** Whether a load has begun before. Some rows may then be in ClickHouse. */
  get inDoubt(): boolean {
    return existsSync(this.triedPath);
  }

  async beginLoad(): Promise<void> {
    await writeFile(this.triedPath, '');
    await sync(this.directory);
  }

  /** A damaged file is kept, under another name. */
  async remove({ damaged }: { damaged: boolean }): Promise<void> {
    await (damaged ? rename(this.path, `${this.path}.damaged`) : rm(this.path, { force: true }));
    await rm(this.triedPath, { force: true });
  }

  private get triedPath(): string {
    return join(this.directory, `${this.id}.tried`);
  }

  async close(): Promise<void> {
    await this.handle?.close();
  }

  async read(): Promise<Segment> {
    // In one call: `readFile` takes a turn of the event loop for each half megabyte, and under load turns are long.
    const file = await open(this.path);
    const { buffer, bytesRead } = await file
      .read(Buffer.allocUnsafeSlow(this.bytes))
      .finally(() => file.close());
    const segment = decodeFrames(buffer.subarray(0, bytesRead));
    return { ...segment, damaged: segment.damaged || bytesRead < this.bytes };
  }
}

/** Stands for one request's rows, so that a decoder can tell whether a side row that it once wrote is still of use. */
export class Ticket {
  /** Set when the rows were taken back, or did not reach the disk. */
  void = false;

  constructor(private readonly batch: Batch) {}

  /**
   * Whether rows written under `earlier` will be stored no later than this request's. A batch never counts on
   * another that is yet to be loaded, so that one which is refused or damaged harms no other.
   */
  covers(earlier: Ticket): boolean {
    return !earlier.void && (earlier.batch === this.batch || earlier.batch.stored);
  }
}
