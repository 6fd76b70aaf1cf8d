import type { Field, Message } from '../src/otlp/message-types.ts';
import { WireWriter } from '../src/otlp/wire-writer.ts';

const fieldsByMessage = new Map<Message, Map<string, Field>>();
const scratch = Buffer.allocUnsafe(1 << 20);

/**
 * Gives the same bytes as `objectToProtobuf` for the shop's spans and logs, in a fraction of the time: that one goes
 * by way of JSON text, which took half of the time of making a workload.
 */
export function encode(request: object, message: Message): Buffer {
  const out = new WireWriter(1 << 16);
  writeMessage(out, request as Record<string, unknown>, message);
  return out.finish();
}

function fieldsOf(message: Message): Map<string, Field> {
  let fields = fieldsByMessage.get(message);
  if (!fields) {
    fields = new Map(Array.from(message.byTag.values(), (field) => [field.name, field]));
    fieldsByMessage.set(message, fields);
  }
  return fields;
}

function writeMessage(out: WireWriter, object: Record<string, unknown>, message: Message): void {
  const fields = fieldsOf(message);
  for (const name in object) {
    const value = object[name];
    if (value === undefined) continue;
    const field = fields.get(name) as Field;
    if (field.repeated) for (const item of value as unknown[]) writeField(out, field, item);
    else writeField(out, field, value);
  }
}

function writeField(out: WireWriter, { tag, type, message }: Field, value: unknown): void {
  out.varint(tag);
  if (message) {
    const start = out.open();
    writeMessage(out, value as Record<string, unknown>, message);
    out.close(start);
  } else if (type === 'string') out.delimited(scratch, 0, writeText(value as string));
  else if (type === 'id') out.delimited(scratch, 0, scratch.write(value as string, 'hex'));
  else if (type === 'double') out.double(value as number);
  else if (type === 'fixed32') out.fixed32(value as number);
  else if (type === 'bool' || type === 'enum' || type === 'uint32') out.varint(Number(value));
  else if (type === 'int64' || type === 'timestamp') {
    scratch.writeBigInt64LE(BigInt(value as string));
    const [low, high] = [scratch.readUInt32LE(0), scratch.readUInt32LE(4)];
    if (type === 'int64') out.varint64(low, high);
    else for (const half of [low, high]) out.fixed32(half);
  } else throw new Error(`The benchmark cannot encode a field of type ${type}.`);
}

/** Into `scratch`. For short ASCII, a loop is faster than a call into the runtime. */
function writeText(text: string): number {
  if (text.length > 40) return scratch.write(text);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return scratch.write(text);
    scratch[index] = code;
  }
  return text.length;
}
