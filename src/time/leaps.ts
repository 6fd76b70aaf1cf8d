import { type Duration, days, inSeconds } from './time.ts';

/** A clock that moves forward by more than this at once may be wrong. Less costs at most a day's partition. */
export const LEAP: Duration = days(1);

/** Whether the clock has leapt forward since this process began, and stayed there. */
export function hasClockLeapt(): boolean {
  return Date.now() - (performance.timeOrigin + performance.now()) > inSeconds(LEAP) * 1000;
}
