import { amount, judged, ratio, table } from '../output.ts';
import type { Timing } from './timing.ts';
import type { Part, Result } from './tour.ts';

const HEADINGS: Record<Part, string> = { routes: 'Route', pages: 'Page', commands: 'Command' };

/** How many times slower a read may get, and still be called nearly flat. */
const FLAT = 2;

const slowestFirst = (timings: Timing[]): Timing[] => timings.toSorted((a, b) => (b.ms ?? -1) - (a.ms ?? -1));

export function timingTable(part: Part, { timings, spans }: Result): string {
  const rows = slowestFirst(timings).map(({ name, note, ms }) => [name, note, amount(ms, ' ms')]);
  return table([HEADINGS[part], 'Notes', `${amount(spans)} spans`], rows, 2);
}

export function growthTable(part: Part, small: Result, large: Result): string {
  const titles = [small, large].map(({ spans }) => `${amount(spans)} spans`);
  const rows = slowestFirst(large.timings).map(({ name, note, ms, flat }) => {
    const before = small.timings.find((timing) => timing.name === name)?.ms;
    const growth = ms && before ? judged(ratio(ms / before), !flat || ms / before <= FLAT) : '–';
    return [name, note, amount(before, ' ms'), amount(ms, ' ms'), growth, flat ? `at most ${FLAT}` : ''];
  });
  return table([HEADINGS[part], 'Notes', ...titles, 'Times slower', 'Target'], rows, 2);
}
