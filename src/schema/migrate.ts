import pLimit from 'p-limit';
import type { Engine } from '../clickhouse/engine.ts';
import { EngineError } from '../clickhouse/errors.ts';
import { join, sql, trusted } from '../clickhouse/sql.ts';
import { nodesOf, onEach } from '../cluster/nodes.ts';
import { fromSeconds, now } from '../time/time.ts';
import { aggregation } from './aggregation.ts';
import { closeGaps, fedAgain, openGaps } from './gaps.ts';
import { checksumOf, type Entry, record } from './ledger.ts';
import { giveUpLostRows } from './lost-rows.ts';
import { isShorter, lifetimeOf, type Retention } from './retention.ts';
import type { Schema } from './schema.ts';
import { describeStep, type Plan, type Retentions, type Step } from './survey.ts';
import type { Aggregate, TimedTable } from './tables.ts';
import { mirrorTables } from './wrappers.ts';

const sideBySide = pLimit(3);

export interface Migration {
  retention: Retentions;
  /** Which steps to take. */
  takes(step: Step): boolean;
  /** Awaited between recording a shorter lifetime and letting the engine act on it. */
  beforeDropping?(): Promise<void>;
}

export interface Outcome {
  taken: Step[];
  /** Views that failed their trial, and so were left as they were. */
  refused: { step: Step; reason: string }[];
  /** What remains to be done. */
  plan: Plan;
}

export function entryOf(step: Step, state: Entry['state']): Entry {
  const { id, object, statement, undo } = step;
  return {
    step: id,
    checksum: checksumOf(statement),
    object,
    state,
    reason: describeStep(step),
    statement,
    undo,
  };
}

/** Sends a step to its nodes. A Replicated table passes any ALTER but that of a setting on to its other replicas. */
export async function runStep({ cluster }: Engine, nodes: Step['nodes']): Promise<void> {
  for (const [index, { engine, shard, statement }] of nodes.entries()) {
    const passesOn = /^ALTER TABLE \S+ (?!(MODIFY|RESET) SETTING|MODIFY QUERY)/.test(statement);
    if (cluster?.replication === 'keeper' && passesOn && nodes[index - 1]?.shard === shard) continue;
    await engine.execute(trusted(statement));
  }
}

/** A table whose step waits for the operator keeps the lifetime that it has. */
function changedLifetimes(
  { timed, coverage }: Schema,
  { steps }: Plan,
  { retention, takes }: Migration,
): [TimedTable, Retention][] {
  const waiting = steps.filter((step) => step.action === 'set lifetime' && !takes(step));
  return timed
    .filter((table) => !waiting.some((step) => step.table === table))
    .map((table): [TimedTable, Retention] => [table, lifetimeOf(table, retention[table.signal])])
    .filter(([table, lifetime]) => coverage.lifetime(table) !== lifetime);
}

/** Steps that were made before a crash, and not yet recorded as done. */
function unfinished({ ledger, steps }: Plan): Entry[] {
  return ledger.filter(({ state, step }) => state === 'begun' && !steps.some(({ id }) => id === step));
}

/** Whether `migrate` would write nothing. */
export function isSettled(schema: Schema, plan: Plan, migration: Migration): boolean {
  const work = [
    plan.matched,
    unfinished(plan),
    changedLifetimes(schema, plan, migration),
    fedAgain(schema, plan),
  ];
  return !plan.steps.some(migration.takes) && work.every(({ length }) => length === 0);
}

/**
 * Takes the steps from the live schema to the declared one. The caller holds the migration lock. Steps are worked
 * out from the store itself, so a run that was interrupted anywhere is finished by the next.
 *
 * A shorter lifetime is recorded before it is applied, and a longer one after. So after a crash between the two, the
 * record never promises rows that a table may drop.
 */
export async function migrate(schema: Schema, migration: Migration): Promise<Outcome> {
  const { coverage, engine } = schema;
  const { retention, takes, beforeDropping } = migration;
  await coverage.reread();
  let plan = await schema.plan(retention, nodesOf(engine));

  const shorter = changedLifetimes(schema, plan, migration).filter(([table, lifetime]) => {
    const before = coverage.lifetime(table);
    return before === undefined || isShorter(lifetime, before);
  });
  await coverage.recordLifetimes(shorter, now());
  if (shorter.length > 0) await beforeDropping?.();

  const outcome: Omit<Outcome, 'plan'> = { taken: [], refused: [] };
  const tried = new Set<string>();
  // One step can bring another to light, as when an index is dropped to be defined anew.
  for (;;) {
    const steps = plan.steps.filter((step) => takes(step) && step.statement !== '' && !tried.has(step.id));
    if (steps.length === 0) break;
    for (const { id } of steps) tried.add(id);
    await takeSteps(schema, plan, steps, outcome);
    plan = await schema.plan(retention, nodesOf(engine));
  }
  await mirrorTables(engine, schema.tables);

  await coverage.recordLifetimes(changedLifetimes(schema, plan, migration), now());
  await closeGaps(schema, plan);
  const finished = unfinished(plan).map((entry): Entry => ({ ...entry, state: 'done' }));
  await record(engine, [...finished, ...plan.matched]);
  return { ...outcome, plan };
}

async function takeSteps(
  schema: Schema,
  plan: Plan,
  steps: Step[],
  outcome: Omit<Outcome, 'plan'>,
): Promise<void> {
  const { engine } = schema;
  await record(
    engine,
    steps.map((step) => entryOf(step, 'begun')),
  );
  await openGaps(schema, plan, steps);
  await giveUpLostRows(schema, plan, steps);
  // Tables depend on nothing, and making them is most of a first start.
  const creations = steps.filter(({ action }) => action === 'create table');
  await onEach(creations, ({ nodes }) => sideBySide(runStep, engine, nodes));
  outcome.taken.push(...creations);
  for (const step of steps.filter((step) => !creations.includes(step))) {
    const reason =
      step.action.match(/^(create|change) view$/) && (await trial(schema, step.table as Aggregate));
    if (reason) {
      outcome.refused.push({ step, reason });
      continue;
    }
    await runStep(engine, step.nodes);
    outcome.taken.push(step);
  }
  // Another process may have loaded its first rows while the views were being made.
  await openGaps(
    schema,
    plan,
    steps.filter(({ action }) => action === 'create view'),
  );
}

/** Runs a view's query on the newest minute of its source, and returns why it would fail an insert, if it would. */
async function trial({ engine, coverage }: Schema, table: Aggregate): Promise<string | undefined> {
  // A view over a store without rows has opened no gap, and has nothing to be tried on.
  if (coverage.gap(table) === undefined) return undefined;
  const source = trusted((table.finer ?? table.shape.raw).name);
  const casts = Object.entries(table.stored).map(([name, { type }]) => sql`CAST(${trusted(name)}, ${type})`);
  try {
    const [row] = await engine.query<{ last: number }>(
      sql`SELECT toUInt32(toDateTime(max(time))) AS last FROM ${source}`,
    );
    const last = row?.last ?? 0;
    const window = { from: fromSeconds(Math.max(last - 59, 0)), to: fromSeconds(last + 1) };
    await engine.query(
      sql`SELECT sum(ignore(${join(casts)})) FROM (${aggregation(table, table.finer, window)})`,
    );
    return undefined;
  } catch (error) {
    if (error instanceof EngineError && error.failure === 'refused') return error.message;
    throw error;
  }
}
