import { expect, it } from 'vitest';
import { ingestTable, readsTable } from './report.ts';

const truespan = {
  cpuMicrosPerRecord: 16,
  recordsPerSecond: 300,
  bytesPerRecord: 50,
  peakMemoryBytes: 2 ** 29,
};
const other = {
  cpuMicrosPerRecord: 40,
  recordsPerSecond: 200,
  bytesPerRecord: 100,
  peakMemoryBytes: 2 ** 30,
};
const bodyOf = (markdown: string) => markdown.split('\n').slice(2);

it("judges each ratio to the peer against its signal's target", () => {
  const rows = ['traces', 'logs'].map((signal) => ({ label: signal, signal, truespan, peer: other }));
  expect(bodyOf(ingestTable(rows, 'peer'))).toEqual([
    '| traces | **16 / 40 = 0.40** | **300 / 200 = 1.50** | 50 / 100 = 0.50 | 512 / 1,024 = 0.50 |',
    '| logs | 16 / 40 = 0.40 | **300 / 200 = 1.50** | 50 / 100 = 0.50 | 512 / 1,024 = 0.50 |',
    '| Target for spans | at most 0.35 | at least 2 | at most 0.55 | at most 1 |',
    '| Target for logs | at most 0.5 | at least 2 | at most 0.8 | at most 1 |',
  ]);
});

it('gives the figures of a side that ran alone, and sets no target against Victoria', () => {
  const rows = [
    { label: 'both', signal: 'logs', truespan, victoria: other },
    { label: 'alone', signal: 'logs', truespan },
  ];
  expect(bodyOf(ingestTable(rows, 'victoria'))).toEqual([
    '| both | 16 / 40 = 0.40 | 300 / 200 = 1.50 | 50 / 100 = 0.50 | 512 / 1,024 = 0.50 |',
    '| alone | 16 | 300 | 50 | 512 |',
  ]);
});

it('judges a read against the fastest way to ask, and says when the answers differ', () => {
  const ms = { truespan: { API: 4 }, peer: { scan: 40, index: 6 }, victoria: { only: 2 } };
  const rows = [{ name: 'Trace', target: 2, ms, differing: ['victoria'] }];
  expect(bodyOf(readsTable(rows, 'peer', 'Peer'))).toEqual(['| Trace | 4 ms | 6 ms | **1.50** | 2 |']);
  expect(bodyOf(readsTable(rows, 'victoria', 'Victoria'))).toEqual([
    '| Trace (**the answers differ**) | 4 ms | 2 ms | 0.50 |',
  ]);
});
