import { parseInstant } from '../../../src/time/text.ts';
import { now, toMillis } from '../../../src/time/time.ts';
import { formatDateTime, formatTime } from '../format/time.ts';

/** Each end is RFC 3339, `now`, or a time before now such as `now-15m`. */
export interface TimeWindow {
  from: string;
  to: string;
}

export const DEFAULT_WINDOW: TimeWindow = { from: 'now-1h', to: 'now' };

const UNIT_NAMES: Record<string, string> = { s: 'second', m: 'minute', h: 'hour', d: 'day', w: 'week' };

/** Reads a window such as "the last 15 minutes", which moves on with the clock. */
function liveLength({ from, to }: TimeWindow): { count: number; unit: string } | undefined {
  const [, count, unit] = /^now-(\d+)([smhdw])$/.exec(from) ?? [];
  return unit && to === 'now' ? { count: Number(count), unit } : undefined;
}

/** Unix milliseconds, as the server reads the text, or NaN if it is not a time. */
export function resolveTime(text: string): number {
  const instant = parseInstant(text, now());
  return instant === undefined ? Number.NaN : toMillis(instant);
}

/** Widened to whole seconds, which keeps links short and the window never empty. */
export function windowBetween(fromMs: number, toMs: number): TimeWindow {
  const text = (seconds: number) => new Date(seconds * 1000).toISOString().replace('.000', '');
  return { from: text(Math.floor(fromMs / 1000)), to: text(Math.ceil(toMs / 1000)) };
}

/** Twice as long, around the same middle, but not into the future. Undefined if the window is not valid. */
export function zoomedOut({ from, to }: TimeWindow): TimeWindow | undefined {
  const live = liveLength({ from, to });
  if (live) return { from: `now-${live.count * 2}${live.unit}`, to };
  const length = resolveTime(to) - resolveTime(from);
  if (!(length > 0)) return undefined;
  const end = Math.min(resolveTime(to) + length / 2, Math.max(Date.now(), resolveTime(to)));
  return windowBetween(end - 2 * length, end);
}

export function describeWindow({ from, to }: TimeWindow): string {
  const live = liveLength({ from, to });
  if (live) {
    const name = UNIT_NAMES[live.unit];
    return live.count === 1 ? `Last ${name}` : `Last ${live.count} ${name}s`;
  }
  const [start, end] = [resolveTime(from), resolveTime(to)];
  const describe = (text: string, ms: number) => (Number.isNaN(ms) ? text : formatDateTime(ms));
  if (to === 'now' && !Number.isNaN(start)) return `Since ${formatDateTime(start)}`;
  const sameDay = end >= start && new Date(start).toDateString() === new Date(end).toDateString();
  return `${describe(from, start)} – ${sameDay ? formatTime(end) : describe(to, end)}`;
}

/** A time as a `datetime-local` input takes it, or '' if it is none. */
export function localInput(text = ''): string {
  const time = new Date(resolveTime(text));
  if (Number.isNaN(time.getTime())) return '';
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
