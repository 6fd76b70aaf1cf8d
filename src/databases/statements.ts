import { joinMeta } from '../api/join-meta.ts';
import type { Meta } from '../api/meta.ts';
import { Problem } from '../api/problem.ts';
import { sql } from '../clickhouse/sql.ts';
import { OVERFLOW } from '../rollup/cardinality.ts';
import type { Reading } from '../rollup/reading.ts';
import { LISTED_STATEMENT, OVERFLOW_STATEMENT, PEER_SYSTEM, SERVICE } from '../traces/dimensions.ts';
import { findRed } from '../traces/red.ts';
import { readSpans, type SpanSource } from '../traces/span-source.ts';
import { readStatementTexts } from '../traces/statement-texts.ts';
import { statementsTable } from '../traces/tables.ts';
import type { StatementAnswer, StatementsAnswer } from './answers.ts';
import { DATABASE_CALLS, INSTANCE, instanceOf } from './instances.ts';
import { type Listing, narrowed, type PeerQuestion, totalMsOf } from './peers.ts';

const MAX_CALLERS = 1000;

const OVERFLOW_WARNING = `A service passed its limit of distinct statements. Its further ones count as "${OVERFLOW}", so the counts of the others are a lower bound.`;

interface Ranked {
  id: string;
  share: number;
  systems: string[];
  callers: string[];
  /** Whether any matching row, listed or not, is overflow: of statements, or of a dimension that is filtered on. */
  folded: number;
  has_overflow: number;
}

/** The statements that take the most time in all. */
export async function findStatements(
  reading: Reading,
  question: PeerQuestion,
  { limit, resolution }: Listing,
): Promise<StatementsAnswer> {
  const { source, rows } = await readSpans(
    reading,
    { ...question, groupBy: [LISTED_STATEMENT] },
    undefined,
    (source) => rank(reading, source, limit + 1),
  );
  const ranked = rows.slice(0, limit);
  const ids = ranked.map(({ id }) => id);
  const [measured, texts] = await Promise.all([
    findRed(
      reading,
      { ...narrowed(question, LISTED_STATEMENT, ids), groupBy: [LISTED_STATEMENT] },
      { resolution, maxGroups: limit },
    ),
    readStatementTexts(reading, ids),
  ]);
  const byId = new Map(measured.series.map((series) => [series.group.statement, series]));
  const statements = ranked.flatMap(({ id, share, systems, callers }) => {
    const series = byId.get(id);
    if (series === undefined) return [];
    const { total, points } = series;
    return [
      { id, text: texts.get(id) ?? '', ...total, totalMs: totalMsOf(total), share, systems, callers, points },
    ];
  });
  const truncated = rows.length > limit;
  const warnings = truncated ? [`Only the ${limit} statements that take the most time are given.`] : [];
  return {
    meta: statementMeta(joinMeta(measured.meta, source.meta({ warnings })), Boolean(rows[0]?.folded)),
    truncated,
    statements,
  };
}

async function rank(
  reading: Reading,
  source: SpanSource,
  limit: number,
): Promise<{ rows: Ranked[]; overflowed: boolean }> {
  const calls = source.rows(({ column }) => ({
    row_statement: sql`statement`,
    caller: source.value(SERVICE),
    row_system: source.value(PEER_SYSTEM),
    row_weight: column('calls'),
    row_nanoseconds: column('nanoseconds'),
  }));
  const rows = await reading.query<Ranked>(sql`
    SELECT ${LISTED_STATEMENT.held} AS id,
      sum(spent) / greatest(sum(sum(spent)) OVER (), 1) AS share,
      arraySort(groupUniqArrayArray(caller_systems)) AS systems,
      arraySlice(arraySort((name, time) -> (-time, name), groupArray(caller), groupArray(spent)), 1, ${MAX_CALLERS}) AS callers,
      max(id = ${OVERFLOW_STATEMENT}) OVER () AS folded,
      max(max(caller_overflow)) OVER () AS has_overflow
    FROM (
      SELECT row_statement AS statement, caller, toFloat64(sum(row_nanoseconds)) AS spent,
        groupUniqArray(row_system) AS caller_systems, sumIf(row_weight, overflowed) > 0 AS caller_overflow
      FROM ${calls} GROUP BY statement, caller HAVING sum(row_weight) > 0
    )
    GROUP BY statement ORDER BY share DESC, id LIMIT ${limit}`);
  return { rows, overflowed: Boolean(rows[0]?.has_overflow) };
}

/** One statement's text, and who calls it on which database. */
export async function getStatement(
  reading: Reading,
  question: PeerQuestion,
  id: string,
): Promise<StatementAnswer> {
  const groupBy = [LISTED_STATEMENT, SERVICE, ...INSTANCE];
  const [{ meta, truncated, series }, texts] = await Promise.all([
    findRed(
      reading,
      { ...narrowed(question, LISTED_STATEMENT, [id, OVERFLOW_STATEMENT]), groupBy },
      { maxGroups: MAX_CALLERS },
    ),
    readStatementTexts(reading, [id]),
  ]);
  const text = texts.get(id);
  if (text === undefined) throw new Problem(404, `No statement has the id ${id}. It may have expired.`);
  const own = series.filter(({ group }) => group.statement === id);
  return {
    meta: statementMeta(meta, own.length < series.length),
    truncated,
    id,
    text,
    callers: own.map(({ group, total }) => ({
      service: group.service ?? '',
      ...instanceOf(group),
      ...total,
      totalMs: totalMsOf(total),
    })),
  };
}

/** `folded` says that some of the calls were counted under `OVERFLOW_STATEMENT`. */
export function statementMeta(meta: Meta, folded: boolean): Meta {
  return {
    ...meta,
    tables: [...meta.tables, statementsTable.name],
    population: DATABASE_CALLS,
    partial: meta.partial || folded,
    warnings: folded ? [OVERFLOW_WARNING, ...meta.warnings] : meta.warnings,
  };
}
