import { ByteBuffer } from '../clickhouse/byte-buffer.ts';
import type { Int64Writer } from '../clickhouse/column-writers.ts';
import { scopeMessage } from '../otlp/messages.ts';
import type { Scope } from '../otlp/model.ts';
import { protobufToJson } from '../otlp/to-json.ts';
import type { WireReader } from '../otlp/wire-reader.ts';
import { BlockWriter } from '../schema/block-writer.ts';
import type { Ticket } from '../spool/batch.ts';
import type { Attribute, AttributeList } from './attribute-list.ts';
import { ByteMap, hashBytes } from './byte-map.ts';
import type { Catalogue } from './catalogue.ts';
import { Envelope } from './envelope.ts';
import { ARRAY, KeyTraits, OWN } from './key-traits.ts';
import type { KeyHabit, Sharing } from './sharing.ts';
import { SideRow } from './side-row.ts';
import type { AttributeTables } from './tables.ts';
import { type AttributesWriter, type StoredAttribute, VALUE_TYPES, writeAttributes } from './values.ts';

const SETS_BUDGET_BYTES = 64 * 2 ** 20;
const SCOPES_BUDGET_BYTES = 4 * 2 ** 20;
const ARRAY_TYPE = VALUE_TYPES.indexOf('array');
const CATALOGUE_SAMPLING = 512;

export interface KnownScope {
  readonly serial: number;
  readonly envelope: string;
}

/** What the records under one scope of one request have in common. */
export interface Origin {
  readonly service: string;
  readonly scope: KnownScope;
  readonly ticket: Ticket;
}

/** Splits a record's attributes in two: a set that many records share, stored once, and those that are its own. */
export class AttributeSets {
  readonly block: BlockWriter<AttributeTables['sets']['columns']>;
  readonly traits: KeyTraits;
  private readonly sets = new ByteMap<SideRow>(SETS_BUDGET_BYTES);
  private readonly scopes = new ByteMap<KnownScope>(SCOPES_BUDGET_BYTES);
  private scopeCount = 0;
  private readonly envelope = new Envelope();
  /** The shared part of the record at hand: as a key to `sets`, and as positions in its list. */
  private readonly key = new ByteBuffer();
  private readonly positions: number[] = [];
  private sharedCount = 0;

  constructor(private readonly catalogue: Catalogue) {
    this.block = new BlockWriter(catalogue.tables.sets);
    this.traits = new KeyTraits(catalogue.tables);
  }

  /** Reads the scope of the `ScopeSpans` at the cursor, and leaves the cursor where it was. */
  readScope(reader: WireReader, end: number): KnownScope {
    const { envelope } = this;
    envelope.read(reader, end);
    const { view, length } = envelope.key;
    const known = this.scopes.get(view, 0, length);
    if (known) return known;
    const json = { scope: protobufToJson<Scope>(envelope.head, scopeMessage), schemaUrl: envelope.schemaUrl };
    return this.scopes.add(view, 0, length, { serial: ++this.scopeCount, envelope: JSON.stringify(json) });
  }

  /** Writes a record's own attributes and the id of its set. `sharing` must belong to `origin.service` alone. */
  write(
    list: AttributeList,
    sharing: Sharing,
    origin: Origin,
    day: number,
    columns: { attributes: AttributesWriter; attribute_set_id: Int64Writer },
  ): void {
    const { key } = this;
    key.length = 0;
    key.uint64(sharing.serial, origin.scope.serial);
    this.sharedCount = 0;
    sharing.records++;
    for (let position = 0; position < list.count; position++) {
      const item = list.items[position] as Attribute;
      const habit = sharing.habitOf(item.key.name, position);
      if (item.type === ARRAY_TYPE) this.traits.note(item.key, ARRAY, day, origin.ticket);
      if (habit.shared) {
        key.uint64((position << 16) | (habit.number << 8) | item.type, item.end - item.start);
        key.copy(list.reader.view, item.start, item.end);
        this.positions[this.sharedCount++] = position;
      } else {
        list.write(item, columns.attributes);
        this.traits.note(item.key, OWN, day, origin.ticket);
      }
    }
    columns.attributes.endRow();

    const row = this.sets.get(key.view, 0, key.length) ?? this.define(list, sharing, origin);
    row.writeId(columns.attribute_set_id);
    const fresh = row.begin(this.block.fields, day, origin.ticket);
    if (fresh) this.writeRow(list, origin);
    // A new key starts out shared and so makes a new set. Sampling finds the values of those that are not shared.
    if (fresh || sharing.records % CATALOGUE_SAMPLING === 0)
      this.catalogue.note(origin, 'record', list.storedAll(), day);
  }

  private shared(list: AttributeList): { positions: number[]; attributes: StoredAttribute[] } {
    const positions = this.positions.slice(0, this.sharedCount);
    return {
      positions,
      attributes: positions.map((position) => list.stored(list.items[position] as Attribute)),
    };
  }

  private define(list: AttributeList, sharing: Sharing, { service, scope }: Origin): SideRow {
    const shared = this.shared(list);
    const row = new SideRow([service, scope.envelope, shared.positions, shared.attributes]);
    sharing.noteSet(
      shared.positions.map((position): [KeyHabit, number] => {
        const { key, type, start, end } = list.items[position] as Attribute;
        return [
          sharing.habitOf(key.name, position),
          hashBytes(list.reader.view, start, end) ^ (position << 8) ^ type,
        ];
      }),
    );
    return this.sets.add(this.key.view, 0, this.key.length, row);
  }

  private writeRow(list: AttributeList, { service, scope }: Origin): void {
    const { fields } = this.block;
    const { positions, attributes } = this.shared(list);
    fields.service.push(service);
    writeAttributes(fields.attributes, attributes);
    for (const position of positions) fields.positions.items.push(position);
    fields.positions.endRow();
    fields.envelope.push(scope.envelope);
  }
}
