import { expect, it } from 'vitest';
import { type Answer, type Ending, judge, type Sample } from './soak-verdict.ts';

const ok: Answer = { outcome: 'ok', ms: 50 };
const busy: Answer = { outcome: 'busy', ms: 5 };
const steady: Sample = { exports: [ok, busy], reads: [ok], peakMemoryBytes: 1e9, parts: 20 };
const clean: Ending = { drainSeconds: 9, acknowledgedSpans: 6, storedSpans: 6, copies: [1, 1], faults: [] };

it.each<[string, Partial<Sample>, Partial<Ending>]>([
  ['', {}, {}],
  ['Memory stays flat', { peakMemoryBytes: 1.3e9 }, {}],
  ['Each export is promptly acknowledged or gets 503', { exports: [ok, { ...busy, ms: 11_000 }] }, {}],
  ['Each export is promptly acknowledged or gets 503', { exports: [ok, { outcome: 'failed', ms: 1 }] }, {}],
  ['Ingest never stalls', { exports: [busy] }, {}],
  ['Readers are answered', { reads: [busy] }, {}],
  ['Parts stay few', { parts: 400 }, {}],
  ['The backlog drains', {}, { drainSeconds: 3600 }],
  ['Each acknowledged span is stored once', {}, { storedSpans: 5 }],
  ['Each acknowledged span is stored once', {}, { copies: [0, 2] }],
  ['verify is clean', {}, { faults: ['span_counts_1m differs'] }],
])('a run misses only the check %j', (name, last, ending) => {
  const checks = judge([{ ...steady, peakMemoryBytes: 4e8 }, steady, { ...steady, ...last }], {
    ...clean,
    ...ending,
  });
  expect(checks.flatMap((check) => (check.met ? [] : check.name)).join()).toBe(name);
});
