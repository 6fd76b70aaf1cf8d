import { median } from '../../src/anomalies/statistics.ts';
import { ceilingOf, WITHIN } from './ceiling.ts';
import type { Incident } from './plan.ts';
import type { Outcome, Result } from './score.ts';

/** Where requests are few, no test can find this kind in time, so totals are also given without it. */
const OUT_OF_REACH: Incident['kind'] = 'errors 1% to 3%';

/** A ramp that is found before it has its size has a delay below zero. */
const delayOf = ({ alarm, incident }: Outcome): number =>
  alarm ? alarm.opened - incident.full : Number.POSITIVE_INFINITY;
const isInTime = (outcome: Outcome): boolean => delayOf(outcome) <= WITHIN;

const medianDelay = (found: Outcome[]): string =>
  found.length === 0 ? '' : median(found.map(delayOf)).toFixed(1);

function ceiling(outcomes: Outcome[]): string {
  const chances = outcomes.map(({ incident, rate }) => ceilingOf(incident, rate));
  if (chances.length === 0 || !chances.every((chance) => chance !== undefined)) return '';
  return `${Math.round((100 * chances.reduce((sum, chance) => sum + chance)) / chances.length)}%`;
}

const BANDS = [
  { name: 'under 2/s', from: 0, to: 2 },
  { name: '2 to 10/s', from: 2, to: 10 },
  { name: '10/s or more', from: 10, to: Number.POSITIVE_INFINITY },
];

function share(outcomes: Outcome[], holds: (outcome: Outcome) => boolean): string {
  const count = outcomes.filter(holds).length;
  return outcomes.length === 0
    ? ''
    : `${count}/${outcomes.length} (${Math.round((100 * count) / outcomes.length)}%)`;
}

function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

/** The results of some runs together, in Markdown. */
export function formatResults(results: Result[]): string {
  const outcomes = results.flatMap((result) => result.outcomes);
  const falseAlarms = results.flatMap((result) => result.falseAlarms);
  const total = (part: 'serviceDays' | 'harmlessDeploys'): number =>
    results.reduce((sum, result) => sum + result[part], 0);
  const groups = (of: (incident: Incident) => string, among: Outcome[]): [string, Outcome[]][] => [
    ...[...new Set(among.map(({ incident }) => of(incident)))]
      .sort()
      .map((name): [string, Outcome[]] => [name, among.filter(({ incident }) => of(incident) === name)]),
    ['all', among],
    [`all but ${OUT_OF_REACH}`, among.filter(({ incident }) => incident.kind !== OUT_OF_REACH)],
  ];
  const isFound = ({ alarm }: Outcome): boolean => alarm !== undefined;
  const isFirst = ({ isCauseFirst }: Outcome): boolean => isCauseFirst === true;
  const explained = outcomes.filter(({ isCauseFirst }) => isCauseFirst !== undefined);

  const found = table(
    [
      'Incident',
      `Found in ${WITHIN} min`,
      ...BANDS.map(({ name }) => `at ${name}`),
      'In 15 min',
      'At all',
      'Median min',
      'Ceiling',
    ],
    groups(({ kind }) => kind, outcomes).map(([name, some]) => [
      name,
      share(some, isInTime),
      ...BANDS.map(({ from, to }) =>
        share(
          some.filter(({ rate }) => from <= rate && rate < to),
          isInTime,
        ),
      ),
      share(some, (outcome) => delayOf(outcome) <= 15),
      share(some, isFound),
      medianDelay(some.filter(isFound)),
      ceiling(some),
    ]),
  );
  const causes = (['kind', 'cause'] as const).map((by) =>
    table(
      [by === 'kind' ? 'Incident' : 'Cause', 'True cause first', 'Among those found'],
      groups((incident) => incident[by], explained).map(([name, some]) => [
        name,
        share(some, isFirst),
        share(some.filter(isFound), isFirst),
      ]),
    ),
  );
  const days = total('serviceDays');
  const afterDeploys = falseAlarms.filter(({ afterHarmlessDeploy }) => afterHarmlessDeploy).length;
  return [
    found,
    ...(explained.length > 0 ? causes : []),
    `False problems: ${falseAlarms.length} in ${days.toFixed(0)} service-days, or ${((100 * falseAlarms.length) / days).toFixed(2)} per 100.`,
    ...falseAlarms
      .slice(0, 20)
      .map(({ kind, service, opened }) => `- ${kind} on ${service} at minute ${Math.floor(opened)}`),
    `Harmless deploys followed by a false problem: ${afterDeploys} of ${total('harmlessDeploys')}.`,
  ].join('\n\n');
}
