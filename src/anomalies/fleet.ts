import { BLOCK, BLOCKS_KEPT, DAY } from './history.ts';
import type { Tally } from './tally.ts';
import { type Episode, Watch } from './watch.ts';

/** Each takes about 40 kB. */
export const MAX_WATCHED = 5000;

/** When this many fall silent at once, the fault lies with the telemetry and not with each of them. */
const MANY = 5;
const SILENT_MINUTES = 3;

export interface Place {
  service: string;
  env: string;
}

export interface Sample extends Place {
  /** The start of the minute or block. */
  minute: number;
  tally: Tally;
}

/** A stretch in which no service sent spans. */
export type Silence = Omit<Episode, 'signal' | 'deviation'>;

export interface Trouble {
  episodes: (Episode & Place)[];
  silences: Silence[];
}

/** The watches of all services. It reads nothing by itself, and knows no clock. */
export class Fleet {
  /** True once a service has been left out for lack of room. */
  isFull = false;
  silence: Silence | undefined;
  private readonly watches = new Map<string, Place & { watch: Watch }>();
  private lastHeard = Number.NEGATIVE_INFINITY;
  private heardFrom: number;
  private wasSilent = false;

  /** `judged` is the end of the last minute that needs no judging. */
  constructor(public judged: number) {
    this.heardFrom = judged;
  }

  watchOf({ service, env }: Place): Watch | undefined {
    const key = `${service.length} ${service}${env}`;
    if (!this.watches.has(key)) {
      if (this.watches.size < MAX_WATCHED) this.watches.set(key, { service, env, watch: new Watch() });
      else this.isFull = true;
    }
    return this.watches.get(key)?.watch;
  }

  addBlocks(samples: Sample[]): void {
    for (const sample of samples) this.watchOf(sample)?.history.setBlock(sample.minute / BLOCK, sample.tally);
  }

  addMinutes(samples: Sample[]): void {
    for (const sample of samples) {
      this.watchOf(sample)?.history.setMinute(sample.minute, sample.tally);
      this.lastHeard = Math.max(this.lastHeard, sample.minute);
    }
  }

  /** Takes in minutes, new or read again, and judges each up to `to`. Returns what went on or ended meanwhile. */
  advance(samples: Sample[], to: number): Trouble {
    const byMinute = new Map<number, Sample[]>();
    for (const sample of samples) {
      const minute = Math.max(sample.minute, this.judged);
      const list = byMinute.get(minute) ?? [];
      byMinute.set(minute, list);
      list.push(sample);
    }

    const trouble: Trouble = { episodes: [], silences: [] };
    while (this.judged < to) {
      this.addMinutes(byMinute.get(this.judged) ?? []);
      this.judge(++this.judged, trouble);
    }
    for (const [key, { watch, service, env }] of this.watches) {
      for (const episode of watch.episodes.values()) trouble.episodes.push({ service, env, ...episode });
      if (watch.history.last < to - BLOCKS_KEPT * BLOCK) this.watches.delete(key);
    }
    if (this.silence) trouble.silences.push(this.silence);
    return trouble;
  }

  private judge(at: number, trouble: Trouble): void {
    const start = this.lastHeard + 1;
    if (start < at && at - start < DAY && (this.silence || this.wereMany())) {
      if (at - Math.max(start, this.heardFrom) >= SILENT_MINUTES) this.silence ??= { start, opened: at };
      this.wasSilent = true;
      return;
    }
    if (this.wasSilent) this.heardFrom = at;
    if (this.silence) trouble.silences.push({ ...this.silence, closed: at });
    [this.silence, this.wasSilent] = [undefined, false];

    for (const { watch, service, env } of this.watches.values()) {
      if (watch.episodes.size === 0 && watch.history.last < at - 3 * BLOCK) continue;
      for (const episode of watch.judge(at, this.heardFrom))
        trouble.episodes.push({ service, env, ...episode });
    }
  }

  /** Whether many services were sending steadily just before the last spans came. */
  private wereMany(): boolean {
    const isSteady = ({ history }: Watch): boolean =>
      history.minutes.range(this.lastHeard - BLOCK, this.lastHeard).every(({ spans }) => spans > 0);
    return [...this.watches.values()].filter(({ watch }) => isSteady(watch)).length >= MANY;
  }
}
