import { type Tally, TallyRing } from './tally.ts';

/** Times in this folder's statistics are whole minutes since 1970. A block is ten of them. */
export const BLOCK = 10;
export const DAY = 1440;
export const BLOCKS_A_DAY = DAY / BLOCK;

/** A week, and the hours that led up to this time a week ago. */
export const BLOCKS_KEPT = (7 * DAY + 15 * 60) / BLOCK;
export const MINUTES_KEPT = 180;

export const blockOf = (minute: number): number => Math.floor(minute / BLOCK);

/** What one service did in one environment: the last hours by the minute, and the last week by the block. */
export class History {
  readonly minutes = new TallyRing(1, MINUTES_KEPT);
  readonly blocks = new TallyRing(BLOCK, BLOCKS_KEPT);
  /** The first and last minute in which it is known to have had spans. */
  first = Number.POSITIVE_INFINITY;
  last = Number.NEGATIVE_INFINITY;

  /** Its first block may lack some minutes. */
  get firstWholeBlock(): number {
    return blockOf(this.first) + 1;
  }

  /** The last `count` blocks before `end`, or as many as it has lived through. */
  blocksBefore(end: number, count: number): Tally[] {
    return this.blocks.range(Math.max(this.firstWholeBlock, end - count), end);
  }

  setBlock(block: number, tally: Tally): void {
    this.blocks.set(block, tally);
    this.note(block * BLOCK);
  }

  /** Replaces what was known of a minute. The other minutes of its block must have been set, if they had spans. */
  setMinute(minute: number, tally: Tally): void {
    this.minutes.set(minute, tally);
    const block = blockOf(minute);
    this.blocks.set(block, this.minutes.sum(block * BLOCK, (block + 1) * BLOCK));
    this.note(minute);
  }

  private note(minute: number): void {
    this.first = Math.min(this.first, minute);
    this.last = Math.max(this.last, minute);
  }
}
