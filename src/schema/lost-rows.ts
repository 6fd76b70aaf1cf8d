import { nodesOf } from '../cluster/nodes.ts';
import { days, floorTo, type Instant, latest, now, seconds } from '../time/time.ts';
import { isAggregate, isTimed } from './ddl.ts';
import { readPartitions } from './partitions.ts';
import type { Retention } from './retention.ts';
import type { Schema } from './schema.ts';
import type { Plan, Step } from './survey.ts';
import type { TimedTable } from './tables.ts';

/** Whether a live TTL is sure to keep what this lifetime promises. Only one in Truespan's own form can be judged. */
function keeps(ttl: string, lifetime: Retention): boolean {
  const count =
    /^toDateTime\([^+]+\+ toInterval(?:Day|Month)\(1\), 'UTC'\) \+ toIntervalSecond\((\d+)\)$/.exec(ttl)?.[1];
  return ttl === '' || (count !== undefined && lifetime !== 'forever' && seconds(Number(count)) >= lifetime);
}

/** From when on a table can still be trusted, if this step shows that it may have lost rows behind Truespan's back. */
async function trustedFrom(
  schema: Schema,
  plan: Plan,
  step: Step,
  table: TimedTable,
): Promise<Instant | undefined> {
  const { coverage, engine } = schema;
  if (step.action === 'create table') {
    const lacking = step.nodes.map(({ name }) => name);
    const holding = nodesOf(engine).filter(({ name }) => !lacking.includes(name));
    // One shard's rows are enough to make every answer too small, and only Keeper fills a replica from another.
    const isGone =
      step.byHand &&
      (engine.cluster?.replication !== 'keeper' ||
        nodesOf(engine).some(({ shard }) => !holding.some((node) => node.shard === shard)));
    return isGone && !isAggregate(table) ? now() : undefined;
  }
  if (step.action !== 'set lifetime') return undefined;
  const starts: Instant[] = [];
  for (const node of plan.nodes) {
    if (keeps(node.objects.get(table.name)?.ttl ?? '', coverage.lifetime(table) ?? 'forever')) continue;
    const [oldest] = await readPartitions([node], [table]);
    starts.push(oldest?.window.from ?? floorTo(now(), days(1)));
  }
  const from = starts.length > 0 ? starts.reduce(latest) : undefined;
  return from !== undefined && coverage.hadRowsBefore(table.signal, from) ? from : undefined;
}

/**
 * Moves the coverage of tables that were dropped, or given a shorter TTL, by hand. Trusting them would give answers
 * that are too small, and let a repair erase their rollups.
 */
export async function giveUpLostRows(schema: Schema, plan: Plan, steps: Step[]): Promise<void> {
  const moves: [TimedTable, Instant][] = [];
  for (const step of steps) {
    const { table } = step;
    if (table === undefined || !isTimed(table)) continue;
    const from = await trustedFrom(schema, plan, step, table);
    if (from !== undefined) moves.push([table, from]);
  }
  await schema.coverage.moveForward(moves);
}
