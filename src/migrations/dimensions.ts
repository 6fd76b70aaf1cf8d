import { Problem } from '../api/problem.ts';
import { sideRows } from '../attributes/lookup.ts';
import { catalogueTable } from '../attributes/tables.ts';
import { at, sql, within } from '../clickhouse/sql.ts';
import { OVERFLOW } from '../rollup/cardinality.ts';
import { storeDimension } from '../schema/dimension-list.ts';
import { recordWork } from '../schema/ledger.ts';
import type { Schema } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import type { TimedTable } from '../schema/tables.ts';
import { formatInstant } from '../time/text.ts';
import { add, days, type Instant, now, type Window } from '../time/time.ts';
import { spansTable, wideFamily } from '../traces/tables.ts';
import type { DimensionStatus } from './answers.ts';
import { lacks } from './dimension-values.ts';

const MAX_DIMENSIONS = 16;
const MAX_NAME_LENGTH = 256;

const hourlyTier = wideFamily.tiers.at(-1) as TimedTable;

export interface DimensionRules {
  /** The `dimensions` option of this process. */
  configured: readonly string[];
  /** Parameters that a dimension would clash with. */
  reserved: ReadonlySet<string>;
}

const sameName = (name: string) => (other: string) => other.toLowerCase() === name.toLowerCase();

function change(storage: Storage, work: (schema: Schema) => Promise<void>): Promise<void> {
  return storage.schema().then((schema) =>
    storage.lock('migration', async () => {
      await schema.reread();
      await work(schema);
      await schema.reread();
    }),
  );
}

/** Throws unless this is a dimension, or can become one. */
export function checkCandidate(schema: Schema, name: string, rules: DimensionRules): void {
  const shown = JSON.stringify(name);
  if (name === '' || name !== name.trim() || name.length > MAX_NAME_LENGTH || /[\p{Cc},]/u.test(name))
    throw new Problem(
      400,
      `${shown} cannot be a dimension. Give one attribute's name, of 1 to ${MAX_NAME_LENGTH} characters, with no comma and no space around it.`,
    );
  if (rules.reserved.has(name) || name in Object.prototype)
    throw new Problem(400, `${shown} is the name of a built-in dimension or parameter.`);
  const all = [...new Set([...schema.dimensions, ...rules.configured])];
  const known = all.find(sameName(name));
  if (known !== undefined && known !== name)
    throw new Problem(409, `${shown} is a dimension already, as "${known}": letter case does not count.`);
  if (known === undefined && all.length >= MAX_DIMENSIONS)
    throw new Problem(409, `There are ${MAX_DIMENSIONS} dimensions, which is the limit. Remove one first.`);
}

/** From now on each process gives new spans this dimension. No table changes: dimensions share one Map column. */
export function addDimension(storage: Storage, name: string, rules: DimensionRules): Promise<void> {
  return change(storage, async (schema) => {
    checkCandidate(schema, name, rules);
    if (schema.dimensions.includes(name)) return;
    await storeDimension(schema.engine, name, { deleted: false });
    await recordWork(schema.engine, `add dimension ${name}`, 'done', 'Removing the dimension undoes it.');
  });
}

/** Stored rows keep their values until they expire, so adding it again needs a backfill only for the time between. */
export function removeDimension(
  storage: Storage,
  name: string,
  { configured }: DimensionRules,
): Promise<void> {
  return change(storage, async (schema) => {
    if (configured.some(sameName(name)))
      throw new Problem(409, `"${name}" is in the dimensions option. Take it out there first, and restart.`);
    const known = schema.dimensions.find(sameName(name));
    if (known === undefined) {
      const listed = schema.dimensions.join(', ') || 'none';
      throw new Problem(404, `${JSON.stringify(name)} is no added dimension. Added: ${listed}.`);
    }
    await storeDimension(schema.engine, known, { deleted: true });
    await recordWork(schema.engine, `remove dimension ${known}`, 'done', 'Adding the dimension undoes it.');
  });
}

const untilTomorrow = (from: Instant): Window => ({ from, to: add(now(), days(1)) });

/** Whether some spans that raw rows still hold are counted without this dimension. */
export async function awaitsBackfill({ engine, coverage }: Schema, name: string): Promise<boolean> {
  const window = untilTomorrow(coverage.completeFrom(spansTable, now()));
  const [row] = await engine.query<{ left: number }>(sql`
    SELECT toFloat64(sum(spans)) AS left FROM spans_wide_1h WHERE ${within(sql`time`, window)} AND ${lacks(name)}`);
  return row?.left !== 0;
}

/** Checks against the data that a dimension is filled: one that exists may still be blank in every row. */
export async function checkFill(schema: Schema, name: string): Promise<Omit<DimensionStatus, 'configured'>> {
  const { engine, coverage } = schema;
  const rawFrom = coverage.completeFrom(spansTable, now());
  const [row] = await engine.query<
    Record<'counted' | 'filled' | 'overflowed' | 'pending' | 'expired', number>
  >(sql`
    SELECT toFloat64(sum(spans)) AS counted,
      toFloat64(sumIf(spans, dimensions[${name}] NOT IN ('', ${OVERFLOW}))) AS filled,
      toFloat64(sumIf(spans, dimensions[${name}] = ${OVERFLOW})) AS overflowed,
      toFloat64(sumIf(spans, ${lacks(name)} AND time >= ${at(rawFrom)})) AS pending,
      toFloat64(sumIf(spans, ${lacks(name)} AND time < ${at(rawFrom)})) AS expired
    FROM spans_wide_1h WHERE ${within(sql`time`, untilTomorrow(coverage.keptFrom(hourlyTier, now())))}`);
  const { counted: spans = 0, filled = 0, overflowed = 0, pending = 0, expired = 0 } = row ?? {};
  const isBlank = filled + overflowed === 0 && spans > pending + expired;
  const warnings = [
    isBlank &&
      `No span or resource has an attribute "${name}", so the dimension is blank.${await suggest(schema, name)}`,
    overflowed > 0 &&
      `${overflowed} spans had a value past --dimension-limit. Questions about them read raw spans.`,
    pending > 0 && `${pending} spans await a backfill. Questions about them read raw spans.`,
    expired > 0 &&
      `${expired} spans from before ${formatInstant(rawFrom)} have no raw rows left to fill from. They count as "${OVERFLOW}", and answers about that time say so.`,
  ].filter((warning) => warning !== false);
  return { name, spans, filled, overflowed, pending, expired, warnings };
}

async function suggest({ engine, coverage }: Schema, name: string): Promise<string> {
  const window = untilTomorrow(coverage.completeFrom(catalogueTable, now()));
  const rows = await engine.query<{ key: string }>(sql`
    SELECT key FROM (SELECT DISTINCT toString(key) AS key FROM ${sideRows(catalogueTable, window)})
    WHERE (jaroWinklerSimilarity(lowerUTF8(key), ${name.toLowerCase()}) AS likeness) > 0.85
    ORDER BY likeness DESC, key LIMIT 3`);
  return rows.length === 0 ? '' : ` Did you mean ${rows.map(({ key }) => JSON.stringify(key)).join(' or ')}?`;
}
