import { sql } from '../clickhouse/sql.ts';
import { findTransitions, type Transition } from '../problems/transitions.ts';
import type { Storage } from '../schema/storage.ts';
import { Records } from '../state/records.ts';
import { formatInstant } from '../time/text.ts';
import { add, days, type Instant, seconds, subtract } from '../time/time.ts';
import type { Channel, Delivery, Routing } from './answers.ts';
import type { Message } from './formats.ts';
import { isRouted } from './routing.ts';
import { send } from './send.ts';
import { deliveriesTable, destinationsTable } from './tables.ts';

export const GIVE_UP_AFTER = days(1);
const FIRST_PAUSE_SECONDS = 10;
const LONGEST_PAUSE_SECONDS = 300;

/** So that one destination's backlog holds up no other for long. */
const SENDS_A_ROUND = 100;
const ROUND_MS = 10_000;

type Status = Delivery['status'];
type Queued = Map<string, { status: string; message: string }>;

/**
 * Announces the problems' transitions. A delivery is stored before it is tried and marked after, so a crash can
 * repeat one and cannot lose one.
 */
export class Outbox {
  readonly destinations: Records<typeof destinationsTable.identity, typeof destinationsTable.fields>;
  readonly deliveries: Records<typeof deliveriesTable.identity, typeof deliveriesTable.fields>;

  constructor(
    private readonly storage: Storage,
    private readonly publicUrl: string | undefined,
  ) {
    this.destinations = new Records(storage, destinationsTable);
    this.deliveries = new Records(storage, deliveriesTable);
  }

  async run(now: Instant, abort?: AbortSignal): Promise<void> {
    const destinations = await this.destinations.list();
    if (destinations.length === 0) return;
    const transitions = await findTransitions(this.storage, now, subtract(now, GIVE_UP_AFTER));
    const outcomes = await Promise.allSettled(
      destinations.map(async ({ id, routing, channel, created_at }) => {
        const sinceItWasMade = transitions.filter(
          ({ problem }) =>
            !problem.resolved || Date.parse(problem.resolved.at) >= Date.parse(formatInstant(created_at)),
        );
        await this.queue(id, JSON.parse(routing), sinceItWasMade, now);
        await this.deliver(id, JSON.parse(channel), now, abort);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async queue(
    destination: string,
    routing: Routing,
    transitions: Transition[],
    now: Instant,
  ): Promise<void> {
    if (transitions.length === 0) return;
    const where = [sql`destination = ${destination} AND transition IN ${transitions.map(({ id }) => id)}`];
    const queued: Queued = new Map(
      (await this.deliveries.list({ where })).map((row) => [row.transition, row]),
    );
    for (const [order, transition] of transitions.entries()) {
      const status = statusFor(transition, routing, queued);
      if (status === undefined || status === queued.get(transition.id)?.status) continue;
      const { id, problem } = transition;
      const link = this.publicUrl && new URL(`/problem?id=${problem.id}`, this.publicUrl).href;
      const message = JSON.stringify({ ...transition, link } satisfies Message);
      // The nanoseconds keep the deliveries of one round in order.
      const created_at = (now + BigInt(order)) as Instant;
      const row = { problem: problem.id, message, status, attempts: 0, error: '', created_at, due_at: now };
      await this.deliveries.patch({ destination, transition: id }, row, row);
      queued.set(id, row);
    }
  }

  /** In order, and never past one that must wait: an end must not overtake its beginning. */
  private async deliver(
    destination: string,
    channel: Channel,
    now: Instant,
    abort?: AbortSignal,
  ): Promise<void> {
    const where = [sql`destination = ${destination} AND status = 'pending'`];
    const deadline = performance.now() + ROUND_MS;
    for (const row of await this.deliveries.list({ where, orderBy: sql`created_at`, limit: SENDS_A_ROUND })) {
      if (row.due_at > now || abort?.aborted) return;
      const failure = await send(channel, JSON.parse(row.message), abort);
      const hopeless = failure?.final || add(row.created_at, GIVE_UP_AFTER) < now;
      const status: Status = failure ? (hopeless ? 'failed' : 'pending') : 'sent';
      const pause = seconds(Math.min(FIRST_PAUSE_SECONDS * 2 ** row.attempts, LONGEST_PAUSE_SECONDS));
      await this.deliveries.patch(
        { destination, transition: row.transition },
        { status, attempts: row.attempts + 1, error: failure?.reason ?? '', due_at: add(now, pause) },
      );
      if (status === 'pending' || performance.now() > deadline) return;
    }
  }
}

/** What a destination's delivery of a transition should become, if anything. */
function statusFor({ id, kind, problem }: Transition, routing: Routing, queued: Queued): Status | undefined {
  const opening = queued.get(`${problem.id}:opened`);
  const told = opening !== undefined && opening.status !== 'silenced';
  if (kind === 'opened') {
    if (told || !isRouted(routing, problem)) return undefined;
    // What began and ended under a silence stays unsaid.
    return problem.silencedBy || (opening && problem.resolved) ? 'silenced' : 'pending';
  }
  if (!told || queued.has(id)) return undefined;
  if (kind !== 'escalated') return 'pending';
  const toldAs = (JSON.parse(opening.message) as Message).problem.severity;
  return toldAs === 'warning' && !problem.silencedBy && !problem.resolved ? 'pending' : undefined;
}
