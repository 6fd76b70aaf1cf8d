import type { ReplayAnswer, RulesAnswer } from '../alerts/answers.ts';
import { describeGroup, formatValue } from '../alerts/words.ts';
import { NO_ROLLUP } from '../api/warnings.ts';
import { loadConfig } from '../server/load-config.ts';
import { type Connection, ConnectionError, callApi } from './client.ts';
import { harmless } from './query-output.ts';

interface Options extends Connection {
  rule?: string[];
  from: string;
  to: string;
}

/** Prints when each rule would have fired. Returns whether all could be replayed. */
export async function replayRules(
  file: string | undefined,
  { rule: names, from, to, ...connection }: Options,
): Promise<boolean> {
  const all = file
    ? loadConfig({ config: file }, {}).rules
    : (await callApi<RulesAnswer>(connection, 'GET', '/api/alerts')).rules.map(({ rule }) => rule);
  const where = file ?? connection.url;
  const unknown = names?.find((name) => !all.some((rule) => rule.name === name));
  if (unknown !== undefined) throw new Error(`${where} has no rule named "${unknown}".`);
  if (all.length === 0) throw new Error(`${where} has no rules.`);

  let succeeded = true;
  for (const rule of all.filter(({ name }) => names?.includes(name) ?? true)) {
    try {
      const answer = await callApi<ReplayAnswer>(
        connection,
        'POST',
        '/api/alerts/replay',
        { from, to },
        rule,
      );
      console.log(
        describeReplay(rule.name, answer)
          .map((line) => harmless(line))
          .join('\n'),
      );
    } catch (error) {
      if (error instanceof ConnectionError) throw error;
      console.error(harmless(`${rule.name}: ${(error as Error).message}`));
      succeeded = false;
    }
  }
  return succeeded;
}

const minute = (time: string): string => `${time.slice(0, 16)}Z`;

function describeReplay(name: string, answer: ReplayAnswer): string[] {
  const { condition, firingCount, firings, groups, unit, meta } = answer;
  const times = ['would not have fired', 'would have fired once'][firingCount];
  return [
    `${name} ${times ?? `would have fired ${firingCount} times`} (${condition})`,
    ...firings.map(({ group, from, to, worst }) =>
      [
        `  ${minute(from)} to ${(to ? minute(to) : 'the end').padEnd(17)}`,
        worst === null ? 'no data' : `worst ${formatValue(worst, unit)}`,
        describeGroup(group),
      ]
        .join('  ')
        .trimEnd(),
    ),
    ...(firingCount > firings.length ? [`  and ${firingCount - firings.length} more`] : []),
    ...(groups === 0 ? ['  No data matched it.'] : []),
    ...meta.warnings.filter((warning) => warning !== NO_ROLLUP).map((warning) => `  ${warning}`),
  ];
}
