import { type Baseline, findBaselines, findReference, referenceEnd } from './baseline.ts';
import { type Deviation, findDeviation, hasRecovered, sizeOf } from './deviation.ts';
import { blockOf, DAY, History } from './history.ts';
import { MEASURES, type Measure, type Signal } from './measures.ts';
import { findNoise, type Noise, noiseEnd } from './noise.ts';
import { Recent } from './tally.ts';

/** The baseline ends this many minutes before the one that is judged. */
const GAP = 5;
const AFTERMATH = 35;

/** One stretch of trouble with one signal. */
export interface Episode {
  signal: Signal;
  start: number;
  /** The ends of the minutes that showed it to have begun, and to be over. */
  opened: number;
  closed?: number;
  /** At its worst so far. Unknown for an episode that another process opened, until it is seen again. */
  deviation?: Deviation;
}

const SIGNALS = [...new Set(MEASURES.map(({ signal }) => signal))].map((signal) => ({
  signal,
  measures: MEASURES.filter((measure) => measure.signal === signal),
}));

/** Judges one service in one environment, a minute at a time, by nothing later than that minute. */
export class Watch {
  readonly history = new History();
  readonly episodes = new Map<Signal, Episode>();
  private readonly lastEnded = new Map<Signal, { start: number; closed: number }>();
  private readonly known = new Map<Measure, { end: number; block: number; baselines?: Baseline[] }>();
  private readonly noises = new Map<Measure, { end: number; noise: Noise }>();

  /**
   * Judges the minutes that end at `at`, and returns the episodes that this ends. Spans that are missing before
   * `heardFrom` may have found nobody to take them, so they are no drop in traffic.
   */
  judge(at: number, heardFrom: number): Episode[] {
    const recent = new Recent(this.history.minutes, at);
    const ended: Episode[] = [];
    for (const { signal, measures } of SIGNALS) {
      const episode = this.episodes.get(signal);
      const known = signal === 'traffic' ? heardFrom : this.history.first;
      // No window reaches back into trouble that is over.
      const reach = at - Math.max((this.lastEnded.get(signal)?.closed ?? 0) - GAP, known);
      let found: Deviation | undefined;
      let isOver = episode !== undefined;
      for (const measure of measures) {
        const baselines = this.baselinesOf(measure, at, episode);
        if (baselines === undefined) continue;
        found ??= findDeviation(measure, baselines, recent, reach);
        if (episode && !hasRecovered(measure, baselines, recent, at - episode.start, episode.deviation))
          isOver = false;
      }

      if (found && !episode) {
        this.episodes.set(signal, { signal, start: at - found.minutesAgo, opened: at, deviation: found });
      } else if (episode && isOver) {
        this.episodes.delete(signal);
        this.lastEnded.set(signal, { start: episode.start, closed: at });
        ended.push({ ...episode, closed: at });
      } else if (episode && found && isWorse(found, episode.deviation)) {
        episode.deviation = found;
      }
    }
    return ended;
  }

  /** The time before which a service counts as healthy. */
  private healthyUntil({ signal, holdMinutes }: Measure, at: number, episode: Episode | undefined): number {
    const own = episode?.start ?? at - GAP;
    // Just after an episode, most of a short reference would be that episode, and recovery would look like trouble.
    const last = signal === 'traffic' ? this.lastEnded.get(signal) : undefined;
    const isRecent = last && own < last.closed + AFTERMATH && last.closed - last.start <= holdMinutes;
    const end = isRecent ? last.start : own;
    if (episode === undefined) return end;
    // A service that has gone silent must not become its own baseline within the hour.
    const hold = this.history.last < at - GAP ? DAY : holdMinutes;
    return at - episode.start > hold ? at - hold : end;
  }

  private baselinesOf(measure: Measure, at: number, episode: Episode | undefined): Baseline[] | undefined {
    const { history } = this;
    const [end, block] = [
      referenceEnd(history, measure, this.healthyUntil(measure, at, episode)),
      blockOf(at - 1),
    ];
    const known = this.known.get(measure);
    if (known?.end === end && known.block === block) return known.baselines;
    const reference =
      known?.end === end
        ? known.baselines?.[0]
        : findReference(history, measure, end, this.noiseOf(measure, end));
    const baselines = reference && findBaselines(history, measure, reference, block);
    this.known.set(measure, { end, block, baselines });
    return baselines;
  }

  private noiseOf(measure: Measure, asOf: number): Noise {
    const end = noiseEnd(this.history, asOf);
    const known = this.noises.get(measure);
    const noise = known?.end === end ? known.noise : findNoise(this.history, measure, end);
    this.noises.set(measure, { end, noise });
    return noise;
  }
}

function isWorse(found: Deviation, before: Deviation | undefined): boolean {
  return before === undefined || (found.measure === before.measure && sizeOf(found) > sizeOf(before) + 0.25);
}
