import {
  add,
  type Duration,
  EPOCH,
  earliest,
  fromMillis,
  type Instant,
  latest,
  seconds,
  subtract,
  toMillis,
  type Window,
} from './time.ts';

const SECONDS_IN = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };

/** ClickHouse's `DateTime` ends in February 2106. */
const LAST_INSTANT = fromMillis(Date.UTC(2106, 0));

/** Reads a whole number and a unit, such as `90s`, `12h` or `30d`. `M` is refused, since it may mean months. */
export function parseDuration(text: string): Duration | undefined {
  const [, count, unit] = /^(\d{1,9}) ?([wdhmsWDHS])$/.exec(text.trim()) ?? [];
  if (count === undefined || unit === undefined) return undefined;
  return seconds(Number(count) * SECONDS_IN[unit.toLowerCase() as keyof typeof SECONDS_IN]);
}

export function formatDuration(duration: Duration): string {
  const total = Number(duration / seconds(1));
  const [unit, size] = Object.entries(SECONDS_IN).find(
    ([unit, size]) => unit !== 'w' && total % size === 0,
  ) as [string, number];
  return `${total / size}${unit}`;
}

/** Reads RFC 3339 to the nanosecond, `now`, or `now-15m`. Times outside 1970 to 2105 move to the nearer end. */
export function parseInstant(text: string, now: Instant): Instant | undefined {
  const instant = parseRelative(text, now) ?? parseRfc3339(text);
  return instant === undefined ? undefined : earliest(latest(instant, EPOCH), LAST_INSTANT);
}

// A plus sign that was not escaped in a URL arrives as a space, so both patterns take either.

function parseRelative(text: string, now: Instant): Instant | undefined {
  if (text === 'now') return now;
  const [, sign, amount] = /^now([-+ ])(.+)$/.exec(text) ?? [];
  const duration = parseDuration(amount ?? '');
  if (duration === undefined) return undefined;
  return sign === '-' ? subtract(now, duration) : add(now, duration);
}

function parseRfc3339(text: string): Instant | undefined {
  const match = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[-+ ]\d\d:\d\d)$/.exec(
    text.toUpperCase(),
  );
  if (!match) return undefined;
  const [, date, time, fraction = '', zone = ''] = match;
  const millis = Date.parse(`${date}T${time}${zone.replace(' ', '+')}`);
  // Date.parse turns 30 February into a day in March.
  if (Number.isNaN(millis) || !new Date(`${date}T00:00:00Z`).toISOString().startsWith(`${date}`))
    return undefined;
  return add(fromMillis(millis), BigInt(fraction.padEnd(9, '0').slice(0, 9)) as Duration);
}

/** RFC 3339 in UTC, with milliseconds, and with nanoseconds where they are not zero. */
export function formatInstant(instant: Instant): string {
  const text = new Date(toMillis(instant)).toISOString();
  const nanos = instant % 1_000_000n;
  return nanos === 0n ? text : `${text.slice(0, -1)}${String(nanos).padStart(6, '0')}Z`;
}

export const formatWindow = ({ from, to }: Window): { from: string; to: string } => ({
  from: formatInstant(from),
  to: formatInstant(to),
});
