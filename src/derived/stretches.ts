import { bucketOf, rowsByMinute, windowsOf } from './buckets.ts';
import { type Derivation, type DerivedTier, originsOf, type Store } from './derivation.ts';

/** The most that one statement takes on, unless a single bucket is larger. */
const STRETCH_ROWS = 500_000;

/** Divides buckets, which are in order, among statements by the rows that each is worked out from. */
export async function stretchesOf<Bucket extends { start: number }>(
  store: Store,
  source: Derivation,
  tier: DerivedTier,
  buckets: Bucket[],
): Promise<Bucket[][]> {
  if (buckets.length === 1) return [buckets];
  const { step } = tier;
  const sizes = new Map<number, number>();
  const whole = windowsOf(
    buckets.map(({ start }) => start),
    step,
  );
  for (const { finer = source.raw, windows } of originsOf(store, source, tier, whole)) {
    for (const [minute, rows] of await rowsByMinute(store, finer, windows)) {
      sizes.set(bucketOf(minute, step), rows + (sizes.get(bucketOf(minute, step)) ?? 0));
    }
  }
  const stretches: Bucket[][] = [];
  let room = -1;
  for (const bucket of buckets) {
    const size = sizes.get(bucket.start) ?? 0;
    if (size > room) {
      stretches.push([]);
      room = STRETCH_ROWS;
    }
    stretches.at(-1)?.push(bucket);
    room -= size;
  }
  return stretches;
}
