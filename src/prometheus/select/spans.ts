import { and, join, type Sql, sql, trusted } from '../../clickhouse/sql.ts';
import { groupBy } from '../../lists/lists.ts';
import { tooManySamples } from '../../promql/errors.ts';
import { matches } from '../../promql/labels.ts';
import { formatFloat } from '../../promql/literals.ts';
import type { Labels, Matcher, Selected, Selection, StoredSeries } from '../../promql/select.ts';
import { OVERFLOW } from '../../rollup/cardinality.ts';
import type { Family } from '../../rollup/family.ts';
import { bucketEndingNear } from '../../rollup/histogram.ts';
import { plannedRows, pointOf } from '../../rollup/planned-rows.ts';
import { type Plan, plan } from '../../rollup/planner.ts';
import type { Reading } from '../../rollup/reading.ts';
import { formatDuration } from '../../time/text.ts';
import { type Duration, EPOCH, earliest, floorTo, isEmpty, toMillis, type Window } from '../../time/time.ts';
import { UNIT_WEIGHT } from '../../traces/ingest/sampling.ts';
import { narrowFamily, spansTable, wideFamily } from '../../traces/tables.ts';
import { POINTS_A_RANGE, tiersHolding, toMs } from './expired.ts';
import { windowOf } from './points.ts';

const BOUNDS = [
  0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 30, 60,
];

/** A series ends when it has had no span for this long. */
const SILENCE_MS = 86_400_000;

const BY_SERVICE = ['service', 'env', 'kind', 'status'];
const SOURCES = [
  { prefix: 'truespan_service', family: narrowFamily, dimensions: BY_SERVICE },
  { prefix: 'truespan_endpoint', family: wideFamily, dimensions: [...BY_SERVICE, 'endpoint'] },
];

export const SPAN_METADATA = SOURCES.flatMap(({ prefix }) => [
  {
    name: `${prefix}_calls_total`,
    type: 'counter',
    unit: '',
    help: 'Calls, counted from spans and their sampling weights.',
  },
  {
    name: `${prefix}_duration_seconds`,
    type: 'histogram',
    unit: 'seconds',
    help: 'How long calls took, from spans.',
  },
]);

/** One series for each group of spans. `amount` is over a row of `rowsOf`. */
interface Figure {
  labels: Labels;
  amount: Sql;
}

function figuresOf(prefix: string): Figure[] {
  const named = (ending: string, amount: Sql, more: Labels = {}): Figure => ({
    labels: { __name__: `${prefix}_${ending}`, ...more },
    amount,
  });
  const upTo = (bound: number): Sql =>
    sql`arraySum((b, w) -> w * (b <= ${bucketEndingNear(bound * 1000)}), mapKeys(row_latency), mapValues(row_latency))`;
  return [
    named('calls_total', sql`row_calls`),
    named('duration_seconds_count', sql`row_calls`),
    named('duration_seconds_sum', sql`toFloat64(row_nanoseconds) / 1e9`),
    ...BOUNDS.map((bound) => named('duration_seconds_bucket', upTo(bound), { le: formatFloat(bound) })),
    named('duration_seconds_bucket', sql`row_calls`, { le: '+Inf' }),
  ];
}

interface Wanted {
  family: Family;
  dimensions: string[];
  figures: Figure[];
  where: Sql;
}

function wantedBy(matchers: readonly Matcher[]): Wanted[] {
  return SOURCES.flatMap(({ prefix, family, dimensions }) => {
    const accepts = matches(matchers.filter(({ name }) => !dimensions.includes(name)));
    const figures = figuresOf(prefix).filter(({ labels }) => accepts(labels));
    const exact = matchers.filter(({ name, operator }) => operator === '=' && dimensions.includes(name));
    // A label's name reaches the statement only if it is one of `dimensions`. An enum refuses a value that it lacks.
    const where = and(
      exact.map(
        ({ name, value }) =>
          sql`${trusted(['kind', 'status'].includes(name) ? `toString(${name})` : name)} = ${value}`,
      ),
    );
    return figures.length > 0 ? [{ family, dimensions, figures, where }] : [];
  });
}

export function maySelectSpans(matchers: readonly Matcher[]): boolean {
  return wantedBy(matchers).length > 0;
}

interface Row {
  key: string[];
  /** Seconds since 1970. */
  point: number;
  lastSecond: number;
  amounts: number[];
}

function planFor(reading: Reading, { tiers }: Family, window: Window, step?: Duration): Plan {
  return plan(
    { raw: spansTable, tiers, completeFrom: reading.completeFrom },
    window,
    step ? { step } : undefined,
  );
}

function readRows(
  reading: Reading,
  { family, dimensions, figures, where }: Wanted,
  planned: Plan,
): Promise<Row[]> {
  const rows = plannedRows(family.shape, planned, ({ column }) => ({
    columns: {
      key: sql`[${join(dimensions.map((name) => sql`toString(${column(name)})`))}]`,
      row_point: pointOf(planned),
      row_second: sql`toUInt32(toDateTime(time))`,
      row_calls: column('calls'),
      row_nanoseconds: column('nanoseconds'),
      row_latency: column('latency'),
    },
    where: [where],
  }));
  const amounts = figures.map(({ amount }) => sql`sum(${amount}) / ${UNIT_WEIGHT}`);
  return reading.query(sql`
    SELECT key, toUInt32(row_point) AS point, max(row_second) AS lastSecond, [${join(amounts)}] AS amounts
    FROM ${rows} GROUP BY key, point HAVING sum(row_calls) > 0`);
}

const labelsOf = ({ dimensions }: Wanted, key: string[], figure: Figure): Labels => ({
  ...Object.fromEntries(
    dimensions.map((name, index) => [name, key[index]]).filter(([, value]) => value !== ''),
  ),
  ...figure.labels,
});

/** The labels of the span series that have spans in a window. */
export async function listSpanSeries(
  reading: Reading,
  window: Window,
  matchers: readonly Matcher[],
): Promise<Labels[]> {
  const lists = wantedBy(matchers).map(async (wanted) => {
    const anyFigure = { ...wanted, figures: [{ labels: {}, amount: sql`row_calls` }] };
    const rows = await readRows(reading, anyFigure, planFor(reading, wanted.family, window));
    return rows.flatMap(({ key }) => wanted.figures.map((figure) => labelsOf(wanted, key, figure)));
  });
  return (await Promise.all(lists)).flat().filter(matches(matchers));
}

/** Counters of all spans that the rollups hold, with a point at the end of each whole bucket, be it empty. */
async function selectFrom(reading: Reading, wanted: Wanted, selection: Selection): Promise<Selected> {
  const { family, figures } = wanted;
  const asked = windowOf(selection.fromMs, selection.toMs);
  const steps = tiersHolding(reading, family.tiers, asked).map(({ step }) => step);
  const step =
    steps.findLast((each) => toMs(each) * POINTS_A_RANGE <= selection.windows.lengthMs) ??
    (steps[0] as Duration);
  const window = { from: floorTo(asked.from, step), to: floorTo(earliest(asked.to, reading.now), step) };
  if (window.to < window.from) return { series: [] };
  const planned = planFor(reading, family, window, step);
  const [rows, baselines] = await Promise.all([
    isEmpty(window) ? [] : readRows(reading, wanted, planned),
    readRows(reading, wanted, planFor(reading, family, { from: EPOCH, to: window.from })),
  ]);

  const [firstMs, stepMs] = [toMillis(window.from), toMs(step)];
  const length = (toMillis(window.to) - firstMs) / stepMs + 1;
  const accepts = matches(selection.matchers);
  const groups = [...groupBy([...baselines, ...rows], ({ key }) => JSON.stringify(key)).values()]
    .filter((group) => group.some(({ lastSecond }) => lastSecond * 1000 > firstMs - SILENCE_MS))
    .filter(([row]) => accepts(labelsOf(wanted, (row as Row).key, figures[0] as Figure)));
  if (groups.length * figures.length * length > selection.maxSamples) throw tooManySamples();
  const times = Float64Array.from(
    { length: groups.length > 0 ? length : 0 },
    (_, index) => firstMs + index * stepMs,
  );
  const series = groups.flatMap((group) =>
    figures.map((figure, position): StoredSeries => {
      const added = new Float64Array(length);
      for (const { point, amounts } of group)
        added[Math.max(0, (point * 1000 - firstMs) / stepMs + 1)] = amounts[position] as number;
      let total = 0;
      const values = added.map((amount) => {
        total += amount;
        return total;
      });
      return { labels: labelsOf(wanted, (group[0] as Row).key, figure), times, values };
    }),
  );
  const warnings = [
    ...planned.warnings,
    ...reading.meta(window, []).warnings,
    steps[0] !== family.tiers[0]?.step &&
      `Spans this old are counted only every ${formatDuration(steps[0] as Duration)}. Ranges shorter than two of those may have no value.`,
    rows.some(({ key }) => key.includes(OVERFLOW)) &&
      `Spans past the limit on distinct values count as "${OVERFLOW}", so other counts are a lower bound.`,
  ];
  return { series, warnings: warnings.filter((warning) => typeof warning === 'string') };
}

export async function selectSpans(reading: Reading, selection: Selection): Promise<Selected[]> {
  return Promise.all(wantedBy(selection.matchers).map((wanted) => selectFrom(reading, wanted, selection)));
}
