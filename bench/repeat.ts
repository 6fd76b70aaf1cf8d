import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Message } from '../src/otlp/message-types.ts';
import { shiftTimestamps } from '../src/otlp/shift.ts';
import { WireReader } from '../src/otlp/wire-reader.ts';
import { compress, type Workload } from './generate.ts';

/**
 * The same traffic several times in a row, with other ids, at a fraction of the cost of generating it. The repeats lie
 * hours apart, so no block of a column holds two of them. The last is the workload itself.
 */
export async function repeatWorkload(
  { dataset, requests }: Workload,
  message: Message,
  times: number,
): Promise<Workload> {
  const lengthMs = dataset.toMs - dataset.fromMs;
  const earlier: Promise<Buffer>[] = [];
  for (let ago = times - 1; ago > 0; ago--) {
    for (const request of requests) {
      const body = await promisify(gunzip)(request, { chunkSize: request.length * 8 });
      shiftTimestamps(body, message, BigInt(-ago * lengthMs) * 1_000_000n);
      changeIds(new WireReader(body), body.length, message, ago);
      earlier.push(compress(body, { level: 1 }));
      await earlier.at(-2);
    }
  }
  return {
    requests: [...(await Promise.all(earlier)), ...requests],
    dataset: {
      ...dataset,
      records: dataset.records * times,
      samples: dataset.samples * times,
      fromMs: dataset.toMs - times * lengthMs,
    },
  };
}

/** Only their start changes, since sampling goes by the end of a trace's id. */
function changeIds(reader: WireReader, end: number, message: Message, salt: number): void {
  while (reader.position < end) {
    const tag = reader.varint(end);
    const field = message.byTag.get(tag);
    if (field?.message && (field.message.timed || field.name === 'links')) {
      changeIds(reader, reader.delimited(end), field.message, salt);
    } else if (field?.type === 'id') {
      const idEnd = reader.delimited(end);
      const { view, position } = reader;
      if (idEnd > position) view.setInt32(position, view.getInt32(position) ^ Math.imul(salt, 0x9e3779b1));
      reader.position = idEnd;
    } else {
      reader.skip(tag, end);
    }
  }
}
