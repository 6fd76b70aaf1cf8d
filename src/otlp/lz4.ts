import { tooLarge } from './errors.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';

const FRAME_MAGIC = 0x184d2204;
const VERSION = 1;
const HAS_BLOCK_CHECKSUMS = 0x10;
const HAS_CONTENT_SIZE = 0x08;
const HAS_CONTENT_CHECKSUM = 0x04;
const HAS_DICTIONARY = 0x01;
const CHECKSUM_BYTES = 4;
const PLAIN_BLOCK = 2 ** 31;
const MIN_MATCH = 4;

/** Below this, a loop copies faster than a call does. */
const SHORT_COPY = 64;

/** Takes the frame format, which the Collector sends. A first pass finds the length, so a bomb allocates nothing. */
export function unlz4(body: Buffer): Buffer {
  const output = Buffer.allocUnsafe(new Pass(body).run());
  new Pass(body, output).run();
  return output;
}

class Pass {
  private position = 0;
  private length = 0;

  constructor(
    private readonly body: Buffer,
    private readonly output?: Buffer,
  ) {}

  run(): number {
    while (this.position < this.body.length) this.frame();
    return this.length;
  }

  private frame(): void {
    const end = this.body.length;
    if (this.integer(4, end) !== FRAME_MAGIC) throw new Error('it does not begin with a frame');
    const flags = this.integer(1, end);
    if (flags >> 6 !== VERSION) throw new Error('unknown version');
    if (flags & HAS_DICTIONARY) throw new Error('it needs a dictionary');
    // The size of blocks and the header's checksum, with the content's size between them.
    this.take(flags & HAS_CONTENT_SIZE ? 10 : 2, end);
    for (let header = this.integer(4, end); header !== 0; header = this.integer(4, end)) {
      const blockEnd = this.position + (header % PLAIN_BLOCK);
      if (blockEnd > end) throw new Error('unexpected end of file');
      if (header >= PLAIN_BLOCK) this.literals(blockEnd - this.position, blockEnd);
      else this.block(blockEnd);
      if (flags & HAS_BLOCK_CHECKSUMS) this.take(CHECKSUM_BYTES, end);
    }
    if (flags & HAS_CONTENT_CHECKSUM) this.take(CHECKSUM_BYTES, end);
  }

  /** Literals and matches alternate, and a token gives the length of one of each. Literals come first and last. */
  private block(end: number): void {
    for (;;) {
      const token = this.integer(1, end);
      this.literals(this.extended(token >> 4, end), end);
      if (this.position === end) return;
      const distance = this.integer(2, end);
      this.match(distance, this.extended(token & 15, end) + MIN_MATCH);
    }
  }

  /** A length of 15 goes on in the next bytes, up to the first that is not 255. */
  private extended(nibble: number, end: number): number {
    let length = nibble;
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; length += byte) byte = this.integer(1, end);
    return length;
  }

  private literals(count: number, end: number): void {
    const from = this.take(count, end);
    const to = this.grow(count);
    if (!this.output) return;
    if (count < SHORT_COPY) copyBytes(this.body, from, this.output, to, count);
    else this.body.copy(this.output, to, from, from + count);
  }

  /** A match that is longer than its distance repeats itself. */
  private match(distance: number, count: number): void {
    if (distance === 0 || distance > this.length) throw new Error('a match points outside the data');
    const to = this.grow(count);
    if (!this.output) return;
    if (count < SHORT_COPY) copyBytes(this.output, to - distance, this.output, to, count);
    else this.output.fill(this.output.subarray(to - distance, to), to, to + count);
  }

  private grow(count: number): number {
    this.length += count;
    if (this.length > MAX_REQUEST_BYTES) throw tooLarge();
    return this.length - count;
  }

  private take(count: number, end: number): number {
    this.position += count;
    if (this.position > end) throw new Error('unexpected end of file');
    return this.position - count;
  }

  private integer(bytes: number, end: number): number {
    return this.body.readUIntLE(this.take(bytes, end), bytes);
  }
}

function copyBytes(source: Buffer, from: number, target: Buffer, to: number, count: number): void {
  for (let index = 0; index < count; index++) target[to + index] = source[from + index] as number;
}
