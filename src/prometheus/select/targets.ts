import { sideRows } from '../../attributes/lookup.ts';
import { and, sql, within } from '../../clickhouse/sql.ts';
import { groupBy } from '../../lists/lists.ts';
import { seriesTable } from '../../metrics/tables.ts';
import { keyOf, matches } from '../../promql/labels.ts';
import type { Labels, Matcher, StoredSeries } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import type { Window } from '../../time/time.ts';
import { targetLabels } from '../names.ts';
import { gather } from './gather.ts';
import { IS_WRITTEN, isName, mayMatch, ofMembers } from './members.ts';
import { merge } from './namesakes.ts';
import { MILLISECOND } from './raw.ts';

/** So many series of a resource, on each day, are enough to tell when it was sending. */
const WITNESSES = 10;

interface Target {
  labels: Labels;
  witnesses: { id: string; service: string; metric: string }[];
}

/** The `target_info` series that these matchers accept. */
export async function findTargets(
  reading: Reading,
  window: Window,
  matchers: readonly Matcher[],
): Promise<Target[]> {
  if (!matches(matchers.filter(isName))({ __name__: 'target_info' })) return [];
  const rows = await reading.query<{ resource: Labels; some: [string, string, string][] }>(sql`
    SELECT resource, groupUniqArray((id, toString(service), toString(metric))) AS some FROM (
      SELECT resource, id, service, metric
      FROM ${sideRows(seriesTable, window)} AND NOT (${IS_WRITTEN}) AND ${and(matchers.map(mayMatch))}
      ORDER BY temporality != 'cumulative', id LIMIT ${WITNESSES} BY resource, time)
    GROUP BY resource`);
  const accepts = matches(matchers);
  return rows.flatMap(({ resource, some }) => {
    const labels = targetLabels(resource);
    const witnesses = some.map(([id, service, metric]) => ({ id, service, metric }));
    return labels && accepts(labels) ? [{ labels, witnesses }] : [];
  });
}

/** `target_info` is 1 whenever its resource sent points. The first of each minute stands for the others. */
export async function selectTargets(
  reading: Reading,
  window: Window,
  matchers: readonly Matcher[],
): Promise<StoredSeries[]> {
  const targets = await findTargets(reading, window, matchers);
  if (targets.length === 0) return [];
  const rows = sql`(
    SELECT series, min(${MILLISECOND}) AS sent_ms FROM metric_points
    WHERE ${within(sql`time`, window)} AND ${ofMembers(targets.flatMap(({ witnesses }) => witnesses))} AND kind != 'stale'
    GROUP BY series, toStartOfMinute(time))`;
  const sent = await gather(reading, [rows], { numbers: { times: sql`sent_ms` } });
  const parts = targets.flatMap(({ labels, witnesses }) =>
    witnesses.map(({ id }) => {
      const times = sent.get(id)?.times ?? new Float64Array();
      return { labels, times, values: times.map(() => 1) };
    }),
  );
  return [...groupBy(parts, ({ labels }) => keyOf(labels)).values()].map(merge);
}
