import type { SignalName } from '../api/signals.ts';
import type { Engine, Node } from '../clickhouse/engine.ts';
import { sql } from '../clickhouse/sql.ts';
import { onEach, reachableNodesOf } from '../cluster/nodes.ts';
import { createTable, createView, isAggregate, isTimed, viewName } from './ddl.ts';
import { type Difference, differences, type Effect, effectOf } from './difference.ts';
import { checksumOf, type Entry, ledgerTable, note, readLedger, type StoredEntry } from './ledger.ts';
import type { Retention } from './retention.ts';
import { parseStructure, type Structure } from './structure.ts';
import type { Table } from './tables.ts';

export type Retentions = Record<SignalName, Retention>;

/** A difference, on the nodes that have it. */
export interface Step extends Difference {
  /** Such as `add column spans.flags`. */
  id: string;
  object: string;
  /** What the object holds or, for a view, fills. Undefined once it is no longer declared. */
  table?: Table;
  effect: Effect;
  /** The store has matched this very declaration before, so someone has changed it since. */
  byHand: boolean;
  /** A Replicated table is created by another statement on each. */
  nodes: (Node & { statement: string })[];
}

interface LiveNode extends Node {
  objects: Map<string, Structure & { changedAt: number }>;
}

/** The store as it is, on the nodes that were asked. */
export interface Survey {
  nodes: LiveNode[];
  ledger: StoredEntry[];
}

export interface Plan extends Survey {
  /** In the order in which to take them. */
  steps: Step[];
  /** For the ledger: the declarations that the store matches for the first time. */
  matched: Entry[];
}

async function liveObjects(engine: Engine): Promise<LiveNode['objects']> {
  const rows = await engine.query<{ name: string; database: string; text: string; changedAt: number }>(sql`
    SELECT name, database, formatQuerySingleLine(create_table_query) AS text,
      toUnixTimestamp(metadata_modification_time) AS changedAt
    FROM system.tables WHERE database = currentDatabase() AND create_table_query != ''`);
  return new Map(
    rows.map(({ name, database, text, changedAt }) => [
      name,
      { ...parseStructure(text, database), changedAt },
    ]),
  );
}

/** Changes nothing. It throws if the store has a newer format. */
export async function survey(engine: Engine, asked?: readonly Node[]): Promise<Survey> {
  const nodes = await onEach(asked ?? (await reachableNodesOf(engine)), async (node) => ({
    ...node,
    objects: await liveObjects(node.engine),
  }));
  const ledgerOn = ({ objects }: LiveNode): Structure | undefined => objects.get(ledgerTable.name);
  if (nodes.some((node) => ledgerOn(node)?.fixed.get('ENGINE')?.startsWith('Distributed')))
    throw new Error('This database belongs to a cluster. Nothing was changed. Give --cluster and --shards.');
  const holders = nodes.filter((node) => ledgerOn(node)?.columns.has('format_version'));
  return { nodes, ledger: await readLedger(holders.map((node) => node.engine)) };
}

interface Declared {
  table: Table;
  structure: Structure;
  checksum: string;
}

/** What a node should have, by name: tables first, and then views. */
async function declare(
  { cluster }: Engine,
  node: Node,
  tables: Table[],
  retentions: Retentions,
): Promise<Map<string, Declared>> {
  const objects = [
    ...tables.map((table) => ({
      name: table.name,
      table,
      statement: createTable(table, isTimed(table) ? retentions[table.signal] : 'forever', { cluster, node }),
      // Retention and replication are settings, and no part of a declaration.
      essence: createTable(table, 'forever'),
    })),
    ...tables.filter(isAggregate).map((table) => {
      const statement = createView(table);
      return { name: viewName(table), table, statement, essence: statement };
    }),
  ];
  const texts = objects.map(({ statement }) => statement.render().text);
  const structures = await structuresOf(node.engine, texts);
  return new Map(
    objects.map(({ name, table, essence }, index) => [
      name,
      { table, checksum: checksumOf(essence.render().text), structure: structures[index] as Structure },
    ]),
  );
}

/** A first start plans five times over the same declarations. Those of the last plan are kept. */
const lastRead = new WeakMap<Engine, Map<string, Structure>>();

async function structuresOf(engine: Engine, texts: string[]): Promise<Structure[]> {
  const known = lastRead.get(engine);
  // A server may be upgraded meanwhile, and then format otherwise.
  if (engine.kind === 'embedded' && texts.every((text) => known?.has(text)))
    return texts.map((text) => known?.get(text) as Structure);
  const [formatted] = await engine.query<{ texts: string[] }>(
    sql`SELECT arrayMap(text -> formatQuerySingleLine(text), ${texts}) AS texts`,
  );
  const structures = texts.map((_, index) => parseStructure(formatted?.texts[index] ?? ''));
  lastRead.set(engine, new Map(texts.map((text, index) => [text, structures[index] as Structure])));
  return structures;
}

/** Compares the declared schema with each node's, by structure. */
export async function compare(
  engine: Engine,
  found: Survey,
  tables: Table[],
  retentions: Retentions,
): Promise<Plan> {
  const { nodes, ledger } = found;
  const declared = await onEach(nodes, (node) => declare(engine, node, tables, retentions));
  const known = ledger.filter(({ step }) => step.startsWith('declare '));
  const steps = new Map<string, Step>();
  const matched: Entry[] = [];
  // A table that the ledger never declared is somebody else's.
  for (const object of new Set([...(declared[0]?.keys() ?? []), ...known.map((entry) => entry.object)])) {
    const { table, checksum } = declared[0]?.get(object) ?? {};
    const byHand = known.some((entry) => entry.object === object && entry.checksum === checksum);
    const before = steps.size;
    for (const [index, node] of nodes.entries()) {
      const structure = declared[index]?.get(object)?.structure;
      for (const difference of differences(object, structure, node.objects.get(object))) {
        const { action, part, statement } = difference;
        const id = `${action} ${object}${part ? `.${part}` : ''}`;
        const step = steps.get(id) ?? {
          ...difference,
          id,
          object,
          table,
          effect: effectOf(action),
          byHand,
          nodes: [],
        };
        steps.set(id, { ...step, nodes: [...step.nodes, { ...node, statement }] });
      }
    }
    if (checksum && !byHand && steps.size === before)
      matched.push(note(`declare ${object}`, checksum, object));
  }
  return { ...found, steps: inOrder([...steps.values()]), matched };
}

/** What could fail an insert is dropped first. What holds data is dropped last, once no view reads it. */
function inOrder(steps: Step[]): Step[] {
  const rank = ({ action, effect }: Step): number =>
    action === 'drop view' ? 0 : action === 'drop constraint' ? 1 : effect === 'drops' ? 3 : 2;
  const dropping = steps.filter(({ effect }) => effect === 'drops').reverse();
  return [...steps.filter(({ effect }) => effect !== 'drops'), ...dropping].sort((a, b) => rank(a) - rank(b));
}

/** Whether start-up takes a step by itself. */
export function isAutomatic({ effect, byHand }: Step): boolean {
  return effect === 'adds' || (effect === 'redefines' && !byHand);
}

export function changesOnlyRetention({ action, effect }: Step): boolean {
  return action === 'set lifetime' && effect !== 'drops';
}

export function describeStep({ object, found, byHand, action }: Step): string {
  const cause = byHand && action !== 'set lifetime' ? ' It was changed by hand, or by another release.' : '';
  return `${object} ${found}.${cause}`;
}
