import { createRandom, type Random } from '../../src/demo/random.ts';

/** Times in the simulation are minutes from its start, which is a Monday's midnight. */
export const DAY = 1440;

export const ZONES = ['zone-a', 'zone-b', 'zone-c'];

export interface Service {
  name: string;
  /** Its place in its tree's `services`. */
  index: number;
  /** The median of its own work, and the standard deviation of that time's logarithm. */
  ms: number;
  sigma: number;
  /** The median time of the one query in each request, if it has a database. */
  databaseMs?: number;
  /** The chance of failing by itself. With what it inherits, that makes its tree's `errorShare`. */
  failure: number;
  /** `passes` is the chance that a failed call fails the caller. */
  calls: { callee: Service; share: number; passes: number }[];
  /** How many of the tree's requests reach it. */
  reach: number;
  callers: Service[];
}

/** Services that call each other, behind one that takes requests from outside. */
export interface Tree {
  /** The root first. */
  services: Service[];
  /** Requests a second, over a weekday. */
  rate: number;
  errorShare: number;
  /** The daily cycle: its height as a share of the mean, and the minute of its peak. */
  swing: number;
  peak: number;
  weekend: number;
  /** When a nightly job starts that brings more and slower requests for half an hour. */
  nightly?: number;
}

/** A tree is written `RATExSERVICES`, and a shape is some of those with commas between. */
export function parseShape(text: string): { rate: number; size: number }[] {
  return text.split(',').map((part) => {
    const [, rate, size] = /^(\d+(?:\.\d+)?)x([1-9]\d?)$/.exec(part.trim()) ?? [];
    if (!Number(rate))
      throw new Error(`"${part}" is no tree. Write requests a second, x, and services: 12x3.`);
    return { rate: Number(rate), size: Number(size) };
  });
}

export const between = (random: Random, low: number, high: number): number =>
  low + (high - low) * random.fraction();

export function createTrees(seed: number, shape: string): Tree[] {
  return parseShape(shape).map(({ rate, size }, index) => {
    const random = createRandom(seed, `tree ${index}`);
    const errorShare = index % 5 === 4 ? random.pick([0, 0.001]) : 0.01;
    const services: Service[] = [];
    for (let number = 0; number < size; number++) {
      const caller = number > 0 ? random.pick(services) : undefined;
      const share = random.pick([1, 1, 0.7]);
      const service: Service = {
        name: `tree${index + 1}-service${number + 1}`,
        index: number,
        ms: Math.exp(between(random, Math.log(8), Math.log(120))),
        sigma: between(random, 0.3, 0.9),
        databaseMs: random.chance(0.4) ? between(random, 2, 20) : undefined,
        failure: errorShare,
        calls: [],
        reach: caller ? caller.reach * share : 1,
        callers: caller ? [caller, ...caller.callers] : [],
      };
      if (caller) {
        const passes = Math.min(
          between(random, 0.4, 0.7),
          (0.9 * caller.failure) / (errorShare * share || 1),
        );
        caller.calls.push({ callee: service, share, passes });
        caller.failure -= errorShare * share * passes;
      }
      services.push(service);
    }
    return {
      services,
      rate,
      errorShare,
      swing: between(random, 0.3, 0.7),
      peak: between(random, 11, 20) * 60,
      weekend: between(random, 0.5, 1.2),
      nightly: random.chance(0.4) ? random.integer(60, 240) : undefined,
    };
  });
}

export function isNightly({ nightly }: Tree, minute: number): boolean {
  return nightly !== undefined && nightly <= minute % DAY && minute % DAY < nightly + 30;
}

/** Traffic as a share of the tree's rate, without noise. */
export function loadAt(tree: Tree, minute: number): number {
  const inWeek = minute % (7 * DAY);
  const weekend = Math.max(0, Math.min(1, (inWeek - 5 * DAY) / 240, (7 * DAY - inWeek) / 240));
  const daily = 1 + tree.swing * Math.cos((2 * Math.PI * (minute - tree.peak)) / DAY);
  return daily * (1 + (tree.weekend - 1) * weekend) * (isNightly(tree, minute) ? 2.5 : 1);
}

/** A third of requests are for an endpoint that takes this many times as long. */
export const HEAVY = { share: 1 / 3, factor: 2.5 };
export const DATABASE_SIGMA = 0.5;

/** The mean duration of a healthy request. */
export function meanMs({ ms, sigma, databaseMs = 0, calls }: Service): number {
  const own = ms * Math.exp(sigma ** 2 / 2) * (1 + HEAVY.share * (HEAVY.factor - 1));
  const query = databaseMs * Math.exp(DATABASE_SIGMA ** 2 / 2);
  return calls.reduce((sum, { callee, share }) => sum + share * meanMs(callee), own + query);
}
