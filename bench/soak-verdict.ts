export interface Answer {
  /** `busy` is 503, or its match in gRPC. */
  outcome: 'ok' | 'busy' | 'failed';
  message?: string;
  ms: number;
}

/** One stretch of the run. */
export interface Sample {
  exports: Answer[];
  reads: Answer[];
  peakMemoryBytes: number;
  /** Of the table that has most. */
  parts: number;
}

export interface Ending {
  drainSeconds: number;
  acknowledgedSpans: number;
  storedSpans: number;
  /** For each of some requests, how often its first span is in the store. */
  copies: number[];
  /** What `flush` and `verify` found wrong. */
  faults: string[];
}

export interface Check {
  name: string;
  met: boolean;
  found: string;
}

const MAX_MEMORY_GROWTH = 1.2;
/** When an SDK gives up on a request. */
const MAX_ANSWER_MS = 10_000;
/** Well short of the 1,000 in one partition at which ClickHouse begins to delay inserts. */
const MAX_PARTS = 150;
const MAX_DRAIN_SECONDS = 600;

export const megabytes = (bytes: number): number => Math.round(bytes / 1e6);

export function quantileMs(answers: Answer[], quantile: number): number {
  const sorted = answers.map(({ ms }) => ms).sort((a, b) => a - b);
  return Math.round(sorted[Math.ceil(quantile * sorted.length) - 1] ?? 0);
}

export const having = (outcome: Answer['outcome'], answers: Answer[]): Answer[] =>
  answers.filter((answer) => answer.outcome === outcome);

function tally(answers: Answer[]): string {
  const [ok, busy, failed] = [having('ok', answers), having('busy', answers), having('failed', answers)];
  const times = `median ${quantileMs(answers, 0.5)} ms, p99 ${quantileMs(answers, 0.99)} ms, slowest ${quantileMs(answers, 1)} ms`;
  const example = failed[0] ? ` (${failed[0].message})` : '';
  return `${ok.length} answered, ${busy.length} got 503, ${failed.length} failed${example}; ${times}`;
}

export function judge(samples: Sample[], ending: Ending): Check[] {
  const { drainSeconds, acknowledgedSpans, storedSpans, copies, faults } = ending;
  const exports = samples.flatMap((sample) => sample.exports);
  const reads = samples.flatMap((sample) => sample.reads);
  // In the first third, caches fill and the first large merges come.
  const [middle, last] = [1, 2].map((third) => {
    const [from, to] = [third, third + 1].map((edge) => Math.floor((edge * samples.length) / 3));
    return Math.max(...samples.slice(from, to).map(({ peakMemoryBytes }) => peakMemoryBytes));
  }) as [number, number];
  const parts = Math.max(...samples.map((sample) => sample.parts));
  const once = copies.filter((count) => count === 1).length;
  return [
    {
      name: 'Memory stays flat',
      met: last <= middle * MAX_MEMORY_GROWTH,
      found: `peaks of ${megabytes(middle)} MB in the middle third and ${megabytes(last)} MB in the last`,
    },
    {
      name: 'Each export is promptly acknowledged or gets 503',
      met: having('failed', exports).length === 0 && quantileMs(exports, 1) <= MAX_ANSWER_MS,
      found: tally(exports),
    },
    {
      name: 'Ingest never stalls',
      met: samples.every((sample) => having('ok', sample.exports).length > 0),
      found: `at least ${Math.min(...samples.map((sample) => having('ok', sample.exports).length))} acknowledgements in each stretch`,
    },
    { name: 'Readers are answered', met: having('ok', reads).length === reads.length, found: tally(reads) },
    { name: 'Parts stay few', met: parts <= MAX_PARTS, found: `at most ${parts} in a table` },
    {
      name: 'The backlog drains',
      met: drainSeconds <= MAX_DRAIN_SECONDS,
      found: `in ${Math.round(drainSeconds)} s`,
    },
    {
      name: 'Each acknowledged span is stored once',
      met: storedSpans === acknowledgedSpans && once === copies.length,
      found: `${acknowledgedSpans} acknowledged and ${storedSpans} stored; ${once} of ${copies.length} looked up were there once`,
    },
    { name: 'verify is clean', met: faults.length === 0, found: faults.join('; ') || 'no difference' },
  ];
}
