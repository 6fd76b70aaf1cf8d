const SLAB_BYTES = 2 ** 18;

let slab = new ArrayBuffer(0);
let used = 0;

/** Zeroes. A small array is cut from a shared buffer, since a buffer of its own costs more than filling it does. */
export function zeroes(length: number): Float64Array {
  const bytes = 8 * length;
  if (bytes > SLAB_BYTES / 16) return new Float64Array(length);
  if (used + bytes > slab.byteLength) [slab, used] = [new ArrayBuffer(SLAB_BYTES), 0];
  used += bytes;
  return new Float64Array(slab, used - bytes, length);
}
