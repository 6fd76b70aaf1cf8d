import { createRandom } from '../../src/demo/random.ts';

/** Each with its opposite, so that their mean is 0. They reach beyond four standard deviations. */
const NORMALS = new Float32Array(2 ** 16);
const source = createRandom(0, 'normals');
for (let index = 0; index < NORMALS.length; index += 2) {
  const normal = Math.log(source.logNormal(1, 1));
  NORMALS.set([normal, -normal], index);
}

/** Random values for the requests, of which a run makes hundreds of millions: xorshift128, and a table of normals. */
export class Dice {
  private readonly state: Int32Array;

  constructor(seed: number, stream: string) {
    const random = createRandom(seed, stream);
    this.state = Int32Array.from({ length: 4 }, () => random.integer(1, 2 ** 31 - 1));
  }

  fraction(): number {
    return (this.word() >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  logNormal(median: number, sigma: number): number {
    return median * Math.exp(sigma * (NORMALS[this.word() >>> 16] as number));
  }

  /** The sum of two words hides the generator's linearity. */
  private word(): number {
    const { state } = this;
    const first = state[0] as number;
    const last = state[3] as number;
    const mixed = first ^ (first << 11);
    const next = last ^ (last >>> 19) ^ mixed ^ (mixed >>> 8);
    state[0] = state[1] as number;
    state[1] = state[2] as number;
    state[2] = last;
    state[3] = next;
    return (next + last) | 0;
  }
}
