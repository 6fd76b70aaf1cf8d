/** Sums over the entry spans of some minutes. All but `minutes` and `spans` are weighted by sampling. */
export interface Tally {
  minutes: number;
  /** How many observations lie behind the other sums: at most the number of stored spans. */
  spans: number;
  calls: number;
  errors: number;
  /** Of durations in milliseconds, and of their squares. */
  ms: number;
  msSquares: number;
  /** Of the natural logarithms of those durations, and of their squares. */
  logs: number;
  logSquares: number;
}

export function emptyTally(minutes = 0): Tally {
  return { minutes, spans: 0, calls: 0, errors: 0, ms: 0, msSquares: 0, logs: 0, logSquares: 0 };
}

/** Where the two were sampled at different rates, their spans are worth less than their number (Kish's formula). */
function observations(a: Tally, spans: number, calls: number): number {
  if (a.spans === 0 || spans === 0) return a.spans + spans;
  return (a.calls + calls) ** 2 / (a.calls ** 2 / a.spans + calls ** 2 / spans);
}

/** Changes `sum`, and returns it. */
function addTo(sum: Tally, more: Tally): Tally {
  sum.minutes += more.minutes;
  sum.spans = observations(sum, more.spans, more.calls);
  sum.calls += more.calls;
  sum.errors += more.errors;
  sum.ms += more.ms;
  sum.msSquares += more.msSquares;
  sum.logs += more.logs;
  sum.logSquares += more.logSquares;
  return sum;
}

export const pool = (tallies: readonly Tally[]): Tally => tallies.reduce(addTo, emptyTally());

const WIDTH = 7;

/** The latest tallies of one length, by their number since 1970. One that was never set is empty. */
export class TallyRing {
  private readonly numbers: Int32Array;
  private readonly sums: Float32Array;

  constructor(
    private readonly minutesEach: number,
    private readonly capacity: number,
  ) {
    this.numbers = new Int32Array(capacity);
    this.sums = new Float32Array(capacity * WIDTH);
  }

  set(number: number, { spans, calls, errors, ms, msSquares, logs, logSquares }: Tally): void {
    const slot = number % this.capacity;
    this.numbers[slot] = number;
    this.sums.set([spans, calls, errors, ms, msSquares, logs, logSquares], slot * WIDTH);
  }

  get(number: number): Tally {
    return this.sum(number, number + 1);
  }

  /** It runs for every service, window and minute, so it makes no tally but the one that it returns. */
  sum(from: number, to: number): Tally {
    const { sums, numbers, capacity } = this;
    const sum = emptyTally(this.minutesEach * (to - from));
    for (let number = from; number < to; number++) {
      const slot = number % capacity;
      if (numbers[slot] !== number) continue;
      const at = slot * WIDTH;
      sum.spans = observations(sum, sums[at] as number, sums[at + 1] as number);
      sum.calls += sums[at + 1] as number;
      sum.errors += sums[at + 2] as number;
      sum.ms += sums[at + 3] as number;
      sum.msSquares += sums[at + 4] as number;
      sum.logs += sums[at + 5] as number;
      sum.logSquares += sums[at + 6] as number;
    }
    return sum;
  }

  /** From `from` up to, but without, `to`. */
  range(from: number, to: number): Tally[] {
    const tallies: Tally[] = [];
    for (let number = from; number < to; number++) tallies.push(this.get(number));
    return tallies;
  }
}

/** The minutes before `end`, counted back from it. */
export class Recent {
  private readonly sums: Tally[] = [];

  constructor(
    private readonly minutes: TallyRing,
    private readonly end: number,
  ) {}

  last(count: number): Tally {
    this.sums[count] ??= this.between(0, count);
    return this.sums[count];
  }

  between(newest: number, oldest: number): Tally {
    return this.minutes.sum(this.end - oldest, this.end - newest);
  }
}
