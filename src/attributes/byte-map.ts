import { ByteBuffer } from '../clickhouse/byte-buffer.ts';

const INITIAL_SLOTS = 256;
const SHORTCUTS = 2048;

/** Roughly what a value and its bookkeeping take, beside the bytes of its key. */
const ENTRY_OVERHEAD = 256;

/**
 * A cache keyed by a range of bytes, so that a repeated value is recognised without being decoded. When it
 * outgrows its budget it starts again from nothing.
 */
export class ByteMap<Value> {
  private readonly keys = new ByteBuffer();
  private values: Value[] = [];
  /** Open addressing. Four numbers a slot: the hash, the key's start and end, and the value's position plus one. */
  private slots = new Int32Array(INITIAL_SLOTS * 4);

  /** By `glance`, the slot in which such a key was last found. It spares most lookups their hashing. */
  private readonly shortcuts = new Int32Array(SHORTCUTS);

  constructor(private readonly budgetBytes: number) {}

  get(view: DataView, start: number, end: number): Value | undefined {
    const { slots, shortcuts } = this;
    const shortcut = glance(view, start, end) & (SHORTCUTS - 1);
    let slot = shortcuts[shortcut] as number;
    if (!this.holds(slot, view, start, end)) {
      const hash = hashBytes(view, start, end);
      const mask = slots.length - 4;
      for (
        slot = (hash << 2) & mask;
        slots[slot] !== hash || !this.holds(slot, view, start, end);
        slot = (slot + 4) & mask
      )
        if (slots[slot + 3] === 0) return undefined;
      shortcuts[shortcut] = slot;
    }
    return this.values[(slots[slot + 3] as number) - 1];
  }

  private holds(slot: number, view: DataView, start: number, end: number): boolean {
    const { slots } = this;
    const keyStart = slots[slot + 1] as number;
    return (
      (slots[slot + 2] as number) - keyStart === end - start &&
      slots[slot + 3] !== 0 &&
      sameBytes(view, start, end, this.keys.view, keyStart)
    );
  }

  /** Adds a key that `get` did not find, and returns its value. */
  add(view: DataView, start: number, end: number, value: Value): Value {
    if (this.keys.length + this.values.length * ENTRY_OVERHEAD > this.budgetBytes) this.clear();
    if (this.values.length * 8 >= this.slots.length) this.grow();
    const keyStart = this.keys.length;
    this.keys.copy(view, start, end);
    this.place([hashBytes(view, start, end), keyStart, this.keys.length, this.values.push(value)]);
    return value;
  }

  clear(): void {
    this.keys.clear();
    this.values = [];
    this.shortcuts.fill(0);
    this.slots = new Int32Array(INITIAL_SLOTS * 4);
  }

  private place(entry: ArrayLike<number>): void {
    const mask = this.slots.length - 4;
    let slot = ((entry[0] as number) << 2) & mask;
    while (this.slots[slot + 3] !== 0) slot = (slot + 4) & mask;
    this.slots.set(entry, slot);
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let slot = 0; slot < old.length; slot += 4) {
      if (old[slot + 3] !== 0) this.place(old.subarray(slot, slot + 4));
    }
  }
}

/** Differs between processes, so that no sender can know which keys collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

export function hashBytes(view: DataView, start: number, end: number): number {
  let hash = SEED ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x9e3779b1);
  return hash ^ (hash >>> 15);
}

/** A poor hash, from a key's length, middle and end. */
function glance(view: DataView, start: number, end: number): number {
  if (end - start < 4) return end - start;
  const middle = view.getInt32(start + ((end - start - 4) >> 1), true);
  return Math.imul(view.getInt32(end - 4, true) + Math.imul(middle, 31) + end - start, 0x9e3779b1) >>> 21;
}

function sameBytes(view: DataView, start: number, end: number, other: DataView, otherStart: number): boolean {
  const shift = otherStart - start;
  if (end - start < 4) {
    for (let at = start; at < end; at++) if (view.getUint8(at) !== other.getUint8(at + shift)) return false;
    return true;
  }
  // The last four bytes may overlap those before them.
  for (let at = start; at < end - 4; at += 4)
    if (view.getInt32(at, true) !== other.getInt32(at + shift, true)) return false;
  return view.getInt32(end - 4, true) === other.getInt32(end - 4 + shift, true);
}
