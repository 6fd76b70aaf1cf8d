import type { OtlpSignalName } from '../src/otlp/signals.ts';
import type { IngestFigures } from './ingest.ts';
import { amount, judged, ratio, table } from './output.ts';
import type { ReadFigures } from './reads.ts';
import type { SideName } from './side.ts';

export interface IngestRow extends Partial<Record<SideName, IngestFigures>> {
  label: string;
  signal: OtlpSignalName;
}

interface Measure {
  name: string;
  of: (figures: IngestFigures) => number;
  /** The bound on Truespan's figure divided by the peer's. */
  bound: 'at most' | 'at least';
  targets: Record<OtlpSignalName, number>;
}

export const MEASURES = {
  cpu: {
    name: 'CPU a record, µs',
    of: (figures) => figures.cpuMicrosPerRecord,
    bound: 'at most',
    targets: { traces: 0.35, logs: 0.5, metrics: 0.5 },
  },
  rate: {
    name: 'Records a second',
    of: (figures) => figures.recordsPerSecond,
    bound: 'at least',
    targets: { traces: 2, logs: 2, metrics: 2 },
  },
  disk: {
    name: 'Bytes on disk a record',
    of: (figures) => figures.bytesPerRecord,
    bound: 'at most',
    targets: { traces: 0.55, logs: 0.8, metrics: 0.5 },
  },
  memory: {
    name: 'Peak memory, MiB',
    of: (figures) => figures.peakMemoryBytes / 2 ** 20,
    bound: 'at most',
    targets: { traces: 1, logs: 1, metrics: 1 },
  },
} satisfies Record<string, Measure>;

export const PLURALS: Record<OtlpSignalName, string> = {
  traces: 'spans',
  logs: 'logs',
  metrics: 'metric points',
};

type Rival = Exclude<SideName, 'truespan'>;

function ingestCell(row: IngestRow, { of, bound, targets }: Measure, rival: Rival): string {
  const [ours, theirs] = [row.truespan, row[rival]].map((figures) => figures && of(figures));
  if (theirs === undefined) return amount(ours);
  if (ours === undefined) return `– / ${amount(theirs)}`;
  const [share, target] = [ours / theirs, targets[row.signal]];
  const met = rival !== 'peer' || (bound === 'at most' ? share <= target : share >= target);
  return judged(`${amount(ours)} / ${amount(theirs)} = ${ratio(share)}`, met);
}

/** Each cell gives Truespan's figure, the rival's, and the ratio. The targets are about the peer. */
export function ingestTable(
  rows: IngestRow[],
  rival: Rival,
  measures: Measure[] = Object.values(MEASURES),
): string {
  const targets = [...new Set(rival === 'peer' ? rows.map(({ signal }) => signal) : [])].map((signal) => [
    `Target for ${PLURALS[signal]}`,
    ...measures.map(({ bound, targets }) => `${bound} ${targets[signal]}`),
  ]);
  return table(
    ['Load', ...measures.map(({ name }) => name)],
    [
      ...rows.map((row) => [row.label, ...measures.map((measure) => ingestCell(row, measure, rival))]),
      ...targets,
    ],
  );
}

/** Of the ways to ask a side, the fastest counts. */
export function readsTable(rows: ReadFigures[], rival: Rival, title: string): string {
  const hasTargets = rival === 'peer';
  const cellsOf = ({ name, target, ms, differing }: ReadFigures): string[] => {
    const [ours, theirs] = [ms.truespan, ms[rival]].map((ways) => ways && Math.min(...Object.values(ways)));
    const times = ours && theirs ? judged(ratio(theirs / ours), !hasTargets || theirs / ours >= target) : '–';
    const label = differing.includes(rival) ? `${name} (**the answers differ**)` : name;
    return [
      label,
      amount(ours, ' ms'),
      amount(theirs, ' ms'),
      times,
      ...(hasTargets ? [String(target)] : []),
    ];
  };
  return table(
    ['Question', 'Truespan', title, 'Times faster', ...(hasTargets ? ['Target'] : [])],
    rows.map(cellsOf),
  );
}
