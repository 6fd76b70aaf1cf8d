import type { Node } from '../clickhouse/engine.ts';
import { and, parameter, type Sql, sql, trusted, within } from '../clickhouse/sql.ts';
import { claimRequests } from '../cluster/claims.ts';
import { inReadOrder, onEach } from '../cluster/nodes.ts';
import { structureOf } from '../schema/columns.ts';
import { partitionOf } from '../schema/ddl.ts';
import { LOAD_PREFIX, type Storage } from '../schema/storage.ts';
import type { LoadedTable } from '../schema/tables.ts';
import { belongsOn } from '../schema/wrappers.ts';
import type { Window } from '../time/time.ts';
import type { Batch } from './batch.ts';
import { blocksByTable, type Frame } from './frames.ts';

export const loadId = (batch: Batch): string => `${LOAD_PREFIX}${batch.id}`;

/** Each node is sent the whole batch. It keeps every side row, and the raw rows of its shard that lie in `span`. */
export async function insertRows(
  { storage, sides, raw }: { storage: Storage; sides: readonly LoadedTable[]; raw: LoadedTable },
  nodes: readonly Node[],
  { batch, frames, span }: { batch: Batch; frames: Frame[]; span: Window },
): Promise<void> {
  const { engine, sideLoads } = storage;
  const blocks = blocksByTable(frames);
  const load = (node: Node, table: LoadedTable, statement: (source: Sql) => Sql): Promise<void> =>
    node.engine.load({
      id: loadId(batch),
      structure: structureOf(table.columns),
      blocks: blocks.get(table.name) ?? [],
      statement,
    });

  const requests = frames.flatMap(({ header }) =>
    header.digests.map((digest) => ({ digest, atMs: header.atMs })),
  );
  const repeats = rowsOf(frames, await claimRequests(engine, batch.id, requests));
  // A raw row on one node may be read together with a side row on another.
  await onEach(nodes, async (node) => {
    for (const side of sides) {
      if (!blocks.has(side.name)) continue;
      await load(node, side, (source) => insertSide(side, source));
      sideLoads.set(side.name, (sideLoads.get(side.name) ?? 0) + 1);
    }
  });
  await inReadOrder(nodes, (node) =>
    load(node, raw, (source) =>
      insertRaw(raw, without(repeats, source), batch.id, span, belongsOn(engine, node, raw)),
    ),
  );
}

/** Where the raw rows of these requests begin and end in the batch. */
function rowsOf(frames: Frame[], digests: ReadonlySet<string>): [number, number][] {
  const found: [number, number][] = [];
  let start = 0;
  for (const { header } of digests.size > 0 ? frames : []) {
    for (const [index, [from, to]] of header.ranges.entries()) {
      if (digests.has(header.digests[index] as string)) found.push([start + from, start + to]);
    }
    start += header.rawRows;
  }
  return found;
}

/** A load runs on one thread, so rows are numbered in the order of the file. */
function without(ranges: [number, number][], source: Sql): Sql {
  if (ranges.length === 0) return source;
  const ends = (end: 0 | 1): Sql =>
    parameter(
      'Array(UInt64)',
      ranges.map((range) => range[end]),
    );
  return sql`(
    SELECT * FROM (SELECT *, rowNumberInAllBlocks() AS row_in_batch FROM ${source})
    WHERE row_in_batch NOT IN (
      SELECT arrayJoin(arrayFlatten(arrayMap((first, end) -> range(first, end), ${ends(0)}, ${ends(1)})))))`;
}

function columnNames(table: LoadedTable): Sql {
  return trusted(Object.keys(table.columns).join(', '));
}

function insertSide(table: LoadedTable, source: Sql): Sql {
  const columns = columnNames(table);
  return sql`INSERT INTO ${trusted(table.name)} (${columns}) SELECT ${columns} FROM ${source}`;
}

/** The first try is conditional too, in case it is held up on the network until after the second. */
function insertRaw(table: LoadedTable, source: Sql, batchId: bigint, span: Window, ofShard: Sql): Sql {
  const [name, columns, partition] = [trusted(table.name), columnNames(table), trusted(partitionOf(table))];
  const [id, inSpan] = [parameter('UInt64', batchId), within(sql`time`, span)];
  const lacking = sql`${partition} NOT IN (SELECT DISTINCT ${partition} FROM ${name} WHERE batch = ${id} AND ${inSpan})`;
  return sql`
    INSERT INTO ${name} (${columns}, batch)
    SELECT ${columns}, ${id} FROM ${source} WHERE ${and([inSpan, ofShard, lacking])}`;
}
