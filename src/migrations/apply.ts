import { Problem } from '../api/problem.ts';
import { nodesOf } from '../cluster/nodes.ts';
import { STILL_OPEN } from '../schema/coverage.ts';
import { viewName } from '../schema/ddl.ts';
import { openGap } from '../schema/gaps.ts';
import { checksumOf, FORMAT_VERSION, record } from '../schema/ledger.ts';
import { migrate, runStep } from '../schema/migrate.ts';
import type { Schema } from '../schema/schema.ts';
import { type Storage, untilUnused } from '../schema/storage.ts';
import { describeStep, type Plan, survey } from '../schema/survey.ts';
import { mirrorTables } from '../schema/wrappers.ts';
import { formatInstant } from '../time/text.ts';
import { fromSeconds, now } from '../time/time.ts';
import type { MigrationStatus } from './answers.ts';
import { backfillGaps, lostBefore } from './backfill.ts';
import type { Run } from './tasks.ts';

const planChecksum = ({ steps }: Plan): string =>
  checksumOf(JSON.stringify(steps.map(({ id, statement }) => [id, statement])));

/** What differs from the declared schema, and what has been done. This changes nothing. */
export async function migrationStatus(storage: Storage): Promise<MigrationStatus> {
  const schema = await storage.schema();
  await schema.reread();
  const plan = await schema.plan();
  return {
    formatVersion: FORMAT_VERSION,
    steps: plan.steps.map((step) => ({
      id: step.id,
      effect: step.effect,
      byHand: step.byHand,
      reason: describeStep(step),
      statement: step.statement || null,
      undo: step.undo || null,
      nodes: storage.engine.cluster ? step.nodes.map(({ name }) => name) : [],
    })),
    backfills: schema.aggregates.flatMap((table) => {
      const [gap, lost] = [schema.coverage.gap(table), lostBefore(schema, table)];
      if (gap === undefined) return [];
      const before = gap.to === STILL_OPEN ? null : formatInstant(gap.to);
      return { table: table.name, before, lostBefore: lost === undefined ? null : formatInstant(lost) };
    }),
    checksum: planChecksum(plan),
    unreachable: nodesOf(storage.engine)
      .map(({ name }) => name)
      .filter((name) => !plan.nodes.some((node) => node.name === name)),
    history: plan.ledger.flatMap(({ step, checksum, state, appliedAt, reason, undo }) =>
      state === 'noted'
        ? []
        : { step, checksum, state, at: formatInstant(fromSeconds(appliedAt)), reason, undo: undo || null },
    ),
  };
}

/** Throws unless this is the plan that the operator was shown. */
export async function checkPlan(schema: Schema, checksum: string): Promise<Plan> {
  await schema.reread();
  const plan = await schema.plan(undefined, nodesOf(schema.engine));
  if (planChecksum(plan) === checksum) return plan;
  throw new Problem(409, 'The plan is not the one that was shown, so nothing was changed. Look at it again.');
}

/** Takes the steps of the plan that was shown, and then fills the aggregates that lack rows. */
export async function applyPlan(storage: Storage, checksum: string, run: Run): Promise<void> {
  const schema = await storage.schema();
  const { refused } = await storage.lock('migration', async () => {
    const shown = new Set((await checkPlan(schema, checksum)).steps.map(({ id }) => id));
    // A step that another brings to light is taken only if it can lose nothing.
    return migrate(schema, {
      retention: schema.retention,
      takes: ({ id, effect }) => shown.has(id) || effect === 'adds' || effect === 'redefines',
      beforeDropping: () => untilUnused(storage),
    });
  });
  await backfillGaps(storage, run);
  if (refused.length === 0) return;
  const reasons = refused.map(
    ({ step, reason }) => `${step.object} failed its trial on real rows: ${reason}`,
  );
  throw new Error(reasons.join('\n'));
}

/** Whether undoing this step would take away something that this program cannot run without. */
function isNeeded({ tables, aggregates }: Schema, step: string): boolean {
  const needed = [
    ...tables.flatMap(({ name, stored, aliases }) => [
      `create table ${name}`,
      ...Object.keys({ ...stored, ...aliases }).map((column) => `add column ${name}.${column}`),
    ]),
    ...aggregates.map((table) => `create view ${viewName(table)}`),
  ];
  return needed.includes(step);
}

/** Runs what the ledger says undoes the newest step of this name. */
export async function undoStep(storage: Storage, step: string): Promise<void> {
  const schema = await storage.schema();
  const { engine } = storage;
  await storage.lock('migration', async () => {
    const { nodes, ledger } = await survey(engine, nodesOf(engine));
    const entry = ledger.find((candidate) => candidate.step === step && candidate.state !== 'noted');
    if (entry === undefined) throw new Problem(404, `The ledger has no step ${JSON.stringify(step)}.`);
    if (entry.state !== 'done')
      throw new Problem(409, `"${step}" is ${entry.state}, so it cannot be undone.`);
    if (entry.undo === '') throw new Problem(409, `Nothing undoes "${step}".`);
    if (isNeeded(schema, step))
      throw new Problem(
        409,
        `This release needs what "${step}" added. Undo it from the release that does not.`,
      );
    await schema.reread();
    const fed = schema.aggregates.find((table) => viewName(table) === entry.object);
    if (fed) await openGap(schema, fed, now());
    await runStep(
      engine,
      nodes.map((node) => ({ ...node, statement: entry.undo })),
    );
    await mirrorTables(engine, schema.tables);
    await record(engine, [{ ...entry, state: 'undone' }]);
  });
}
