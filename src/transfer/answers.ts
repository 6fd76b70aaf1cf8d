import { z } from 'zod';
import { SIGNAL_NAMES } from '../api/signals.ts';

/** Since 1970. */
const second = z
  .int()
  .min(0)
  .max(2 ** 32 - 1);
const whole = z.string().regex(/^-?\d{1,78}$/);

/** What a store holds, apart from its rows. */
export const outlineSchema = z.object({
  format: z.int().describe('The format version of the store.'),
  takenAt: z.string(),
  markSerial: whole.describe('Where the marks on derived tables stood at that time.'),
  retention: z.record(z.string(), z.string()),
  tables: z.array(
    z.object({
      name: z.string(),
      columns: z.record(z.string(), z.string()).describe('The type of each.'),
      keptFrom: second.describe('Before this time it lacks rows that it once had.'),
      gap: z.object({ from: second, to: second }).optional().describe('Where it awaits a backfill.'),
    }),
  ),
  days: z.array(second).describe('The start of each day that has rows.'),
});

/** Some rows of one table and one day, few enough to be moved in one insert. */
export const chunkSchema = z.object({
  table: z.string(),
  window: z.object({ from: second, to: second }).optional().describe('State has none.'),
  batches: z.tuple([whole, whole]).optional().describe('Of raw rows: the first and last batch.'),
  slice: z
    .tuple([z.int().min(0), z.int().min(1)])
    .optional()
    .describe('Of others: which share of the keys, of how many.'),
  count: z.number().describe('Its rows; in a rollup, the records that its rows count.'),
  digest: whole.describe('A sum of hashes, which is equal for equal content however it is laid out.'),
});

export const standingSchema = z.object({
  held: z
    .number()
    .nullable()
    .describe("The count here, or null if the chunk is past this store's retention."),
  wanted: z.boolean().describe('Whether the chunk must be sent.'),
});

export const unsettledSchema = z
  .record(z.enum(SIGNAL_NAMES), z.array(z.int().min(0)))
  .describe('By signal, the minutes since 1970 whose derived rows must be recomputed.');

export type Outline = z.infer<typeof outlineSchema>;
export type Chunk = z.infer<typeof chunkSchema>;
export type Unsettled = z.infer<typeof unsettledSchema>;
export type Standing = z.infer<typeof standingSchema>;

/** A store, a running Truespan or a backup. */
export interface Source {
  outline(): Promise<Outline>;
  /** The chunks of a day, or else those of state, in the order in which they are to be written. */
  list(day: number | undefined): Promise<Chunk[]>;
  /** In ClickHouse's Native format, gzipped. */
  read(chunk: Chunk): Promise<Buffer>;
  /** Asked after the last read. */
  unsettled(markSerial: string): Promise<Unsettled>;
}

/** Each step may be interrupted, and taken again. */
export interface Target {
  begin(outline: Outline): Promise<void>;
  inspect(chunk: Chunk): Promise<Standing>;
  write(chunk: Chunk, bytes: Buffer): Promise<void>;
  finish(outline: Outline, unsettled: Unsettled): Promise<void>;
}
