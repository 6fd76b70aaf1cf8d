import { readTexts } from '../attributes/read.ts';
import { exceptionGroupsTable } from '../attributes/tables.ts';
import { sql } from '../clickhouse/sql.ts';
import type { Reading } from '../rollup/reading.ts';
import { allOf, term } from '../search/write.ts';
import { formatWindow } from '../time/text.ts';
import { readStatementTexts } from '../traces/statement-texts.ts';
import type { Figure, Finding } from './answers.ts';
import { logFilterOf } from './logged.ts';
import type { Ranked } from './ranking.ts';
import type { Pair, Side } from './sides.ts';

/** Gives each difference its text, and the searches behind its two figures. */
export async function toFindings(reading: Reading, sides: Pair<Side>, ranked: Ranked[]): Promise<Finding[]> {
  const [statements, exceptions] = await Promise.all([
    readStatementTexts(
      reading,
      ranked.flatMap(({ statementId }) => statementId ?? []),
    ),
    readTexts(
      reading,
      exceptionGroupsTable,
      sql`arrayStringConcat(arrayFilter(part -> part != '', [type, message]), ': ')`,
      ranked.flatMap(({ exceptionId }) => exceptionId ?? []),
    ),
  ]);
  return ranked.map((each) => {
    const { kind, change, sentence, measure, unit, impact, statementId, exceptionId, examples } = each;
    return {
      kind,
      change,
      sentence,
      subject: statements.get(statementId) ?? exceptions.get(exceptionId) ?? each.subject,
      service: each.elsewhere ?? sides.after.service,
      measure,
      unit,
      before: toFigure(each, sides, 'before'),
      after: toFigure(each, sides, 'after'),
      impact,
      addedMs: each.addedMs ?? 0,
      statementId,
      exceptionId,
      examples,
    };
  });
}

function toFigure(
  { filter, elsewhere, logged, values }: Ranked,
  sides: Pair<Side>,
  side: keyof Pair<Side>,
): Figure {
  const { window, service, env, version } = sides[side];
  const figure = { value: values[side], ...formatWindow(window) };
  if (logged?.[side]) return { ...figure, q: allOf(logFilterOf(sides[side]), filter), logs: true };
  const q = allOf(
    term('service', elsewhere ?? service),
    env !== undefined && term('env', env),
    version !== undefined && elsewhere === undefined && term('version', version),
    filter,
  );
  return { ...figure, q };
}
