import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Problem } from '../api/problem.ts';
import { SIGNAL_NAMES, type SignalName } from '../api/signals.ts';
import type { Node } from '../clickhouse/engine.ts';
import { type Sql, sql, trusted } from '../clickhouse/sql.ts';
import { onEach, syncedWritersOf } from '../cluster/nodes.ts';
import { difference, reconcileHour } from '../rollup/reconcile.ts';
import { isAggregate, isTimed } from '../schema/ddl.ts';
import { isRaw } from '../schema/schema.ts';
import { LOAD_PREFIX, type Storage } from '../schema/storage.ts';
import type { Table, TimedTable } from '../schema/tables.ts';
import { belongsOn, shardKeyOf } from '../schema/wrappers.ts';
import { Records } from '../state/records.ts';
import { fromSeconds, hours, now, split, type Window, widen } from '../time/time.ts';
import { adopt, timedTables } from './adopt.ts';
import type { Chunk, Outline, Standing, Target, Unsettled } from './answers.ts';
import {
  columnsOf,
  currentRows,
  inChunk,
  rowHash,
  startOfDay,
  type Tally,
  tableOf,
  tally,
  windowOf,
} from './chunks.ts';
import { doubtsTable } from './doubts.ts';
import { minutesWorkedOn } from './marks.ts';

export const MAX_CHUNK_BYTES = 512 * 2 ** 20;

const LOAD_ID = `${LOAD_PREFIX}transfer`;

interface Options {
  /** Has derived tables recomputed for these minutes since 1970. */
  stored(signal: SignalName, minutes: number[]): Promise<void>;
  /** See `adopt`. */
  exactly: boolean;
}

/**
 * Adds to a store what it lacks of another, and takes nothing away.
 *
 * Raw rows go through the views, as a batch does, so each shard's rollups count its own raw rows. A rollup's own rows
 * are written only for days that raw rows no longer cover, as the difference from what is there. So whatever a view has
 * already carried up from a finer tier is not added again.
 */
export class StoreTarget implements Target {
  private readonly doubts: Records<typeof doubtsTable.identity, Record<string, never>>;

  constructor(
    private readonly storage: Storage,
    private readonly options: Options,
  ) {
    this.doubts = new Records(storage, doubtsTable);
  }

  begin(outline: Outline): Promise<void> {
    return adopt(this.storage, outline, this.options);
  }

  async inspect(chunk: Chunk): Promise<Standing> {
    const table = tableOf(this.storage, chunk);
    if (isTimed(table) && !(await this.keeps(table, chunk))) return { held: null, wanted: false };
    const copies = await this.copiesOf(table, chunk);
    const held = Math.min(...copies.map(({ count }) => count));
    if (isAggregate(table) && (await this.keeps(table.shape.raw, chunk))) return { held, wanted: false };
    const lacking = isAggregate(table)
      ? held < chunk.count
      : copies.some(({ digest }) => digest !== BigInt(chunk.digest));
    return {
      held,
      wanted: lacking || (feedsViews(table) && (await this.doubts.get(dayOf(chunk))) !== undefined),
    };
  }

  async write(chunk: Chunk, gzipped: Buffer): Promise<void> {
    const { engine, lease } = this.storage;
    const table = tableOf(this.storage, chunk);
    const bytes = await promisify(gunzip)(gzipped, { maxOutputLength: MAX_CHUNK_BYTES }).catch(
      (error: Error) => {
        throw new Problem(400, `A chunk of ${table.name} is damaged: ${error.message}.`);
      },
    );
    const { coverage } = await this.storage.schema();
    const structure = Object.entries(table.stored)
      .map(([name, { type }]) => `${name} ${type}`)
      .join(', ');
    const load = async (): Promise<void> => {
      await onEach(await syncedWritersOf(engine, [table]), async (node) => {
        await node.engine.settle(LOAD_ID);
        await node.engine.load({
          id: LOAD_ID,
          structure,
          blocks: [bytes],
          statement: (source) => this.insert(table, chunk, node, source),
        });
      });
    };
    // A change to state reads a version and then writes the next.
    if (!isTimed(table) || chunk.window === undefined)
      return this.storage.lock(table.name, () => lease(load));

    const window = windowOf(chunk.window);
    await lease(async () => {
      // A raw row that is past its lifetime may be dropped at any moment, and would then be counted again by the next try.
      if (
        !(await this.keeps(table, chunk)) ||
        (isAggregate(table) && (await this.keeps(table.shape.raw, chunk)))
      )
        return;
      await coverage.expectRows(table, window.from);
      if (!feedsViews(table)) return load();
      const inDoubt = (await this.doubts.get(dayOf(chunk))) !== undefined;
      if (!inDoubt) await this.doubts.patch(dayOf(chunk), {}, {});
      await load();
      if (isRaw(table)) await this.afterRawRows(table, window, inDoubt);
      // An earlier doubt may be about any chunk of this day, so it stands until all of them have been written again.
      if (!inDoubt) await this.doubts.remove(dayOf(chunk));
    });
  }

  async finish(outline: Outline, unsettled: Unsettled): Promise<void> {
    const schema = await this.storage.schema();
    for (const [table, { gap }] of timedTables(schema, outline)) {
      if (gap === undefined || schema.coverage.gap(table)) continue;
      await schema.coverage.openGaps([[table, fromSeconds(gap.from)]]);
      await schema.coverage.narrowGaps([table], fromSeconds(gap.to));
    }
    for (const signal of SIGNAL_NAMES) await this.options.stored(signal, unsettled[signal]);
    for (const doubt of await this.doubts.list())
      if (outline.days.includes(Number(doubt.day))) await this.doubts.remove(doubt);
    await schema.reread();
  }

  private insert(table: Table, chunk: Chunk, node: Node, source: Sql): Sql {
    const [name, columns, where] = [trusted(table.name), columnsOf(table), inChunk(table, chunk)];
    const incoming = sql`SELECT ${columns} FROM ${source} WHERE ${where} AND ${belongsOn(this.storage.engine, node, table)}`;
    if (isAggregate(table) && chunk.window) {
      const sides = {
        target: { ...table, name: 'held' },
        source: { ...table, name: 'incoming' },
        window: windowOf(chunk.window),
      };
      return sql`
        INSERT INTO ${name} (${columns})
        WITH incoming AS (${incoming}), held AS (SELECT ${columns} FROM ${name} WHERE ${where}) ${difference(sides)}`;
    }
    const identity = isRaw(table) ? sql`batch` : rowHash(table);
    return sql`INSERT INTO ${name} (${columns}) ${incoming} AND ${identity} NOT IN (SELECT ${identity} FROM ${name} WHERE ${where})`;
  }

  private async afterRawRows(raw: TimedTable, window: Window, inDoubt: boolean): Promise<void> {
    const { engine } = this.storage;
    const { aggregates } = await this.storage.schema();
    const own = aggregates.filter(({ shape }) => shape.raw === raw);
    for (const hour of inDoubt && own.length > 0 ? split(widen(window, hours(1)), hours(1)) : []) {
      await reconcileHour(this.storage, own, hour);
    }
    const minutes = await minutesWorkedOn(engine, window);
    if (minutes.length > 0) await this.options.stored(raw.signal, minutes);
  }

  private async keeps(table: TimedTable, { window }: Chunk): Promise<boolean> {
    const { coverage } = await this.storage.schema();
    return coverage.keptFrom(table, now()) < fromSeconds(window?.to ?? 0);
  }

  /** For each node, what a read that uses it would find of a chunk. */
  private async copiesOf(table: Table, chunk: Chunk): Promise<{ count: number; digest: bigint }[]> {
    const { engine } = this.storage;
    const nodes = await syncedWritersOf(engine, [table]);
    const tallies = await onEach(nodes, async (node) => {
      const [row] = await node.engine.query<Tally>(
        sql`SELECT ${tally(table)} FROM ${currentRows(table)} WHERE ${inChunk(table, chunk)}`,
      );
      return { node, count: Number(row?.tallyCount), digest: BigInt(row?.tallyDigest ?? 0) };
    });
    return tallies.map(({ node, ...own }) => {
      if (shardKeyOf(table) === undefined) return own;
      const others = tallies.filter((other) => other.node.shard !== node.shard && other.node.replica === 0);
      return others.reduce(
        (sum, { count, digest }) => ({ count: sum.count + count, digest: sum.digest + digest }),
        own,
      );
    });
  }
}

const feedsViews = (table: Table): boolean => isRaw(table) || isAggregate(table);
const dayOf = ({ window }: Chunk): { day: string } => ({ day: String(startOfDay(window?.from ?? 0)) });
