import { OtlpError } from '../otlp/errors.ts';
import { keyValueMessage } from '../otlp/messages.ts';
import type { KeyValue } from '../otlp/model.ts';
import { protobufToJson } from '../otlp/to-json.ts';
import { DELIMITED, FIXED64, tag, VARINT, type WireReader } from '../otlp/wire-reader.ts';
import type { Meaning, Role, Vocabulary } from './conventions.ts';
import { Interner } from './interner.ts';
import type { TraitedKey } from './key-traits.ts';
import { type AttributesWriter, type StoredAttribute, VALUE_TYPES, type ValueType } from './values.ts';
import { copyText } from './wire-text.ts';

/** SDKs stop at 128 by default. */
export const MAX_ATTRIBUTES = 32_768;

const KEY = tag(1, DELIMITED);
const VALUE = tag(2, DELIMITED);

const [EMPTY, STRING, BOOL, INT, DOUBLE, ARRAY, MAP, BYTES] = [0, 1, 2, 3, 4, 5, 6, 7];
const WIRE_TYPES = [-1, DELIMITED, VARINT, VARINT, FIXED64, DELIMITED, DELIMITED, DELIMITED];

interface Key extends TraitedKey {
  readonly roles: readonly Role[];
}

/** One attribute, still on the wire. */
export class Attribute {
  key: Key = { name: '', roles: [], traits: [] };
  /** Its position in `VALUE_TYPES`. */
  type = EMPTY;
  /** The bytes that decide its value. For an array or a map, which may come in pieces, the whole attribute. */
  start = 0;
  end = 0;
}

/** Reads the attributes of one message at a time. The items are used again after `reset`. */
export class AttributeList {
  count = 0;
  readonly items: Attribute[] = [];
  reader!: WireReader;
  private readonly keys: Interner<Key>;
  private readonly texts = new Interner((text) => text);
  /** For each meaning: the position of the attribute that gives it, or -1, and the rank of its name. */
  private readonly found: Int32Array;
  private readonly ranks: Int32Array;

  constructor(vocabulary: Vocabulary) {
    this.keys = new Interner((name) => ({
      name,
      roles: vocabulary.rolesOf(name),
      traits: [undefined, undefined],
    }));
    this.found = new Int32Array(vocabulary.size);
    this.ranks = new Int32Array(vocabulary.size);
  }

  reset(reader: WireReader): void {
    this.reader = reader;
    this.count = 0;
    for (let meaning = 0; meaning < this.found.length; meaning++) this.found[meaning] = -1;
  }

  /** Reads the `KeyValue` field whose tag was just read, in a message that ends at `outerEnd`. */
  read(outerEnd: number): void {
    const { reader } = this;
    const end = reader.delimited(outerEnd);
    const start = reader.position;
    const item = this.items[this.count] ?? this.grow();
    item.type = EMPTY;
    item.start = item.end = start;
    let keyStart = 0;
    let keyEnd = 0;
    while (reader.position < end) {
      const field = reader.varint(end);
      if (field === KEY) {
        keyEnd = reader.delimited(end);
        keyStart = reader.position;
        reader.position = keyEnd;
      } else if (field === VALUE) {
        this.readValue(item, reader.delimited(end));
      } else {
        reader.skip(field, end);
      }
    }
    if (item.type === ARRAY || item.type === MAP) {
      item.start = start;
      item.end = end;
    }
    item.key = this.keys.get(reader, keyStart, keyEnd);
    if (item.key.roles.length > 0 && item.end > item.start) this.note(item.key.roles);
    this.count++;
  }

  /** The attribute that gives a meaning. One with an empty value gives none. */
  private find(meaning: Meaning): Attribute | undefined {
    const position = this.found[meaning] as number;
    return position === -1 ? undefined : this.items[position];
  }

  /** The attribute that gives a meaning, if its value is a string. */
  findText(meaning: Meaning): Attribute | undefined {
    const item = this.find(meaning);
    return item?.type === STRING ? item : undefined;
  }

  /** The text of a value that is likely to repeat. */
  label(meaning: Meaning): string | undefined {
    const item = this.find(meaning);
    if (item === undefined) return undefined;
    return item.type === STRING ? this.texts.get(this.reader, item.start, item.end) : this.text(item);
  }

  /** The text of a value that is unlikely to repeat. */
  value(meaning: Meaning): string | undefined {
    const item = this.find(meaning);
    return item && this.text(item);
  }

  /** A value in its stored form. This moves the reader. */
  text({ type, start, end }: Attribute): string {
    const { reader } = this;
    reader.position = start;
    switch (type) {
      case STRING:
        return reader.bytes.toString('utf8', start, end);
      case BOOL:
        return reader.varint(end) === 0 ? 'false' : 'true';
      case INT:
        return String(end - start < 8 ? reader.varint(end) : reader.int64(end));
      case DOUBLE: {
        const value = reader.view.getFloat64(start, true);
        return Object.is(value, -0) ? '-0' : String(value);
      }
      case BYTES:
        return reader.bytes.toString('base64', start, end);
      case EMPTY:
        return '';
      default: {
        const { value } = protobufToJson<KeyValue>(reader.bytes.subarray(start, end), keyValueMessage);
        return JSON.stringify((value?.arrayValue ?? value?.kvlistValue)?.values ?? []);
      }
    }
  }

  stored(item: Attribute): StoredAttribute {
    return [item.key.name, VALUE_TYPES[item.type] as ValueType, this.text(item)];
  }

  storedAll(): StoredAttribute[] {
    return this.items.slice(0, this.count).map((item) => this.stored(item));
  }

  /** Adds one attribute to the open row of a column. This moves the reader. */
  write(item: Attribute, column: AttributesWriter): void {
    const { key, type, value } = column.items.fields;
    key.push(item.key.name);
    type.push(item.type);
    if (item.type === STRING) copyText(value, this.reader, item.start, item.end);
    else if (item.type === INT && item.end - item.start <= 4) {
      this.reader.position = item.start;
      value.pushDigits(this.reader.varint(item.end) | 0);
    } else value.push(this.text(item));
  }

  /** Writes the whole list as one row of a column. This moves the reader. */
  writeAll(column: AttributesWriter): void {
    for (let index = 0; index < this.count; index++) this.write(this.items[index] as Attribute, column);
    column.endRow();
  }

  /** Reads the `AnyValue` at the cursor, which ends at `end`. */
  readValue(item: Attribute, end: number): void {
    const { reader } = this;
    while (reader.position < end) {
      const field = reader.varint(end);
      const type = field >>> 3;
      if (field > 0x7f || WIRE_TYPES[type] !== (field & 7)) {
        reader.skip(field, end);
        continue;
      }
      item.type = type;
      if ((field & 7) === DELIMITED) {
        item.end = reader.delimited(end);
        item.start = reader.position;
        reader.position = item.end;
      } else {
        item.start = reader.position;
        reader.skip(field, end);
        item.end = reader.position;
      }
    }
  }

  private note(roles: readonly Role[]): void {
    for (let index = 0; index < roles.length; index++) {
      const { meaning, rank } = roles[index] as Role;
      if (this.found[meaning] !== -1 && rank >= (this.ranks[meaning] as number)) continue;
      this.found[meaning] = this.count;
      this.ranks[meaning] = rank;
    }
  }

  private grow(): Attribute {
    if (this.count >= MAX_ATTRIBUTES) {
      throw new OtlpError('too_large', `A list of attributes is longer than the limit of ${MAX_ATTRIBUTES}.`);
    }
    const item = new Attribute();
    this.items.push(item);
    return item;
  }
}
