import { parameter, sql, trusted, within } from '../../clickhouse/sql.ts';
import { inAny } from '../../derived/buckets.ts';
import { unpacked } from '../../metrics/tiers/compute.ts';
import { keyOf } from '../../promql/labels.ts';
import type { Selection } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import { toMillis, type Window } from '../../time/time.ts';
import { fold, type Middle } from './fold.ts';
import { gather } from './gather.ts';
import { type Member, ofMembers } from './members.ts';
import type { Found } from './namesakes.ts';
import { needsDetails, type Points } from './points.ts';
import { isNumber, readRaw } from './raw.ts';
import type { RunPlan } from './run-plan.ts';
import { isLevel, MERGED_BUCKETS, MERGED_DETAIL, tierRows } from './tiers.ts';
import { project, settle } from './views.ts';

/** By the key of a series' labels, and then by the start of a middle. */
type Middles = Map<string, Map<number, Middle>>;

/** What the tiers hold for each stored series. Null where that may differ from its points. */
async function readMiddles(
  reading: Reading,
  members: Member[],
  { middles, step }: RunPlan,
): Promise<Map<string, Middles | null>> {
  const window = { from: (middles[0] as Window).from, to: (middles.at(-1) as Window).to };
  const hasDetails = needsDetails(members);
  const columns = [
    'points',
    'breaks',
    'count',
    'total',
    'low',
    'high',
    ...(hasDetails ? ['layout', 'buckets'] : []),
  ];
  const source = await tierRows(reading, members, window, columns, step);
  if (source.meta({}).partial) return new Map(members.map(({ id }) => [id, null]));
  const starts = parameter(
    'Array(Int64)',
    middles.map(({ from }) => toMillis(from)),
  );
  const rows = sql`(
    SELECT series, roundDown(toInt64(time) * 1000, ${starts}) AS middle_ms, sum(points) AS all_points,
      sum(breaks) AS all_breaks, sum(count) AS counted, sum(total) AS summed,
      min(${trusted(unpacked('low'))}) AS lowest, max(${trusted(unpacked('high'))}) AS highest
      ${hasDetails ? MERGED_BUCKETS : sql``}
    FROM ${source.rows} WHERE ${inAny(middles)} GROUP BY series, middle_ms)`;
  const numbers = {
    times: sql`middle_ms`,
    counts: sql`all_points`,
    breaks: sql`all_breaks`,
    values: members.every(isNumber) ? sql`summed` : sql`counted`,
    sums: sql`summed`,
    mins: sql`lowest`,
    maxes: sql`highest`,
  };
  const [found, unusable] = await Promise.all([
    gather(reading, [rows], { numbers, details: hasDetails ? MERGED_DETAIL : undefined }),
    // The tiers leave out what is not finite. An index finds those few points.
    reading.query<{ series: string }>(sql`
      SELECT DISTINCT series FROM metric_points
      WHERE ${within(sql`time`, window)} AND ${ofMembers(members)} AND isFinite(real) = 0`),
  ]);

  const bySeries = new Map<string, Middles | null>();
  for (const member of members) {
    const own = found.get(member.id);
    if (own === undefined) continue;
    const positions = new Map([...own.times].map((time, position) => [time, position]));
    const middleAt = (time: number, total: number): [number, Middle] => {
      const at = positions.get(time) as number;
      return [time, { total, count: own.counts[at], min: own.mins[at], max: own.maxes[at] } as Middle];
    };
    const entries = project(member, own as Points).map(
      ({ labels, times, values }) =>
        [keyOf(labels), new Map([...times].map((time, at) => middleAt(time, values[at] as number)))] as const,
    );
    bySeries.set(member.id, own.breaks.some((count) => count > 0) ? null : new Map(entries));
  }
  for (const { series } of unusable) bySeries.set(series, null);
  return bySeries;
}

/**
 * Answers series with one run for each stretch: from the tiers in the middle of long ones, and else from raw points.
 * A series is left out, to be read as points, if its runs might give another answer. All members are alike.
 */
export async function selectRuns(
  reading: Reading,
  members: Member[],
  selection: Selection,
  plan: RunPlan,
): Promise<Map<string, Found[]>> {
  const [points, tiered] = await Promise.all([
    readRaw(reading, members, selection, plan.edges),
    readMiddles(reading, members, plan),
  ]);
  const answered = new Map<string, Found[]>();
  for (const member of members) {
    const [own, middles] = [points.get(member.id), tiered.get(member.id)];
    if (middles === null || member.views.some(({ part }) => part === 'quantile')) continue;
    const series = own ? project(member, own) : [];
    const keys = series.map(({ labels }) => keyOf(labels));
    if ([...(middles?.keys() ?? [])].some((key) => !keys.includes(key))) continue;
    const folded = series.flatMap(
      (each, index) =>
        fold(
          settle(each, !isLevel(member)),
          plan.stretches,
          middles?.get(keys[index] as string),
          plan.fields,
        ) ?? [],
    );
    if (folded.length === series.length)
      answered.set(
        member.id,
        folded.map((each) => ({ ...each, id: member.id })),
      );
  }
  return answered;
}
