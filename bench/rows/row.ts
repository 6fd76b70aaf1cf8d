import type { Dataset } from '../workload.ts';

export type Question = Record<string, string>;

/** Both sides' answers are brought to one form, `Answer`, to be compared. */
export interface ReadRow<Answer = unknown> {
  name: string;
  /** How many times faster than the peer Truespan should be. */
  target: number;
  /** All different, so that no cache can answer. Each becomes the parameters of the peer's SQL. */
  questions(dataset: Dataset): Question[];
  path(question: Question): string;
  fromTruespan(body: unknown): Answer;
  /** Ways to ask the peer, by name. The fastest counts. */
  peerQueries: Record<string, string>;
  fromPeer(rows: unknown[]): Answer;
  agree(truespan: Answer, peer: Answer): boolean;
  /** Ways to ask VictoriaMetrics or VictoriaLogs, and the comparison with the JSON lines that it answers. */
  victoria?: {
    paths: Record<string, (question: Question) => string>;
    agrees(truespan: Answer, lines: unknown[]): boolean;
  };
}

/** Nearly the whole dataset, with ends that fall on no bucket's edge. */
export function unalignedWindows({ fromMs, toMs }: Dataset): Question[] {
  return Array.from({ length: 24 }, (_, index) => ({
    from: new Date(fromMs + 1237 + index * 7919).toISOString(),
    to: new Date(toMs - 2741 - index * 6133).toISOString(),
  }));
}

/** For a `WITH` on the peer's table: how many spans each one stands for. */
export const PEER_WEIGHT = `
  reinterpretAsUInt64(reverse(unhex(rightPad(extract(TraceState, 'th:([0-9a-f]+)'), 14, '0')))) AS threshold,
  if(empty(TraceState), 1, exp2(56) / (exp2(56) - threshold)) AS weight`;
