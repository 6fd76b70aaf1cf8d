import { amount, judged, ratio, table } from '../output.ts';
import type { Timing } from './timing.ts';
import type { Part } from './tour.ts';

const HEADINGS: Record<Part, string> = { routes: 'Route', pages: 'Page', commands: 'Command' };

/** How many times slower a read may get, and still be called nearly flat. */
const FLAT = 2;

const slowestFirst = (timings: Timing[]): Timing[] => timings.toSorted((a, b) => (b.ms ?? -1) - (a.ms ?? -1));

export function timingTable(part: Part, timings: Timing[]): string {
  const rows = slowestFirst(timings).map(({ name, note, ms }) => [name, note, amount(ms, ' ms')]);
  return table([HEADINGS[part], 'Notes', 'Time'], rows, 2);
}

export function growthTable(part: Part, titles: string[], small: Timing[], large: Timing[]): string {
  const rows = slowestFirst(large).map(({ name, note, ms, flat }) => {
    const before = small.find((timing) => timing.name === name)?.ms;
    const growth = ms && before ? judged(ratio(ms / before), !flat || ms / before <= FLAT) : '–';
    return [name, note, amount(before, ' ms'), amount(ms, ' ms'), growth, flat ? `at most ${FLAT}` : ''];
  });
  return table([HEADINGS[part], 'Notes', ...titles, 'Times slower', 'Target'], rows, 2);
}
