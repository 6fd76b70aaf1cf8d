import type { Meta } from '../api/meta.ts';
import { Problem } from '../api/problem.ts';
import { and, or, type Sql, sql, within } from '../clickhouse/sql.ts';
import type { Reading } from '../rollup/reading.ts';
import { formatInstant, formatWindow } from '../time/text.ts';
import type { Window } from '../time/time.ts';
import type { FlameAnswer } from './answers.ts';
import { type Merge, profilesTable } from './tables.ts';

export interface ProfileQuestion {
  service: string;
  type: string;
  /** The newest profile's own default, unless given. */
  measure?: string;
  env?: string[];
  window: Window;
  /** What to compare with. */
  base?: Window;
}

/** The profiles that can be merged for a question, and how. */
export interface Selection {
  question: ProfileQuestion;
  /** A condition on `profiles`, which covers both windows. */
  where: Sql;
  inWindow: Sql;
  inBase: Sql;
  /** What each window's sums are multiplied by. */
  scale: number;
  baseScale: number;
  summary: Omit<FlameAnswer, 'meta' | 'nodes' | 'truncated'>;
  warnings: string[];
}

/** Count, nanoseconds profiled, and total. */
type Sums = [number, number, number];

interface Kind {
  measure: string;
  unit: string;
  merge: Merge;
  own: Sums;
  base: Sums;
}

const NO_PROFILES: Kind = { measure: '', unit: '', merge: 'sum', own: [0, 0, 0], base: [0, 0, 0] };

export const inEnvironments = (env: string[] | undefined): Sql => (env ? sql`env IN ${env}` : sql`true`);

export function profileMeta(
  reading: Reading,
  windows: [Window, ...Window[]],
  tables: { name: string }[],
  more: Partial<Meta> = {},
): Meta {
  const kept = reading.completeFrom(profilesTable);
  const expired = windows.some(({ from }) => from < kept)
    ? [`Profiles from before ${formatInstant(kept)} are no longer kept.`]
    : [];
  const warnings = [...(more.warnings ?? []), ...expired];
  return reading.meta(windows[0], tables, { ...more, warnings, partial: expired.length > 0 });
}

export async function selectProfiles(reading: Reading, question: ProfileQuestion): Promise<Selection> {
  const { service, type, env, window, base } = question;
  const inWindow = within(sql`time`, window);
  const inBase = base ? within(sql`time`, base) : sql`false`;
  const matching = and([
    sql`service = ${service} AND type = ${type}`,
    inEnvironments(env),
    or([inWindow, inBase]),
  ]);
  const sums = (inside: Sql): Sql =>
    sql`[toFloat64(countIf(${inside})), sumIf(toFloat64(duration), ${inside}), sumIf(toFloat64(total), ${inside})]`;
  const kinds = await reading.query<Kind>(sql`
    SELECT measure, unit, merge, ${sums(inWindow)} AS own, ${sums(inBase)} AS base
    FROM profiles
    WHERE ${matching}
    GROUP BY measure, unit, merge
    ORDER BY maxIf(time, ${inWindow}) DESC, max(time) DESC, max(preferred) DESC, measure
    LIMIT 1000`);

  const measure = question.measure ?? kinds[0]?.measure ?? '';
  const [kind = { ...NO_PROFILES, measure }, ...unlike] = kinds.filter((each) => each.measure === measure);
  if (kinds.length > 0 && !kinds.includes(kind)) {
    const known = [...new Set(kinds.map((each) => each.measure))].sort().join(', ');
    throw new Problem(400, `These profiles have no measure ${JSON.stringify(measure)}. They have: ${known}.`);
  }
  const { unit, merge } = kind;
  const warnings = unlike.map(
    (each) =>
      `Profiles that give ${measure} as ${each.merge === 'mean' ? 'a snapshot' : 'a sum over their duration'} in ${each.unit} cannot be merged with the newest, and were left out.`,
  );
  if (base && kind.base[0] === 0) warnings.push('The base window has no profile to compare with.');

  const [[count, profiled], [baseCount, baseProfiled]] = [kind.own, kind.base];
  const scale = merge === 'mean' ? 1 / (count || 1) : 1;
  const baseScale = merge === 'mean' ? 1 / (baseCount || 1) : profiled / baseProfiled || 1;
  const side = ([profiles, nanoseconds, total]: Sums, factor: number) => ({
    profiles,
    profiledSeconds: nanoseconds / 1e9,
    total: total * factor,
  });
  const usedScale = baseCount === 0 ? 1 : baseScale;
  return {
    question,
    where: sql`${matching} AND measure = ${measure} AND unit = ${unit} AND merge = ${merge}`,
    inWindow,
    inBase,
    scale,
    baseScale: usedScale,
    warnings,
    summary: {
      measure,
      unit,
      merge,
      ...side(kind.own, scale),
      base: base && {
        ...side(kind.base, usedScale),
        ...formatWindow(base),
        scale: merge === 'mean' ? 1 : usedScale,
      },
    },
  };
}

export function describePopulation({ summary: { merge, profiles } }: Selection): string {
  return `${merge} of ${profiles} ${merge === 'mean' ? 'snapshot' : 'profile'}${profiles === 1 ? '' : 's'}`;
}
