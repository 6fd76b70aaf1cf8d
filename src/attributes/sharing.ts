/** Keys past this many for one kind of record, or longer than this, are never shared. */
const MAX_KEYS = 128;
const MAX_KEY_LENGTH = 256;

/** A kind of record may make this many sets, and one more for each `RECORDS_PER_SET` records, up to `MAX_SETS`. */
const FREE_SETS = 32;
const RECORDS_PER_SET = 128;
const MAX_SETS = 1024;

/** People group by keys with so few values, which is quick only while no record has them in its own row. */
const FEW_VALUES = 12;

export interface KeyHabit {
  /** Its position among the keys of this kind of record. */
  readonly number: number;
  shared: boolean;
  /** Hashes of its values in the sets made lately, and how many of those sets had the key. */
  readonly values: Set<number>;
  sets: number;
}

const NEVER_SHARED: KeyHabit = { number: MAX_KEYS, shared: false, values: new Set(), sets: 0 };

let kinds = 0;

/**
 * Learns which attributes repeat among records of one kind, such as the spans of one endpoint. Every key starts
 * out shared. When that makes too many sets, the keys that vary most move to the records' own rows.
 *
 * A wrong guess costs disk, never correctness: readers look in both places.
 */
export class Sharing {
  /** Tells this kind's sets from those of any other. */
  readonly serial = ++kinds;
  records = 0;
  private sets = 0;
  private readonly keys = new Map<string, KeyHabit>();

  /** The key that last stood at each position, and its habit. Senders mostly keep their order. */
  private readonly lastKeys: string[] = [];
  private readonly lastHabits: KeyHabit[] = [];

  habitOf(key: string, position: number): KeyHabit {
    if (this.lastKeys[position] === key) return this.lastHabits[position] as KeyHabit;
    const habit = this.find(key);
    if (position < MAX_KEYS && key.length <= MAX_KEY_LENGTH) {
      this.lastKeys[position] = key;
      this.lastHabits[position] = habit;
    }
    return habit;
  }

  private find(key: string): KeyHabit {
    const known = this.keys.get(key);
    if (known) return known;
    if (this.keys.size >= MAX_KEYS || key.length > MAX_KEY_LENGTH) return NEVER_SHARED;
    const habit = { number: this.keys.size, shared: true, values: new Set<number>(), sets: 0 };
    this.keys.set(key, habit);
    return habit;
  }

  /** Told of each new set: its keys, each with a hash of its value and position. */
  noteSet(members: [KeyHabit, number][]): void {
    for (const [habit, value] of members) {
      habit.values.add(value);
      habit.sets++;
    }
    if (++this.sets > Math.min(FREE_SETS + this.records / RECORDS_PER_SET, MAX_SETS))
      this.stopSharingMostVaried();
  }

  private stopSharingMostVaried(): void {
    const shared = [...this.keys.values()].filter((habit) => habit.shared);
    const variety = (habit: KeyHabit): number => habit.values.size + (habit.sets < this.sets ? 1 : 0);
    const most = Math.max(...shared.map(variety));
    if (most <= FEW_VALUES && this.sets <= MAX_SETS) return;
    for (const habit of shared) {
      habit.shared = variety(habit) < Math.max(most * 0.75, 2);
      habit.values.clear();
      habit.sets = 0;
    }
    this.sets = 0;
  }
}
