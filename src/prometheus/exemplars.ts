import { hexId } from '../attributes/lookup.ts';
import { sql, within } from '../clickhouse/sql.ts';
import { groupBy } from '../lists/lists.ts';
import { keyOf, matches } from '../promql/labels.ts';
import { formatFloat } from '../promql/literals.ts';
import type { Labels, Matcher } from '../promql/select.ts';
import type { Reading } from '../rollup/reading.ts';
import { add, minutes, type Window } from '../time/time.ts';
import { translateLabels } from './names.ts';
import { findMembers, ofMembers } from './select/members.ts';

const MAX_EXEMPLARS = 10_000;

/** An exemplar comes with the next point of its series, which may lie after the window. */
const DELIVERY = minutes(10);

interface Row {
  series: string;
  ms: number;
  amount: string;
  /** The least bound that is not below it. */
  bound: number | null;
  trace: string;
  span: string;
  attributes: Record<string, string>;
}

export interface Exemplars {
  seriesLabels: Labels;
  exemplars: { labels: Labels; value: string; timestamp: number }[];
}

const numberOf = (text: string): number => Number(text.replace('inf', 'Infinity'));

/** A classic histogram's exemplars belong to the bucket that they fall in. */
export async function findExemplars(
  reading: Reading,
  window: Window,
  selectors: Matcher[][],
): Promise<{ data: Exemplars[]; warnings: string[] }> {
  const sent = { from: window.from, to: add(window.to, DELIVERY) };
  const found = new Map<string, { seriesLabels: Labels; exemplar: Exemplars['exemplars'][number] }>();
  let isCut = false;
  for (const matchers of selectors) {
    const members = new Map(
      (await findMembers(reading, sent, matchers)).map((member) => [member.id, member]),
    );
    if (members.size === 0) continue;
    const rows = await reading.query<Row>(sql`
      SELECT series, toFloat64(toUnixTimestamp64Milli(exemplar.time)) AS ms, toString(exemplar.value) AS amount,
        arrayFirstOrNull(each -> each >= exemplar.value, layout) AS bound, exemplar.attributes AS attributes,
        if(empty(exemplar.trace_id), '', lower(hex(exemplar.trace_id))) AS trace,
        if(exemplar.span_id = 0, '', ${hexId(sql`exemplar.span_id`)}) AS span
      FROM metric_points ARRAY JOIN exemplars AS exemplar
      WHERE ${within(sql`time`, sent)} AND ${ofMembers([...members.values()])} AND ${within(sql`exemplar.time`, window)}
      ORDER BY ms DESC LIMIT ${MAX_EXEMPLARS + 1}`);
    isCut ||= rows.length > MAX_EXEMPLARS;
    const accepts = matches(matchers);
    for (const { series, ms, amount, bound, trace, span, attributes } of rows
      .slice(0, MAX_EXEMPLARS)
      .reverse()) {
      const member = members.get(series);
      const view = member?.views.find(({ part }) => part !== 'sum' && part !== 'count');
      if (member === undefined || view === undefined) continue;
      const le = formatFloat(bound ?? Number.POSITIVE_INFINITY);
      const seriesLabels = { ...member.labels, __name__: view.name, ...(view.part === 'bucket' && { le }) };
      const ids = translateLabels({ trace_id: trace, span_id: span });
      const labels = { ...(member.written ? attributes : translateLabels(attributes)), ...ids };
      const exemplar = { labels, value: formatFloat(numberOf(amount)), timestamp: ms / 1000 };
      if (accepts(seriesLabels))
        found.set(JSON.stringify([series, view.name, exemplar]), { seriesLabels, exemplar });
    }
  }
  const bySeries = groupBy(found.values(), ({ seriesLabels }) => keyOf(seriesLabels));
  const data = [...bySeries.values()].map((group) => ({
    seriesLabels: group[0]?.seriesLabels ?? {},
    exemplars: group.map(({ exemplar }) => exemplar),
  }));
  return {
    data,
    warnings: isCut ? [`Only the newest ${MAX_EXEMPLARS} exemplars of a selector are given.`] : [],
  };
}
