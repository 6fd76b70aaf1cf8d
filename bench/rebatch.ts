import type { Message } from '../src/otlp/message-types.ts';
import { WireReader } from '../src/otlp/wire-reader.ts';

/** A record with its tag and length, or a message that holds records. */
type Node = Buffer | Holder;

interface Holder {
  tag: number;
  /** Its fields that hold no records, such as the resource. */
  own: Buffer[];
  /** Last first. */
  children: Node[];
}

/** Cuts and joins requests of any signal, as a Collector does, so that each but the last has exactly `size` records. */
export function* rebatch(requests: Iterable<Buffer>, message: Message, size: number): Generator<Buffer> {
  let pieces: Buffer[] = [];
  let room = size;

  /** Moves records from the tree to `pieces` until the request is full. Returns the number of bytes added. */
  function move(nodes: Node[]): number {
    let bytes = 0;
    while (room > 0 && nodes.length > 0) {
      const node = nodes.pop() as Node;
      if (Buffer.isBuffer(node)) {
        pieces.push(node);
        bytes += node.length;
        room--;
        continue;
      }
      const place = pieces.length;
      pieces.push(Buffer.alloc(0), ...node.own);
      const length = node.own.reduce((sum, field) => sum + field.length, move(node.children));
      const head = Buffer.from([node.tag, ...varint(length)]);
      pieces[place] = head;
      bytes += head.length + length;
      if (node.children.length > 0) nodes.push(node);
    }
    return bytes;
  }

  for (const request of requests) {
    const { children } = parse(new WireReader(request), request.length, message, 0);
    for (move(children); room === 0; move(children)) {
      yield Buffer.concat(pieces);
      [pieces, room] = [[], size];
    }
  }
  if (room < size) yield Buffer.concat(pieces);
}

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

function parse(reader: WireReader, end: number, message: Message, tag: number): Holder {
  const holder: Holder = { tag, own: [], children: [] };
  while (reader.position < end) {
    const start = reader.position;
    const fieldTag = reader.varint(end);
    const inner = message.byTag.get(fieldTag)?.message;
    // Only records have times, so whatever else is timed holds records.
    if (inner?.timed && !inner.record) {
      holder.children.push(parse(reader, reader.delimited(end), inner, fieldTag));
    } else {
      reader.skip(fieldTag, end);
      (inner?.record ? holder.children : holder.own).push(reader.bytes.subarray(start, reader.position));
    }
  }
  holder.children.reverse();
  return holder;
}
