import { Problem } from '../api/problem.ts';
import type { SignalName } from '../api/signals.ts';
import { nodesOf } from '../cluster/nodes.ts';
import { sumBy } from '../lists/lists.ts';
import { checksumOf } from '../schema/ledger.ts';
import { migrate } from '../schema/migrate.ts';
import { bytesOf, lostBy, type Partition, readPartitions } from '../schema/partitions.ts';
import { formatRetention, type Retention } from '../schema/retention.ts';
import { isRaw, type Schema } from '../schema/schema.ts';
import { type Storage, untilUnused } from '../schema/storage.ts';
import { changesOnlyRetention } from '../schema/survey.ts';
import { formatInstant } from '../time/text.ts';
import { earliest, latest, now } from '../time/time.ts';
import type { RetentionPlan } from './answers.ts';
import { dropPartitions } from './drop.ts';

async function weigh(
  storage: Storage,
  signal: SignalName,
  to: Retention,
): Promise<{ schema: Schema; lost: Partition[]; plan: RetentionPlan }> {
  const schema = await storage.schema();
  await schema.reread();
  const tables = schema.timed
    .filter((table) => table.signal === signal)
    .sort((a, b) => Number(isRaw(b)) - Number(isRaw(a)));
  if (tables.length === 0) throw new Problem(404, `This store has no tables of ${signal}.`);
  const from = schema.retention[signal];
  const lost = lostBy(await readPartitions(nodesOf(storage.engine), tables), { from, to }, now());
  const drops = tables.flatMap((table) => {
    const own = lost.filter((partition) => partition.table === table);
    if (own.length === 0) return [];
    return {
      table: table.name,
      from: formatInstant(own.map(({ window }) => window.from).reduce(earliest)),
      to: formatInstant(own.map(({ window }) => window.to).reduce(latest)),
      rows: sumBy(own, ({ rows }) => rows),
      bytes: bytesOf(own),
    };
  });
  // Counts move with each merge and late record. What the operator agrees to is the days that go.
  const agreed = JSON.stringify([signal, formatRetention(to), drops.map((it) => [it.table, it.from, it.to])]);
  const plan: RetentionPlan = {
    signal,
    from: formatRetention(from),
    to: formatRetention(to),
    drops,
    records: sumBy(lost, ({ table, rows }) => (isRaw(table) ? rows : 0)),
    bytes: bytesOf(lost),
    confirmation: drops.length > 0 ? checksumOf(agreed) : null,
  };
  return { schema, lost, plan };
}

/** What a change of retention would drop. This changes nothing. */
export async function planRetention(
  storage: Storage,
  signal: SignalName,
  to: Retention,
): Promise<RetentionPlan> {
  return (await weigh(storage, signal, to)).plan;
}

/** Changes a signal's retention for every process. One that drops data needs the confirmation of its plan. */
export async function changeRetention(
  storage: Storage,
  signal: SignalName,
  to: Retention,
  confirmation?: string,
): Promise<RetentionPlan> {
  // Preparing the schema takes the same lock.
  await storage.schema();
  return storage.lock('migration', async () => {
    const { schema, lost, plan } = await weigh(storage, signal, to);
    if (plan.confirmation !== null && plan.confirmation !== confirmation) {
      const reason = confirmation
        ? 'What this would drop has changed since it was shown'
        : 'This would drop data';
      throw new Problem(409, `${reason}, so nothing was changed. Look at the plan, and confirm it.`, {
        plan,
      });
    }
    await migrate(schema, {
      retention: { ...schema.retention, [signal]: to },
      takes: changesOnlyRetention,
      beforeDropping: () => untilUnused(storage),
    });
    await dropPartitions(storage, lost);
    return plan;
  });
}
