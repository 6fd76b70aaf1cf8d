import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { bySignal, type SignalName } from '../api/signals.ts';
import type { Engine, Node } from '../clickhouse/engine.ts';
import { Coverage, coverageTables } from './coverage.ts';
import { isAggregate, isTimed } from './ddl.ts';
import { dimensionsTable, readDimensions } from './dimension-list.ts';
import { ledgerTable } from './ledger.ts';
import { DEFAULT_RETENTION, formatRetention, isShorter, lifetimeOf, type Retention } from './retention.ts';
import { compare, type Plan, type Retentions, type Step, type Survey, survey } from './survey.ts';
import type { Aggregate, Table, TimedTable } from './tables.ts';

/** What the schema keeps about itself. Every store has these, whatever else is declared. */
export const SCHEMA_TABLES: Table[] = [ledgerTable, ...coverageTables, dimensionsTable];

/** How old a process's knowledge of the store may be when it is used. */
const FRESH_MS = 1000;

export const isRaw = (table: Table): boolean => 'shardBy' in table;

/** The declared tables, and what the store says of them now. */
export class Schema {
  readonly coverage: Coverage;
  /** Those of `SCHEMA_TABLES` included. */
  readonly tables: Table[];
  readonly timed: TimedTable[];
  readonly aggregates: Aggregate[];
  /** What start-up found that the operator should know. */
  readonly notices: string[] = [];
  /** Added at run time. The array is replaced when they change, and only then. */
  dimensions: readonly string[] = [];
  private readonly inTurn = pLimit(1);
  private refreshing: Promise<unknown> | undefined;
  private refreshAt = 0;

  constructor(
    readonly engine: Engine,
    declared: Table[],
  ) {
    this.coverage = new Coverage(engine);
    this.tables = [...new Set([...SCHEMA_TABLES, ...declared])];
    this.timed = this.tables.filter(isTimed);
    this.aggregates = this.tables.filter(isAggregate);
  }

  /** How long raw data is kept. */
  get retention(): Retentions {
    return bySignal((signal) => this.storedRetention(signal) ?? DEFAULT_RETENTION[signal]);
  }

  storedRetention(signal: SignalName): Retention | undefined {
    const governed = this.timed.filter((table) => table.signal === signal && table.lifetime === 'raw');
    return governed.map((table) => this.coverage.lifetime(table)).find((lifetime) => lifetime !== undefined);
  }

  /** The steps from the live schema to the declared one, by default on the nodes that answer. This changes nothing. */
  async plan(retention = this.retention, nodes?: readonly Node[]): Promise<Plan> {
    return this.planFrom(await survey(this.engine, nodes), retention);
  }

  async planFrom(found: Survey, retention: Retentions): Promise<Plan> {
    const plan = await compare(this.engine, found, this.tables, retention);
    return { ...plan, steps: plan.steps.map((step) => this.weighLifetime(step, retention)) };
  }

  /** A lifetime that the release shortens, and not a change of retention, drops rows that nobody has agreed to lose. */
  private weighLifetime(step: Step, retention: Retentions): Step {
    const { table, action } = step;
    if (action !== 'set lifetime' || table === undefined || !isTimed(table)) return step;
    const stored = this.coverage.lifetime(table);
    const wanted = lifetimeOf(table, retention[table.signal]);
    const declared = lifetimeOf(table, this.retention[table.signal]);
    if (stored === undefined || !isShorter(wanted, stored) || !isShorter(declared, stored)) return step;
    const found = `keeps its rows for ${formatRetention(stored)}, and this release would drop those older than ${formatRetention(wanted)}`;
    return { ...step, effect: 'drops', found };
  }

  reread(): Promise<void> {
    return this.inTurn(async () => {
      const [dimensions] = await Promise.all([readDimensions(this.engine), this.coverage.reread()]);
      if (JSON.stringify(dimensions) !== JSON.stringify(this.dimensions)) this.dimensions = dimensions;
    });
  }

  /**
   * Takes in what other processes have changed, unless that was done a moment ago. It neither fails nor waits
   * long: while ClickHouse is away, what was known last still serves.
   */
  async refresh(): Promise<void> {
    if (
      this.engine.kind !== 'embedded' &&
      performance.now() >= this.refreshAt &&
      this.inTurn.activeCount === 0
    ) {
      this.refreshAt = performance.now() + FRESH_MS;
      this.refreshing = Promise.race([this.reread().catch(() => {}), sleep(5 * FRESH_MS, 0, { ref: false })]);
    }
    await this.refreshing;
  }

  /** Returns when no process will begin anything with what it knew before this call. */
  async othersHaveSeen(): Promise<void> {
    if (this.engine.cluster) await sleep(2 * FRESH_MS);
  }
}
