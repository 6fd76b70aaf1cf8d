import { SIGNAL_NAMES } from '../api/signals.ts';
import type { Engine } from '../clickhouse/engine.ts';
import { lock } from '../cluster/locks.ts';
import { nodesOf } from '../cluster/nodes.ts';
import { now } from '../time/time.ts';
import { type Entry, note, record } from './ledger.ts';
import { entryOf, isSettled, migrate, type Outcome, runStep } from './migrate.ts';
import { lostBy, readPartitions } from './partitions.ts';
import { formatRetention, isShorter, type Retention } from './retention.ts';
import { isRaw, SCHEMA_TABLES, Schema } from './schema.ts';
import { describeStep, isAutomatic, type Plan, type Retentions, type Step } from './survey.ts';
import type { Table } from './tables.ts';
import { mirrorTables } from './wrappers.ts';

export type { Schema };

/**
 * Takes the cheap steps that add what the store lacks, and leaves all others to the operator. A current store costs
 * no DDL, and may have a node down.
 *
 * `wanted` is the retention option. `tables` lists each source before the aggregates that it feeds.
 */
export async function prepareSchema(engine: Engine, tables: Table[], wanted?: Retention): Promise<Schema> {
  const schema = new Schema(engine, tables);
  await lock(engine, 'migration', async () => {
    const first = await schema.plan();
    refuseForeignTables(first);
    await prepareOwnTables(schema, first);
    await schema.reread();
    const { retention, notes } = await chooseRetention(schema, first, wanted);
    const migration = { retention, takes: isAutomatic };
    const plan = await schema.planFrom(first, retention);
    if (isSettled(schema, plan, migration)) {
      await mirrorTables(engine, schema.tables);
      tellOperator(schema, { taken: [], refused: [], plan });
    } else {
      const { taken, ...rest } = await migrate(schema, migration);
      // A lifetime that the option has just changed was not changed by hand.
      const repairs = taken.filter(
        ({ byHand, action }) => byHand && (action !== 'set lifetime' || notes.length === 0),
      );
      tellOperator(schema, { ...rest, taken: repairs });
    }
    await record(engine, notes);
  });
  return schema;
}

/** These come before all else, since each other step is recorded in them. */
async function prepareOwnTables(schema: Schema, first: Plan): Promise<void> {
  const { engine } = schema;
  const isOwn = (step: Step): boolean => SCHEMA_TABLES.includes(step.table as Table) && isAutomatic(step);
  const steps = first.steps.some(isOwn)
    ? (await schema.plan(undefined, nodesOf(engine))).steps.filter(isOwn)
    : [];
  for (const { nodes } of steps) await runStep(engine, nodes);
  await mirrorTables(engine, SCHEMA_TABLES);
  await record(
    engine,
    steps.map((step) => entryOf(step, 'done')),
  );
}

function tellOperator(schema: Schema, { taken, refused, plan }: Outcome): void {
  const unfilled = schema.aggregates.filter((table) => schema.coverage.gap(table)).map(({ name }) => name);
  schema.notices.push(
    ...taken.map((step) => `${describeStep(step)} It was put back.`),
    ...refused.map(({ step, reason }) => `${step.object} failed its trial on real rows: ${reason}`),
    ...plan.steps.map((step) => `${describeStep(step)} Run: truespan migrate plan`),
    ...(unfilled.length > 0
      ? [`A backfill is due for ${unfilled.join(', ')}. Run: truespan migrate apply`]
      : []),
  );
}

function refuseForeignTables({ steps, ledger }: Plan): void {
  const isForeign = ({ action, object }: Step): boolean =>
    ['rebuild', 'add column', 'change type', 'change view'].includes(action) &&
    !ledger.some((entry) => entry.object === object);
  const step = steps.find(isForeign);
  if (step === undefined) return;
  throw new Error(
    `The table ${step.object} is not as Truespan declares it: it ${step.found}. Nothing was changed. Give Truespan a database of its own.`,
  );
}

/**
 * The option counts when it differs from the one last followed, so that a restart does not undo a change made at run
 * time. It is not followed where it would drop data: that takes a command, which shows what would go.
 */
async function chooseRetention(
  schema: Schema,
  { ledger, nodes }: Plan,
  wanted: Retention | undefined,
): Promise<{ retention: Retentions; notes: Entry[] }> {
  const chosen = { retention: schema.retention, notes: [] as Entry[] };
  if (wanted === undefined) return chosen;
  const text = formatRetention(wanted);
  for (const signal of SIGNAL_NAMES) {
    const step = `option retention ${signal}`;
    const stored = schema.storedRetention(signal);
    const isNew = ledger.find((entry) => entry.step === step)?.checksum !== text;
    if (stored !== undefined && !isNew) continue;
    if (stored !== undefined && isShorter(wanted, stored)) {
      // Indexes and side rows are of no use without their raw rows.
      const tables = schema.timed.filter(
        (it) => it.signal === signal && (isRaw(it) || it.lifetime !== 'raw'),
      );
      const partitions = await readPartitions(nodes, tables);
      if (lostBy(partitions, { from: stored, to: wanted }, now()).length > 0) {
        schema.notices.push(
          `A retention of ${text} would drop stored ${signal}, so they still have ${formatRetention(stored)}. To see what would go, and confirm, run: truespan retention set ${signal} ${text}`,
        );
        continue;
      }
    }
    chosen.retention[signal] = wanted;
    if (isNew) chosen.notes.push(note(step, text));
  }
  return chosen;
}
