import { pointsTable } from '../../metrics/tables.ts';
import { tooManySamples } from '../../promql/errors.ts';
import { matches } from '../../promql/labels.ts';
import type { Selected, Selection } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import { formatInstant } from '../../time/text.ts';
import { inSeconds } from '../../time/time.ts';
import { SPLIT_BY } from '../names.ts';
import { accumulate } from './accumulate.ts';
import { approximate, isExpired, planApproximation } from './expired.ts';
import { findKinds } from './kinds.ts';
import type { Member } from './members.ts';
import { type Found, resolveNamesakes } from './namesakes.ts';
import { millisecondsIn, windowOf } from './points.ts';
import { numbersIn, readDeltas, readRaw } from './raw.ts';
import { planRuns } from './run-plan.ts';
import { selectRuns } from './runs.ts';
import { shrinker } from './shrink.ts';
import { selectTargets } from './targets.ts';
import { isLevel, readBaselines } from './tiers.ts';
import { project, settle } from './views.ts';

/** Series are read some at a time, so that few points are held before they shrink, and a limit is met early. */
const NUMBERS_A_BATCH = 21_000_000;

/** A tier's rows come in one answer, and each has several numbers. */
const TIER_ROWS_A_BATCH = 2_000_000;

/** A delta point gives one at its start too, so those that end soon after the range are read as well. */
const DELTA_MARGIN_MS = 600_000;

function* batchesOf(members: Member[], most: number): Generator<Member[]> {
  const size = Math.max(10, Math.floor(most));
  for (let index = 0; index < members.length; index += size) yield members.slice(index, index + size);
}

/** `ms` is how much of each series' time is read. */
const rawBatchesOf = (members: Member[], ms: number): Generator<Member[]> =>
  batchesOf(members, NUMBERS_A_BATCH / numbersIn(members, ms));

async function selectRaw(reading: Reading, members: Member[], selection: Selection): Promise<Found[]> {
  const { fromMs, toMs } = selection;
  const isDelta = members[0]?.temporality === 'delta';
  const [points, baselines] = await Promise.all([
    isDelta
      ? readDeltas(reading, members, fromMs, toMs + DELTA_MARGIN_MS)
      : readRaw(reading, members, selection),
    isDelta ? readBaselines(reading, members, windowOf(fromMs, toMs).from) : undefined,
  ]);
  const shrink = shrinker(selection);
  return members.flatMap((member) => {
    const own = points.get(member.id);
    if (own === undefined) return [];
    const series = isDelta
      ? accumulate(member, own, baselines?.get(member.id))
      : project(member, own).map((each) => shrink(settle(each, !isLevel(member))));
    return series.map((each) => Object.assign(each, { id: member.id }));
  });
}

/** Reads series of one kind in the cheapest way that is exact, or failing that, approximately. */
async function* selectAlike(
  reading: Reading,
  members: Member[],
  selection: Selection,
  warnings: Set<string>,
): AsyncGenerator<Found[]> {
  const { fromMs, toMs } = selection;
  const [first] = members as [Member];
  const step = isExpired(reading, selection)
    ? planApproximation(reading, first, selection, warnings)
    : undefined;
  if (step !== undefined) {
    const rowsEach = numbersIn(members, 0) * ((toMs - fromMs) / (inSeconds(step) * 1000) + 1);
    for (const batch of batchesOf(members, TIER_ROWS_A_BATCH / rowsEach))
      yield approximate(reading, batch, selection, step);
    return;
  }
  const rest = new Map(members.map((member) => [member.id, member]));
  const plan = planRuns(reading, first, selection);
  if (plan) {
    for (const batch of rawBatchesOf(members, millisecondsIn(plan.edges))) {
      const answered = await selectRuns(reading, batch, selection, plan);
      for (const id of answered.keys()) rest.delete(id);
      yield [...answered.values()].flat();
    }
  }
  for (const batch of rawBatchesOf([...rest.values()], toMs - fromMs))
    yield selectRaw(reading, batch, selection);
}

/** The series of the metric tables, under their Prometheus names. */
export async function selectMetrics(reading: Reading, selection: Selection): Promise<Selected> {
  const { matchers, fromMs, toMs } = selection;
  const window = windowOf(fromMs, toMs);
  const [kinds, targets] = await Promise.all([
    findKinds(reading, window, matchers),
    selectTargets(reading, window, matchers),
  ]);
  const warnings = new Set(reading.meta(window, []).warnings);
  if (targets.length > 0 && isExpired(reading, selection))
    warnings.add(`target_info before ${formatInstant(reading.completeFrom(pointsTable))} is no longer kept.`);

  // Whether namesakes overlap is told from all their points.
  const inFull = { ...selection, newestOnly: false, runs: undefined };
  const accepts = matches(matchers.filter(({ name }) => Object.values(SPLIT_BY).includes(name)));
  const alone: Found[] = [];
  const namesakes: Found[] = targets.map((series) => ({ ...series, id: 'resource' }));
  let samples = 0;
  for (const { members, hasNamesakes } of kinds) {
    const found = hasNamesakes || targets.length > 0 ? namesakes : alone;
    for await (const series of selectAlike(reading, members, hasNamesakes ? inFull : selection, warnings)) {
      for (const each of series.filter(({ labels }) => accepts(labels))) {
        samples += each.times.length;
        found.push(each);
      }
      if (samples > selection.maxSamples) throw tooManySamples();
      selection.signal.throwIfAborted();
    }
  }
  return { series: [...alone, ...resolveNamesakes(namesakes, warnings)], warnings: [...warnings] };
}
