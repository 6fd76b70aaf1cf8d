import pLimit from 'p-limit';
import type { Engine } from '../clickhouse/engine.ts';
import { at, parameter, type Sql, sql } from '../clickhouse/sql.ts';
import { LONGEST_LIFETIME } from '../rollup/family.ts';
import { count64, label, second, smallNumber, text } from '../schema/columns.ts';
import type { TimedTable } from '../schema/tables.ts';
import { add, days, earliest, fromSeconds, type Instant, now, type Window } from '../time/time.ts';
import { cutAt, inAny, rowsByMinute, secondOf, windowsOf } from './buckets.ts';
import type { Derivation, Store } from './derivation.ts';

/**
 * A minute's stage is the tier that is next to be recomputed for it. This stage stands for the first tier too, and
 * also asks which other minutes its new rows affect.
 */
export const ARRIVED = -1;
const DONE = 100;

export const tierAt = (stage: number): number => Math.max(stage, 0);

export const marksTable: TimedTable = {
  name: 'derived_marks',
  comment: 'For each minute, the next step that its derived tables need, and why the last try failed.',
  engine: 'ReplacingMergeTree(version)',
  stored: { derivation: label, time: second, steps_done: smallNumber, problem: text, version: count64 },
  orderBy: ['derivation', 'time'],
  indexes: {},
  settings: {},
  signal: 'traces',
  partition: 'month',
  // It serves every signal, whatever their retention.
  lifetime: LONGEST_LIFETIME,
};

export interface StoredMark {
  minute: number;
  stage: number;
  /** Why the last try failed, if it did. */
  reason: string;
}

/** The oldest minute, in seconds since 1970, for which a stage can still be done. */
function oldestFor(stage: number, store: Store, { raw, tiers }: Derivation): number {
  // Only the first tier needs raw rows. A later one is still owed its minutes after those have gone.
  const rawFrom = store.completeFrom(raw);
  return secondOf(stage > 0 ? earliest(rawFrom, store.completeFrom(tiers[0])) : rawFrom);
}

/** Whether the rows that a mark's stage needs were dropped before it was done. Such a mark stays for good. */
export const isLost = (
  store: Store,
  source: Derivation,
  { minute, stage }: Pick<Mark, 'minute' | 'stage'>,
): boolean => minute < oldestFor(stage, store, source);

function unfinished(store: Store, { name }: Derivation, where: Sql): Promise<StoredMark[]> {
  return store.query<StoredMark>(sql`
    SELECT toUInt32(time) AS minute, toInt32(argMax(steps_done, version) + ${ARRIVED}) AS stage,
      argMax(problem, version) AS reason
    FROM derived_marks WHERE derivation = ${name} AND ${where} GROUP BY time HAVING stage < ${DONE}`);
}

/** The minutes that some tier is not up to date with yet. */
export async function readMarks(store: Store, source: Derivation): Promise<StoredMark[]> {
  // In this order, a minute that is marked meanwhile is seen twice, and not missed.
  const unmarked = (await store.unmarkedMinutes?.()) ?? [];
  const marks = await unfinished(store, source, sql`time >= ${at(fromSeconds(oldestFor(1, store, source)))}`);
  return [
    ...marks.filter((mark) => !isLost(store, source, mark)),
    ...unmarked.map((minute) => ({ minute, stage: ARRIVED, reason: '' })),
  ];
}

/** The minutes of a window that some tier will never be up to date with, oldest first. */
export async function lostMinutes(store: Store, source: Derivation, window: Window): Promise<number[]> {
  const { before } = cutAt([window], store.completeFrom(source.raw));
  const marks = before.length > 0 ? await unfinished(store, source, inAny(before)) : [];
  return minutesOf(marks.filter((mark) => isLost(store, source, mark))).sort((a, b) => a - b);
}

/** The marks, and those that the worker will add once it asks which minutes the new rows before `end` affect. */
export async function foreseeMarks(
  store: Store,
  source: Derivation,
  end: Instant,
  affected: Derivation['affected'],
): Promise<StoredMark[]> {
  const marks = await readMarks(store, source);
  const arrived = windowsOf(minutesOf(marks.filter(({ stage }) => stage === ARRIVED)), source.tiers[0].step);
  const { before } = cutAt(arrived, end);
  const more = before.length > 0 ? await affected(store, before) : [];
  return [...marks, ...more.map((minute) => ({ minute, stage: 0, reason: '' }))];
}

/** A mark is replaced, never changed. So work that began with one can tell whether the minute was marked anew. */
export interface Mark {
  readonly minute: number;
  readonly stage: number;
  readonly firstMs: number;
  readonly lastMs: number;
}

/** The worker's copy of the marks. The table may ask for more work than this does, and never for less. */
export class Marks {
  private readonly marks = new Map<number, Mark>();
  private readonly inTurn = pLimit(1);
  private serial = 0;

  private constructor(
    private readonly engine: Engine,
    private readonly source: Derivation,
  ) {}

  static async load(engine: Engine, store: Store, source: Derivation): Promise<Marks> {
    const loaded = new Marks(engine, source);
    const [newest] = await store.query<{ serial: string }>(
      sql`SELECT max(version) AS serial FROM derived_marks WHERE derivation = ${source.name}`,
    );
    loaded.serial = Number(newest?.serial);
    for (const { minute, stage } of await readMarks(store, source)) {
      loaded.marks.set(minute, { minute, stage, firstMs: 0, lastMs: 0 });
    }
    if (loaded.serial === 0) {
      // Raw rows may be older than the derivation itself.
      const kept = { from: store.completeFrom(source.raw), to: add(now(), days(365)) };
      await loaded.setBack([...(await rowsByMinute(store, source.raw, [kept])).keys()], 0);
    }
    return loaded;
  }

  all(): Mark[] {
    return [...this.marks.values()].sort((a, b) => a.minute - b.minute);
  }

  /** Grows with each call, whatever the clock does. */
  nextSerial(): number {
    this.serial = Math.max(this.serial + 1, Date.now() * 1000);
    return this.serial;
  }

  /** Resolves once it is on disk that these minutes need `stage`, and all that follows it. */
  setBack(minutes: number[], stage: number): Promise<void> {
    return this.inTurn(async () => {
      const isAhead = (minute: number): boolean => (this.marks.get(minute)?.stage ?? DONE) > stage;
      await this.write(minutes.filter(isAhead), stage);
      const lastMs = Date.now();
      for (const minute of minutes) {
        const old = this.marks.get(minute);
        if (old && old.stage < stage) continue;
        this.marks.set(minute, {
          minute,
          stage,
          firstMs: old?.stage === stage ? old.firstMs : lastMs,
          lastMs,
        });
      }
    });
  }

  /** Records that `stage` was done for these marks, except for those that were replaced meanwhile. */
  advance(done: Mark[], stage: number): Promise<void> {
    return this.inTurn(async () => {
      const following = tierAt(stage) + 1;
      const next = following < this.source.tiers.length ? following : DONE;
      const unchanged = done.filter((mark) => this.marks.get(mark.minute) === mark);
      for (const mark of done) {
        const current = this.marks.get(mark.minute) as Mark;
        // Its wait begins again, or a minute that batches keep touching would be recomputed without pause.
        if (current !== mark) this.marks.set(mark.minute, { ...current, firstMs: Date.now() });
        else if (next === DONE) this.marks.delete(mark.minute);
        else this.marks.set(mark.minute, { ...mark, stage: next });
      }
      await this.write(minutesOf(unchanged), next);
    });
  }

  /** Does no more for these. The table keeps them unfinished, which tells readers what is missing. */
  abandon(lost: Mark[]): void {
    for (const { minute } of lost) this.marks.delete(minute);
  }

  /** Tells readers why these minutes are behind. */
  fail(failed: Mark[], stage: number, problem: string): Promise<void> {
    const isAtStage = ({ minute }: Mark): boolean => this.marks.get(minute)?.stage === stage;
    return this.inTurn(() => this.write(minutesOf(failed.filter(isAtStage)), stage, problem));
  }

  private async write(minutes: number[], stage: number, problem = ''): Promise<void> {
    if (minutes.length === 0) return;
    await this.engine.execute(sql`
      INSERT INTO derived_marks (derivation, time, steps_done, problem, version)
      SELECT ${this.source.name}, arrayJoin(${parameter('Array(UInt32)', minutes)}), ${stage - ARRIVED}, ${problem},
        ${this.nextSerial()}`);
  }
}

export const minutesOf = (marks: readonly { minute: number }[]): number[] =>
  marks.map(({ minute }) => minute);
