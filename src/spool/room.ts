import { statfsSync } from 'node:fs';

const MIB = 2 ** 20;

/** Left free so that ClickHouse can still load and merge what has been acknowledged. */
const RESERVE_BYTES = 256 * MIB;
const RESERVE_SHARE = 0.1;

const RECHECK_MS = 250;
const PAUSE_AFTER_FAILURE_MS = 2000;

export const isDiskFull = ({ code }: NodeJS.ErrnoException): boolean =>
  code === 'ENOSPC' || code === 'EDQUOT';

/** Tells whether the spool may grow. */
export class Room {
  private diskProblem: string | undefined;
  private recheckAt = 0;

  constructor(
    private readonly directory: string,
    readonly limitBytes: number,
  ) {}

  /** Why a spool of this size can take no more, if so. */
  problem(spoolBytes: number): string | undefined {
    if (spoolBytes >= this.limitBytes) {
      return `The spool is full: ${Math.round(spoolBytes / MIB)} MiB wait to be loaded into ClickHouse.`;
    }
    if (performance.now() >= this.recheckAt) this.hold(this.checkDisk(), RECHECK_MS);
    return this.diskProblem;
  }

  writeFailed(error: Error): string {
    const problem = isDiskFull(error)
      ? "The spool's disk is full."
      : `The spool cannot be written: ${error.message}`;
    this.hold(problem, PAUSE_AFTER_FAILURE_MS);
    return problem;
  }

  private hold(problem: string | undefined, forMs: number): void {
    this.diskProblem = problem;
    this.recheckAt = performance.now() + forMs;
  }

  private checkDisk(): string | undefined {
    try {
      const { bavail, blocks, bsize } = statfsSync(this.directory);
      if (bavail * bsize >= Math.min(RESERVE_BYTES, blocks * bsize * RESERVE_SHARE)) return undefined;
      return `The disk is nearly full: ${Math.round((bavail * bsize) / MIB)} MiB are free.`;
    } catch (error) {
      return `The spool's directory cannot be read: ${(error as Error).message}`;
    }
  }
}
