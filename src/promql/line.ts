import type { Histogram, Labels } from './select.ts';
import { zeroes } from './slab.ts';

/** What a series holds at one time. */
export type Sample = number | Histogram;

/** One series of an instant vector, at every step of a query. Whoever is handed a line may change it. */
export class Line {
  labels: Labels;
  /** The metric's name goes only at the end of the query, so until then it still tells series apart. */
  dropsName: boolean;
  readonly #present: Uint8Array;
  readonly #values: Float64Array;
  #histograms?: (Histogram | undefined)[];

  constructor(steps: number, labels: Labels, dropsName = false) {
    this.labels = labels;
    this.dropsName = dropsName;
    const { buffer, byteOffset } = zeroes(steps + Math.ceil(steps / 8));
    this.#values = new Float64Array(buffer, byteOffset, steps);
    this.#present = new Uint8Array(buffer, byteOffset + 8 * steps, steps);
  }

  get isEmpty(): boolean {
    return !this.#present.includes(1);
  }

  has(step: number): boolean {
    return this.#present[step] === 1;
  }

  at(step: number): Sample | undefined {
    if (this.#present[step] === 0) return undefined;
    return this.#histograms?.[step] ?? this.#values[step];
  }

  set(step: number, sample: Sample | undefined): void {
    this.#present[step] = sample === undefined ? 0 : 1;
    if (typeof sample === 'number') {
      this.#values[step] = sample;
      if (this.#histograms) this.#histograms[step] = undefined;
    } else if (sample) {
      this.#histograms ??= new Array(this.#values.length);
      this.#histograms[step] = sample;
    }
  }
}

/** Lines are made one at a time, so `sum(rate(…))` never holds all the rates. Two may have the same labels: see `distinct`. */
export type Vector = AsyncIterable<Line>;

/** What a sample counts for against the limit on samples: a histogram as much as the points that would fill its memory. */
export const weightOf = ({ positive, negative }: Histogram): number =>
  8 + positive.counts.length + negative.counts.length;
