import { unite } from '../../derived/buckets.ts';
import { pointsTable } from '../../metrics/tables.ts';
import { tiersOf } from '../../metrics/tiers/families.ts';
import type { Runs, Selection, Windows } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import { type Duration, toMillis, type Window } from '../../time/time.ts';
import { toMs } from './expired.ts';
import type { Stretch } from './fold.ts';
import type { Member } from './members.ts';
import { windowOf } from './points.ts';
import { isLevel } from './tiers.ts';

/** Raw points are read this far into a stretch from both its edges, to find the first and the last of each series. */
const MARGIN_MS = 120_000;

/** Raw points are stored by the hour, and each edge reads one. In shorter stretches, a tier saves less than it costs. */
const SHORTEST_TIERED_MS = 4 * 3_600_000;

/** The tier is the coarsest that has this many buckets in the longest stretch. */
const BUCKETS_A_STRETCH = 6;

/** Cuts time at every edge of a window, and keeps what lies in one. A stretch is then wholly inside or outside each. */
export function stretchesOf({ firstEndMs, lastEndMs, stepMs, lengthMs }: Windows): Stretch[] {
  const edges = new Set<number>();
  for (let end = firstEndMs; end <= lastEndMs; end += stepMs) edges.add(end).add(end - lengthMs);
  const sorted = [...edges].sort((a, b) => a - b);
  const nextEnd = (ms: number): number =>
    firstEndMs + Math.max(0, Math.ceil((ms - firstEndMs) / stepMs)) * stepMs;
  return sorted
    .slice(1)
    .map((lastMs, index) => ({ afterMs: sorted[index] as number, lastMs }))
    .filter(({ lastMs }) => nextEnd(lastMs) - lastMs < lengthMs);
}

/** Gives each long stretch a middle of whole buckets. */
function withMiddles(stretches: Stretch[], step: Duration): Stretch[] {
  const stepMs = toMs(step);
  return stretches.map((stretch) => {
    const { afterMs, lastMs } = stretch;
    if (lastMs - afterMs < SHORTEST_TIERED_MS) return stretch;
    const fromMs = Math.ceil((afterMs + MARGIN_MS) / stepMs) * stepMs;
    const toMs = Math.floor(lastMs / stepMs) * stepMs;
    return fromMs < toMs ? { ...stretch, middle: { fromMs, toMs } } : stretch;
  });
}

/** How a selection is answered with runs. */
export interface RunPlan {
  stretches: Stretch[];
  fields: readonly (keyof Runs)[];
  /** Where raw points are read. */
  edges: Window[];
  middles: Window[];
  /** Of the tier that reads the middles. */
  step?: Duration;
}

/** A plan for series like this one, if the tiers can spare some of their points. */
export function planRuns(reading: Reading, member: Member, { runs, fromMs }: Selection): RunPlan | undefined {
  if (runs === undefined || member.temporality === 'delta' || member.type === 'exponential_histogram')
    return undefined;
  const { firstEndMs, lastEndMs, stepMs, lengthMs } = runs.windows;
  if (lengthMs < SHORTEST_TIERED_MS || (firstEndMs < lastEndMs && stepMs < SHORTEST_TIERED_MS))
    return undefined;

  // The tiers know what a counter gained and what readings were, but not the other way round.
  const ofGains = runs.fields.includes('gains');
  if (ofGains === isLevel(member) || fromMs < toMillis(reading.completeFrom(pointsTable))) return undefined;
  const plain = stretchesOf(runs.windows);
  const longest = plain.reduce((most, { afterMs, lastMs }) => Math.max(most, lastMs - afterMs), 0);
  const step = tiersOf('metric').findLast((tier) => toMs(tier.step) * BUCKETS_A_STRETCH <= longest)?.step;
  const stretches = step ? withMiddles(plain, step) : plain;
  const edges = stretches.flatMap(({ afterMs, lastMs, middle }) =>
    middle
      ? [windowOf(afterMs + 1, middle.fromMs - 1), windowOf(middle.toMs - MARGIN_MS, lastMs)]
      : [windowOf(afterMs + 1, lastMs)],
  );
  const middles = stretches.flatMap(({ middle }) =>
    middle ? [windowOf(middle.fromMs, middle.toMs - 1)] : [],
  );
  return middles.length > 0
    ? { stretches, fields: runs.fields, edges: unite(edges), middles, step }
    : undefined;
}
