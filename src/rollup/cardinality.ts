/** Stands in a rollup for every value of a dimension that came after its limit was reached. */
export const OVERFLOW = '(other)';

export const MAX_VALUE_LENGTH = 1024;

/** Shared by limits, so that together they cannot outgrow memory either. */
export interface Budget {
  values: number;
}

/** Admits the first distinct values of one rollup dimension, and no more. */
export class ValueLimit {
  private readonly admitted = new Set<string>();
  private last = '';

  constructor(
    private readonly limit: number,
    private readonly budget: Budget,
  ) {}

  /** The value as rollups should hold it: itself, or `OVERFLOW`. */
  admit(value: string): string {
    if (value === '' || value === this.last) return value;
    if (this.admitted.has(value)) {
      this.last = value;
      return value;
    }
    if (this.admitted.size >= this.limit || this.budget.values <= 0 || value.length > MAX_VALUE_LENGTH)
      return OVERFLOW;
    this.admitted.add(value);
    this.budget.values--;
    return value;
  }
}
