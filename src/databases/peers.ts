import { joinMeta } from '../api/join-meta.ts';
import type { Meta } from '../api/meta.ts';
import type { Resolution } from '../rollup/planner.ts';
import type { Reading } from '../rollup/reading.ts';
import type { Red, RedAnswer } from '../traces/answers.ts';
import type { Dimension } from '../traces/dimensions.ts';
import type { SpanQuestion } from '../traces/question.ts';
import { findRed } from '../traces/red.ts';

/** A question whose filters keep it to the calls to databases, or to queues, so that their rollups can answer it. */
export type PeerQuestion = Omit<SpanQuestion, 'groupBy'>;

export interface Listing {
  limit: number;
  resolution: Resolution | undefined;
}

type Series = RedAnswer['series'][number];

const MAX_PARTS = 10_000;

export const totalMsOf = ({ calls, avgMs }: Red): number => calls * (avgMs ?? 0);

export function narrowed(question: PeerQuestion, dimension: Dimension, values: string[]): PeerQuestion {
  return { ...question, filters: [...question.filters, { dimension, values }] };
}

/** The busiest groups by the `whole` dimensions, each with its totals by the further dimensions of its `parts`. */
export async function findWithParts(
  reading: Reading,
  question: PeerQuestion,
  { whole, parts, limit, resolution }: Listing & { whole: Dimension[]; parts: Dimension[] },
): Promise<{ meta: Meta; truncated: boolean; groups: (Series & { parts: Series[] })[] }> {
  const [wholes, divided] = await Promise.all([
    findRed(reading, { ...question, groupBy: whole }, { resolution, maxGroups: limit }),
    findRed(reading, { ...question, groupBy: [...whole, ...parts] }, { maxGroups: MAX_PARTS }),
  ]);
  const keyOf = ({ group }: Series): string => JSON.stringify(whole.map(({ name }) => group[name]));
  const groups = new Map(
    wholes.series.map((series) => [keyOf(series), { ...series, parts: [] as Series[] }]),
  );
  for (const part of divided.series) groups.get(keyOf(part))?.parts.push(part);
  return {
    meta: joinMeta(wholes.meta, divided.meta),
    truncated: wholes.truncated || divided.truncated,
    groups: [...groups.values()],
  };
}
