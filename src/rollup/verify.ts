import { z } from 'zod';
import type { Engine } from '../clickhouse/engine.ts';
import { join, type Sql, sql, trusted, within } from '../clickhouse/sql.ts';
import { onEach } from '../cluster/nodes.ts';
import type { Schema } from '../schema/schema.ts';
import type { Storage } from '../schema/storage.ts';
import type { Aggregate } from '../schema/tables.ts';
import { formatWindow } from '../time/text.ts';
import { intersect, isEmpty, now, type Window } from '../time/time.ts';
import { type Comparison, comparisons, difference, nodesToCompare, reconcile } from './reconcile.ts';
import { hoursWithRows } from './verify-hours.ts';
import { shortReplicas } from './verify-replicas.ts';

export const verdictSchema = z.object({
  compared: z.number().describe('Pairs of a table and an hour that were compared with their source.'),
  differences: z.array(
    z.object({
      table: z.string(),
      source: z.string(),
      from: z.string(),
      to: z.string(),
      node: z.string().optional().describe('On a cluster, where the difference lies.'),
      rows: z.number().describe('Keys whose sums differ.'),
      repaired: z.boolean(),
    }),
  ),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** Compares each aggregate with its source. It takes the lease for one table and hour at a time, so loading goes on. */
export async function verify(
  storage: Storage,
  aggregates: readonly Aggregate[],
  { window, repair, signal }: { window?: Window; repair: boolean; signal?: AbortSignal },
): Promise<Verdict> {
  const { engine, lease } = storage;
  const schema = await storage.schema();
  const { coverage } = schema;
  const raws = [...new Set(aggregates.map(({ shape }) => shape.raw))];
  const verdict: Verdict = { compared: 0, differences: [] };
  for (const hour of await hoursWithRows(storage, aggregates)) {
    if (window && isEmpty(intersect(hour, window))) continue;
    const short = (await Promise.all(raws.map((raw) => shortReplicas(storage, raw, hour)))).flat();
    verdict.differences.push(...short.map((each) => ({ ...each, ...formatWindow(hour), repaired: false })));
    // A repair would take the rows that a replica has lost out of its rollups too.
    const repaired = repair && short.length === 0;
    for (const target of aggregates) {
      await lease(async () => {
        // Retention drops rows under the lease, so what is complete can be told only inside it.
        await schema.reread();
        const [comparison] = comparisons([target], hour, (table) => coverage.completeFrom(table, now()));
        if (comparison === undefined) return;
        const counts = await onEach(await nodesToCompare(engine, [comparison]), async (node) => ({
          node: node.name || undefined,
          rows: await countDiffering(schema, node.engine, comparison, signal),
        }));
        const differing = counts.filter(({ rows }) => rows > 0);
        if (differing.length > 0 && repaired) await reconcile(engine, comparison);
        const source = (comparison.source ?? target.shape.raw).name;
        const found = { table: target.name, source, ...formatWindow(hour), repaired };
        verdict.compared++;
        verdict.differences.push(...differing.map((count) => ({ ...found, ...count })));
      });
    }
  }
  return verdict;
}

/** Raw rows get a new dimension before the rollup does. While it has rows without one, that dimension is not compared. */
async function countDiffering(
  { dimensions }: Schema,
  engine: Engine,
  comparison: Comparison,
  signal?: AbortSignal,
): Promise<number> {
  const count = async (rows: Sql): Promise<number> =>
    (await engine.query<{ rows: number }>(sql`SELECT toUInt32(count()) AS rows FROM (${rows})`, signal))[0]
      ?.rows ?? 0;
  const { target, source, window } = comparison;
  const differing = await count(difference(comparison));
  if (differing === 0 || source || dimensions.length === 0 || !target.orderBy.includes('dimensions'))
    return differing;

  const awaited = await engine.query<{ name: string }>(
    sql`
      SELECT name FROM ${trusted(target.name)} ARRAY JOIN ${[...dimensions]} AS name
      WHERE ${within(sql`time`, window)} AND NOT mapContains(dimensions, name) GROUP BY name HAVING sum(spans) != 0`,
    signal,
  );
  if (awaited.length === 0) return differing;
  const others = sql`mapFilter((key, value) -> NOT has(${awaited.map(({ name }) => name)}, key), CAST(dimensions, 'Map(String, String)'))`;
  const keys = target.orderBy.map((key) => (key === 'dimensions' ? others : trusted(key)));
  const unequal = Object.entries(target.shape.measures).map(([name, { column }]) =>
    trusted(column.isNotZero(column.sum(`${name}_gap`))),
  );
  return count(
    sql`SELECT 1 FROM (${difference(comparison)}) GROUP BY ${join(keys)} HAVING ${join(unequal, ' OR ')}`,
  );
}
