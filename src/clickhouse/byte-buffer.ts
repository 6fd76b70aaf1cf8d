const INITIAL_BYTES = 1024;

/** One outsize request should not pin its memory for good. */
const KEPT_BYTES = 4 * 2 ** 20;

/** Up to this length a loop copies faster than a call into the runtime. */
const SHORT_COPY = 128;

export class BufferLimitError extends Error {}

/** Little-endian bytes, appended to memory that grows as needed and is used again after `clear`. */
export class ByteBuffer {
  length = 0;
  /** The buffer throws a `BufferLimitError` sooner than grow past this. */
  limit = Number.POSITIVE_INFINITY;
  bytes: Buffer = Buffer.allocUnsafeSlow(INITIAL_BYTES);
  view: DataView = new DataView(this.bytes.buffer);

  uint8(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  uint32(value: number): void {
    this.reserve(4);
    this.view.setUint32(this.length, value, true);
    this.length += 4;
  }

  /** A 64-bit integer given as its two halves, each taken modulo 2^32. */
  uint64(low: number, high: number): void {
    this.reserve(8);
    this.view.setUint32(this.length, low, true);
    this.view.setUint32(this.length + 4, high, true);
    this.length += 8;
  }

  float64(value: number): void {
    this.reserve(8);
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  varint(value: number): void {
    this.reserve(5);
    const bytes = this.bytes;
    for (; value >= 0x80; value >>>= 7) bytes[this.length++] = value | 0x80;
    bytes[this.length++] = value;
  }

  copy(source: DataView, start: number, end: number): void {
    const count = end - start;
    this.reserve(count);
    const view = this.view;
    let to = this.length;
    this.length += count;
    if (count > SHORT_COPY) {
      this.bytes.set(new Uint8Array(source.buffer, source.byteOffset + start, count), to);
      return;
    }
    if (count < 4) {
      for (let from = start; from < end; from++, to++) view.setUint8(to, source.getUint8(from));
      return;
    }
    // The last four bytes may overlap those before them.
    view.setInt32(to + count - 4, source.getInt32(end - 4, true), true);
    for (let from = start; from < end - 4; from += 4, to += 4)
      view.setInt32(to, source.getInt32(from, true), true);
  }

  /** As `text` would write a number from 0 to 2^31 - 1. */
  digits(value: number): void {
    let count = 1;
    for (let rest = value; rest >= 10; rest = (rest / 10) | 0) count++;
    this.reserve(count + 1);
    const { bytes, length } = this;
    bytes[length] = count;
    for (let at = length + count, rest = value; at > length; at--, rest = (rest / 10) | 0)
      bytes[at] = 48 + (rest % 10);
    this.length += count + 1;
  }

  append(other: ByteBuffer): void {
    this.copy(other.view, 0, other.length);
  }

  /** A length and then UTF-8, which is how Native writes a string. */
  text(text: string): void {
    if (this.shortAscii(text)) return;
    const count = Buffer.byteLength(text);
    this.varint(count);
    this.reserve(count);
    this.length += this.bytes.write(text, this.length);
  }

  /** The bytes so far. Borrowed: the next write may change them. */
  contents(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  clear(): void {
    this.length = 0;
    if (this.bytes.length > KEPT_BYTES) this.moveTo(INITIAL_BYTES);
  }

  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(this.length + count);
  }

  private grow(needed: number): void {
    if (needed > this.limit) throw new BufferLimitError();
    this.moveTo(Math.max(needed, this.bytes.length * 2));
  }

  private shortAscii(text: string): boolean {
    if (text.length >= 0x80) return false;
    this.reserve(text.length + 1);
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x80) return false;
      bytes[length + 1 + index] = code;
    }
    bytes[length] = text.length;
    this.length += text.length + 1;
    return true;
  }

  private moveTo(capacity: number): void {
    const bytes = Buffer.allocUnsafeSlow(capacity);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
  }
}
