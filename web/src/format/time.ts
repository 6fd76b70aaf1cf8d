const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const minutes = new Intl.DateTimeFormat('en-US', CLOCK);
const seconds = new Intl.DateTimeFormat('en-US', { ...CLOCK, second: '2-digit' });
const day = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' });
const dayOfYear = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium' });

// All of these take Unix milliseconds and write the browser's time zone.
export const formatMinute = (ms: number): string => minutes.format(ms);
export const formatTime = (ms: number): string => seconds.format(ms);

export const formatDay = (ms: number): string => day.format(ms);

export function formatDateTime(ms: number): string {
  const thisYear = new Date(ms).getFullYear() === new Date().getFullYear();
  return `${(thisYear ? day : dayOfYear).format(ms)}, ${formatTime(ms)}`;
}

/** To the minute. */
export const formatWhen = (time: string): string => formatDateTime(Date.parse(time)).replace(/:\d\d$/, '');

export function formatBetween(from: string, to: string | null | undefined): string {
  const minutes = Math.max(0, Math.round(((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 60_000));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 2880 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} d`;
}
