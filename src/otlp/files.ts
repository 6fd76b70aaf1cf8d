import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { createGunzip } from 'node:zlib';
import { ByteStream } from './byte-stream.ts';
import { decompressionError } from './compression.ts';
import { OtlpError, tooLarge } from './errors.ts';
import {
  type FileRequest,
  HEAD_BYTES,
  isJson,
  isProtobuf,
  requestFromFrame,
  requestFromJson,
  requestFromProtobuf,
} from './file-request.ts';
import { jsonDocuments } from './json-documents.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';
import { isZstd, ZstdDecoder } from './zstd.ts';

const CHUNK_BYTES = 256 * 1024;
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);
const LENGTH_BYTES = 4;

/** What a crash can leave of a file. It would read as a run of empty requests, however long. */
const ZEROES = Buffer.alloc(256);

/** Text starts at the tab, so a lower first byte is the top of a big-endian length. */
const FIRST_TEXT_BYTE = 0x09;

type Outcome = FileRequest | { problem: string };

/** Such as `line 3` or `request 2`; empty for the file as a whole. */
type Placed = Outcome & { place: string };

/** A request that holds records, or why a part of the file gave none. */
export type FileEntry = Placed & {
  /** How far into the file, as stored, reading has come. */
  bytesRead: number;
};

/**
 * Streams the requests of a file: OTLP/JSON, JSON Lines, one protobuf request or length-prefixed ones,
 * each plain, gzip or zstd. The content decides, not the name.
 * Faults are yielded, not thrown, and reading goes on where it can. A file always yields something.
 */
export async function* readOtlpFile(path: string): AsyncGenerator<FileEntry> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let silent = true;
  try {
    const content = await decompressed(new ByteStream(file));
    for await (const entry of entries(content)) {
      if ('records' in entry && entry.records === 0) continue;
      silent = false;
      yield { ...entry, bytesRead: file.bytesRead };
    }
    content.finish();
    if (silent) yield { problem: 'The file holds no telemetry.', place: '', bytesRead: file.bytesRead };
  } catch (error) {
    yield { problem: describe(error as Error), place: '', bytesRead: file.bytesRead };
  } finally {
    file.destroy();
  }
}

function describe(error: NodeJS.ErrnoException): string {
  if (error instanceof OtlpError) return error.message;
  const [, reason] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
  if (reason === undefined) throw error;
  return `The file cannot be read: ${reason}.`;
}

async function decompressed(stored: ByteStream): Promise<ByteStream> {
  const head = await stored.peek(4);
  if (isZstd(head)) return new ByteStream(blaming('zstd', unzstd(stored.rest())));
  if (!GZIP_MAGIC.equals(head.subarray(0, 2))) return stored;
  // The pipeline's failure reaches the reader through its last stream.
  const gunzip = pipeline(Readable.from(stored.rest()), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  return new ByteStream(blaming('gzip', gunzip));
}

async function* unzstd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const decoder = new ZstdDecoder();
  for await (const chunk of chunks) yield* decoder.push(chunk);
  decoder.end();
}

async function* blaming(encoding: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (error) {
    throw decompressionError(encoding, error as Error);
  }
}

async function* entries(content: ByteStream): AsyncGenerator<Placed> {
  const head = await content.peek(HEAD_BYTES);
  if (isProtobuf(head)) {
    const bytes = await content.take(MAX_REQUEST_BYTES + 1);
    content.finish();
    yield attempt('', bytes.length > MAX_REQUEST_BYTES ? undefined : bytes, requestFromProtobuf);
  } else if (head.length > 0 && head.readUInt8(0) < FIRST_TEXT_BYTE) {
    yield* frames(content);
  } else if (isJson(head) || /"resource(Spans|Logs|Metrics)"/.test(head.toString())) {
    for await (const { line, bytes } of jsonDocuments(content)) {
      yield attempt(`line ${line}`, bytes, requestFromJson);
    }
  } else {
    throw new OtlpError(
      'unsupported_format',
      'The file is not OTLP. It must be JSON or JSON Lines in UTF-8, or protobuf; plain, gzip or zstd.',
    );
  }
}

async function* frames(content: ByteStream): AsyncGenerator<Placed> {
  for (let number = 1; (await content.peek(1)).length > 0; number++) {
    const place = `request ${number}`;
    if (ZEROES.equals((await content.peek(ZEROES.length)).subarray(0, ZEROES.length))) {
      yield { place, problem: 'There are only zero bytes here. The rest of the file was not read.' };
      return;
    }
    const prefix = await content.take(LENGTH_BYTES);
    const length = prefix.length === LENGTH_BYTES ? prefix.readUInt32BE(0) : undefined;
    if (length !== undefined && length > MAX_REQUEST_BYTES) {
      // The length may be damaged, so nothing after it can be found.
      yield { place, problem: `${tooLarge().message} The rest of the file was not read.` };
      return;
    }
    const frame = await content.take(length ?? 0);
    if (frame.length === length) yield attempt(place, frame, requestFromFrame);
    else yield { place, problem: 'The file ends in the middle of this request.' };
  }
}

/** `bytes` is undefined for a request that is too large to hold. */
function attempt(place: string, bytes: Buffer | undefined, read: (bytes: Buffer) => FileRequest): Placed {
  try {
    if (bytes === undefined) throw tooLarge();
    return { place, ...read(bytes) };
  } catch (error) {
    if (error instanceof OtlpError) return { place, problem: error.message };
    throw error;
  }
}
