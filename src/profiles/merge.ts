import type { Meta } from '../api/meta.ts';
import { or, parameter, type Sql, sql, within } from '../clickhouse/sql.ts';
import { groupBy } from '../lists/lists.ts';
import type { Reading } from '../rollup/reading.ts';
import { days, type Window, widen } from '../time/time.ts';
import type { FlameAnswer, FlameNode, FunctionsAnswer } from './answers.ts';
import type { Frame } from './pprof.ts';
import { describePopulation, profileMeta, type Selection } from './selection.ts';
import { profileTables } from './tables.ts';

type Amounts = Omit<FlameNode, 'name' | 'depth'>;

export type FunctionOrder = 'self' | 'total';

const ROOT = '0';

function windowsOf({ question: { window, base } }: Selection): [Window, ...Window[]] {
  return base ? [window, base] : [window];
}

/** A condition on a side table. */
function ofServiceAndDays(selection: Selection): Sql {
  const onDays = windowsOf(selection).map((window) => within(sql`time`, widen(window, days(1))));
  return sql`service = ${selection.question.service} AND ${or(onDays)}`;
}

/** Each distinct stack as `frames`, with its `own` and `base` amount. */
function mergedStacks(selection: Selection): Sql {
  const { where, inWindow, inBase } = selection;
  return sql`(
    SELECT frames, own, base
    FROM (
      SELECT id, frames FROM profile_stacks
      WHERE ${ofServiceAndDays(selection)} AND id GLOBAL IN (SELECT arrayJoin(stacks) FROM profiles WHERE ${where})
      LIMIT 1 BY id
    ) AS known
    GLOBAL INNER JOIN (
      SELECT stack, sumIf(toFloat64(amount), ${inWindow}) AS own, sumIf(toFloat64(amount), ${inBase}) AS base
      FROM profiles ARRAY JOIN stacks AS stack, amounts AS amount
      WHERE ${where}
      GROUP BY stack
    ) AS summed ON known.id = summed.stack)`;
}

function amountsWith({ scale, baseScale }: Selection, isLeaf: Sql): Sql {
  return sql`
    sum(own) * ${scale} AS total, sumIf(own, ${isLeaf}) * ${scale} AS self,
    sum(base) * ${baseScale} AS baseTotal, sumIf(base, ${isLeaf}) * ${baseScale} AS baseSelf`;
}

async function nameFunctions(
  reading: Reading,
  selection: Selection,
  rows: { frame: string }[],
): Promise<(frame: string) => Frame> {
  const ids = [...new Set(rows.map(({ frame }) => BigInt(frame)))];
  const found = await reading.query<Frame & { id: string }>(sql`
    SELECT id, name, file FROM profile_functions
    WHERE ${ofServiceAndDays(selection)} AND id IN ${parameter('Array(UInt64)', ids)}
    ORDER BY time DESC
    LIMIT 1 BY id`);
  const byId = new Map(found.map(({ id, name, file }) => [id, { name, file }]));
  return (frame) => byId.get(frame) ?? { name: frame === ROOT ? 'all' : '(unknown)', file: '' };
}

function metaOf(reading: Reading, selection: Selection, cut: string | false): Meta {
  return profileMeta(reading, windowsOf(selection), profileTables, {
    population: describePopulation(selection),
    warnings: cut ? [...selection.warnings, cut] : selection.warnings,
  });
}

/**
 * The engine adds up the whole tree, and only its heaviest nodes leave it. A caller weighs at least as much as its
 * callee, so those are connected, and their amounts are exact.
 */
export async function getFlame(
  reading: Reading,
  selection: Selection,
  maxNodes: number,
): Promise<FlameAnswer> {
  // A path is known by the sum of a hash of each frame and its place, so its caller's is one subtraction away.
  const rows = await reading.query<
    Amounts & { path: string; caller: string; frame: string; depth: number }
  >(sql`
    SELECT path, toUInt64(path - link) AS caller, frame, toUInt32(place - 1) AS depth,
      ${amountsWith(selection, sql`place = height`)}
    FROM (
      SELECT own, base, arrayPushFront(frames, toUInt64(0)) AS rooted, length(rooted) AS height,
        arrayEnumerate(rooted) AS places, arrayMap((each, index) -> sipHash64(each, index), rooted, places) AS links
      FROM ${mergedStacks(selection)}
    )
    ARRAY JOIN rooted AS frame, places AS place, links AS link, arrayCumSum(links) AS path
    GROUP BY path, link, frame, place
    ORDER BY total + baseTotal DESC, place, path
    LIMIT ${maxNodes + 1}`);
  const truncated = rows.splice(maxNodes).length > 0;
  const functionOf = await nameFunctions(reading, selection, rows);

  const named = rows.map(({ frame, ...node }) => ({ name: functionOf(frame).name, ...node }));
  const callees = groupBy(named, ({ caller }) => caller);
  const nodes: FlameNode[] = [];
  // No recursion, since a stack may be deeper than ours.
  const waiting = [...(callees.get(ROOT) ?? [])];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { path, caller: _, ...node } = next;
    nodes.push(node);
    waiting.push(...(callees.get(path) ?? []).sort((a, b) => (a.name < b.name ? 1 : -1)));
  }
  const cut = truncated && `Only the ${maxNodes} widest frames are listed. Their callers' totals are whole.`;
  return { meta: metaOf(reading, selection, cut), ...selection.summary, truncated, nodes };
}

/** A function that is on a stack several times counts once for it. With a base, the largest changes come first. */
export async function findFunctions(
  reading: Reading,
  selection: Selection,
  { order, search = '', limit }: { order: FunctionOrder; search?: string; limit: number },
): Promise<FunctionsAnswer> {
  const matches = sql`frame GLOBAL IN (
    SELECT id FROM profile_functions
    WHERE ${ofServiceAndDays(selection)} AND positionCaseInsensitiveUTF8(name, ${search}) > 0)`;
  const [bySelf, byTotal] = [sql`abs(self - baseSelf) DESC`, sql`abs(total - baseTotal) DESC`];
  const rows = await reading.query<Amounts & { frame: string }>(sql`
    SELECT frame, ${amountsWith(selection, sql`frame = leaf`)}
    FROM (SELECT own, base, frames[-1] AS leaf, arrayDistinct(frames) AS present FROM ${mergedStacks(selection)})
    ARRAY JOIN present AS frame
    WHERE ${search === '' ? sql`true` : matches}
    GROUP BY frame
    ORDER BY ${order === 'self' ? sql`${bySelf}, ${byTotal}` : sql`${byTotal}, ${bySelf}`}, frame
    LIMIT ${limit + 1}`);
  const truncated = rows.splice(limit).length > 0;
  const functionOf = await nameFunctions(reading, selection, rows);
  return {
    meta: metaOf(reading, selection, false),
    ...selection.summary,
    truncated,
    functions: rows.map(({ frame, ...amounts }) => ({ ...functionOf(frame), ...amounts })),
  };
}
