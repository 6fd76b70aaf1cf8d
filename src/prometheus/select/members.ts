import { sideRows } from '../../attributes/lookup.ts';
import { and, parameter, type Sql, sql } from '../../clickhouse/sql.ts';
import { INSTRUMENT, instrumentOf, type StoredInstrument } from '../../metrics/read/selection.ts';
import { seriesTable } from '../../metrics/tables.ts';
import { executionError } from '../../promql/errors.ts';
import { matches } from '../../promql/labels.ts';
import type { Labels, Matcher } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import type { Window } from '../../time/time.ts';
import { type Form, labelsOf, SCOPE_NAME, SPLIT_BY, type View, viewsOf, WRITTEN_SCOPE } from '../names.ts';

const MAX_SERIES = 200_000;

/** What translation may change or move in a name. Without it, a translated name begins with the one that was sent. */
const CHANGEABLE = 'total|ratio|[^a-zA-Z0-9]';

/** A stored series that a selector may match. */
export interface Member extends Form {
  id: string;
  service: string;
  /** Without its name. */
  labels: Labels;
  /** Those that the selector may match, each with its labels and name. */
  views: (View & { labels: Labels })[];
}

type FormRow = StoredInstrument & { metric: string; written: number };
type Attributes = Record<string, string>;
type MemberRow = FormRow & { id: string; service: string } & Record<
    'labels' | 'resource' | 'scope',
    Attributes
  >;

export const IS_WRITTEN = sql`scope[${SCOPE_NAME}] = ${WRITTEN_SCOPE}`;

const formOf = (row: FormRow): Form => ({
  ...instrumentOf(row),
  metric: row.metric,
  written: row.written === 1,
});

export const isName = ({ name }: Matcher): boolean => name === '__name__';

export const steadyPart = (text: Sql): Sql => sql`replaceRegexpAll(${text}, ${CHANGEABLE}, '')`;

/** Over a raw or tier row: whether it is of these series. The leading columns of the key are named for the index. */
export function ofMembers(members: readonly Pick<Member, 'id' | 'service' | 'metric'>[]): Sql {
  const distinct = (field: 'id' | 'service' | 'metric'): string[] => [
    ...new Set(members.map((each) => each[field])),
  ];
  return sql`indexHint(service IN ${distinct('service')} AND metric IN ${distinct('metric')})
    AND series IN ${parameter('Array(UInt64)', distinct('id').map(BigInt))}`;
}

/** Every form in which a metric was sent on the days that the window touches. */
export async function findForms(
  reading: Reading,
  window: Window,
): Promise<(Form & { description: string })[]> {
  const rows = await reading.query<FormRow & { help: string }>(sql`
    SELECT metric, ${INSTRUMENT}, ${IS_WRITTEN} AS written, argMax(description, time) AS help
    FROM ${sideRows(seriesTable, window)} GROUP BY metric, ${INSTRUMENT}, written ORDER BY metric`);
  return rows.map((row) => ({ ...formOf(row), description: row.help }));
}

/** Over a row of the series table: true of all that a matcher accepts, and of few others. */
export function mayMatch({ name, operator, value }: Matcher): Sql {
  const isMadeUp = ['__name__', 'le', 'quantile'].includes(name) || value.includes(';');
  if (operator !== '=' || value === '' || isMadeUp) return sql`true`;
  const inResource =
    name === 'job'
      ? sql`endsWith(${value}, resource['service.name'])`
      : sql`has(mapValues(resource), ${value})`;
  return sql`(has(mapValues(labels), ${value}) OR ${inResource} OR has(mapValues(scope), ${value}))`;
}

async function mayBeNamed(reading: Reading, window: Window, matchers: Matcher[]): Promise<Sql> {
  const exact = matchers.find(({ operator }) => operator === '=');
  if (exact) return sql`startsWith(${steadyPart(sql`${exact.value}`)}, ${steadyPart(sql`metric`)})`;
  if (matchers.length === 0) return sql`true`;
  const accepts = matches(matchers);
  const forms = await findForms(reading, window);
  const named = forms.filter((form) => viewsOf(form).some(({ name }) => accepts({ __name__: name })));
  return sql`metric IN ${named.map(({ metric }) => metric)}`;
}

/** One is given of the series of a form that agree in `alike`, which is by default the series itself. */
export async function findMembers(
  reading: Reading,
  window: Window,
  matchers: readonly Matcher[],
  alike: Sql = sql`id`,
): Promise<Member[]> {
  const rows = await reading.query<MemberRow>(sql`
    SELECT id, service, metric, ${INSTRUMENT}, ${IS_WRITTEN} AS written, labels, resource, scope
    FROM ${sideRows(seriesTable, window)}
      AND ${await mayBeNamed(reading, window, matchers.filter(isName))} AND ${and(matchers.map(mayMatch))}
    LIMIT 1 BY metric, ${INSTRUMENT}, written, ${alike} LIMIT ${MAX_SERIES + 1}`);
  if (rows.length > MAX_SERIES)
    throw executionError(
      `a selector reaches more than ${MAX_SERIES} series; give it a name, or a label's exact value`,
    );

  const hasName = matches(matchers.filter(isName));
  const tests = new Map(
    [undefined, ...Object.values(SPLIT_BY)].map((split) => [
      split,
      matches(matchers.filter((matcher) => !isName(matcher) && matcher.name !== split)),
    ]),
  );
  const viewsByForm = new Map<string, View[]>();
  return rows.flatMap((row) => {
    const form = formOf(row);
    const key = Object.values(form).join('\0');
    const named = viewsByForm.get(key) ?? viewsOf(form).filter(({ name }) => hasName({ __name__: name }));
    viewsByForm.set(key, named);
    if (named.length === 0) return [];
    const labels = labelsOf(row.labels, row.resource, row.scope);
    const views = named
      .filter(({ part }) => tests.get(SPLIT_BY[part])?.(labels))
      .map((view) => ({ ...view, labels: { ...labels, __name__: view.name } }));
    return views.length === 0 ? [] : [{ ...form, id: row.id, service: row.service, labels, views }];
  });
}
