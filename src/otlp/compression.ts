import { gunzipSync, inflateSync, type ZlibOptions } from 'node:zlib';
import { OtlpError, tooLarge } from './errors.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';
import { unlz4 } from './lz4.ts';
import { unsnappy } from './snappy.ts';
import { ZstdDecoder } from './zstd.ts';

/** Twice what the largest request costs with the 8 MiB window that HTTP allows zstd. */
const MAX_ZSTD_EFFORT = 8 * 2 ** 30;

/** About how well telemetry deflates, and the most that anything does. */
const USUAL_DEFLATE_RATIO = 8;
const MAX_DEFLATE_RATIO = 1032;

type Decompressor = (body: Buffer) => Buffer;

const decompressors = new Map<string, Decompressor>([
  ['identity', (body) => body],
  ['gzip', gunzip],
  ['deflate', inflate],
  ['zlib', inflate],
  ['zstd', unzstd],
  ['snappy', unsnappy],
  ['x-snappy-framed', unsnappy],
  ['lz4', unlz4],
]);

/**
 * The decompressor for a `Content-Encoding` or `grpc-encoding`; throws at once if there is none.
 * It is synchronous so that, however many requests are in flight, only one is expanded at a time.
 */
export function decompressorFor(encoding: string | undefined): Decompressor {
  const name = encoding?.toLowerCase() || 'identity';
  const decompress = decompressors.get(name);
  if (!decompress) {
    const known = [...decompressors.keys()].join(', ');
    const sent = JSON.stringify(name.slice(0, 40));
    throw new OtlpError('unsupported_format', `The encoding ${sent} is not supported. Use one of: ${known}.`);
  }
  return (body) => {
    try {
      return body.length === 0 ? body : decompress(body);
    } catch (cause) {
      throw decompressionError(name, cause as Error);
    }
  };
}

export function decompressionError(encoding: string, cause: NodeJS.ErrnoException): OtlpError {
  if (cause instanceof OtlpError && cause.refusal === 'too_large') return cause;
  if (cause.code === 'ERR_BUFFER_TOO_LARGE') return tooLarge();
  const detail = cause instanceof OtlpError ? 'a length is damaged' : cause.message;
  return new OtlpError('malformed', `The data is not valid ${encoding}: ${detail}.`, { cause });
}

/** The trailer states the expanded size, so zlib can fill one buffer and nothing is copied. */
function gunzip(body: Buffer): Buffer {
  const stated = body.length < 4 ? 0 : body.readUInt32LE(body.length - 4);
  const believable = stated <= Math.min(MAX_REQUEST_BYTES, body.length * MAX_DEFLATE_RATIO);
  return gunzipSync(body, zlibOptions(body, believable ? stated : undefined));
}

function inflate(body: Buffer): Buffer {
  return inflateSync(body, zlibOptions(body));
}

function zlibOptions(body: Buffer, expected = body.length * USUAL_DEFLATE_RATIO): ZlibOptions {
  // The floor keeps a false trailer from making chunks tiny. The spare byte saves zlib a second buffer.
  const chunkSize = Math.min(Math.max(expected, body.length, 1024), MAX_REQUEST_BYTES) + 1;
  return { chunkSize, maxOutputLength: MAX_REQUEST_BYTES };
}

function unzstd(body: Buffer): Buffer {
  const decoder = new ZstdDecoder();
  const blocks: Buffer[] = [];
  let length = 0;
  for (const block of decoder.push(body)) {
    length += block.length;
    if (length > MAX_REQUEST_BYTES) throw tooLarge();
    if (decoder.effort > MAX_ZSTD_EFFORT) {
      throw new OtlpError(
        'too_large',
        'The zstd data has too many blocks for its window. Use a window of at most 8 MiB, or smaller batches.',
      );
    }
    blocks.push(block);
  }
  decoder.end();
  return Buffer.concat(blocks, length);
}
