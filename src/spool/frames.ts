import { crc32 } from 'node:zlib';

/**
 * A segment file is a run of frames, one for each group of requests that was synced together:
 *
 *     "TSP1" | header length | blocks length | CRC-32 of the lengths | CRC-32 of the rest | header (JSON) | Native blocks
 *
 * The numbers are 32 bits, little-endian. The lengths have a check of their own, so that a damaged one is not taken
 * for a frame that was cut off.
 */
const MAGIC = Buffer.from('TSP1');
const PREFIX_BYTES = 20;

export interface FrameHeader {
  /** Each block's table and length, in order. */
  blocks: [table: string, bytes: number][];
  /** Of the requests in this frame. */
  digests: string[];
  /** For each digest, where its request's rows begin and end among the frame's raw rows. */
  ranges: [from: number, to: number][];
  rawRows: number;
  /** When it was written, in milliseconds since 1970. */
  atMs: number;
  /** The minutes since 1970 in which its records lie. */
  minutes: number[];
}

export interface Frame {
  header: FrameHeader;
  blocks: Buffer;
}

export function encodeFrame({ header, blocks }: Frame): Buffer[] {
  const json = Buffer.from(JSON.stringify(header));
  const prefix = Buffer.alloc(PREFIX_BYTES);
  MAGIC.copy(prefix);
  prefix.writeUInt32LE(json.length, 4);
  prefix.writeUInt32LE(blocks.length, 8);
  prefix.writeUInt32LE(crc32(prefix.subarray(0, 12)), 12);
  prefix.writeUInt32LE(crc32(blocks, crc32(json)), 16);
  return [prefix, json, blocks];
}

export interface Segment {
  frames: Frame[];
  damaged: boolean;
  /** The length of a last frame that stops short. */
  tornBytes: number;
}

/**
 * Reads every sound frame. A last frame that stops short was cut off by a crash before it was acknowledged, and is
 * no loss. Anything else that cannot be read makes the segment `damaged`.
 */
export function decodeFrames(segment: Buffer): Segment {
  const frames: Frame[] = [];
  let damaged = false;
  let start = 0;
  while (start + PREFIX_BYTES <= segment.length) {
    const sound = crc32(segment.subarray(start, start + 12)) === segment.readUInt32LE(start + 12);
    const blocksStart = start + PREFIX_BYTES + segment.readUInt32LE(start + 4);
    const end = blocksStart + segment.readUInt32LE(start + 8);
    if (sound && end > segment.length) break;
    if (sound && crc32(segment.subarray(start + PREFIX_BYTES, end)) === segment.readUInt32LE(start + 16)) {
      const header = JSON.parse(segment.toString('utf8', start + PREFIX_BYTES, blocksStart)) as FrameHeader;
      frames.push({ header, blocks: segment.subarray(blocksStart, end) });
      start = end;
      continue;
    }
    damaged = true;
    start = sound ? end : segment.indexOf(MAGIC, start + 1);
    if (start === -1) break;
  }
  return { frames, damaged, tornBytes: start === -1 ? 0 : segment.length - start };
}

export function blocksByTable(frames: Frame[]): Map<string, Buffer[]> {
  const tables = new Map<string, Buffer[]>();
  for (const { header, blocks } of frames) {
    let start = 0;
    for (const [table, bytes] of header.blocks) {
      if (!tables.has(table)) tables.set(table, []);
      tables.get(table)?.push(blocks.subarray(start, start + bytes));
      start += bytes;
    }
  }
  return tables;
}
