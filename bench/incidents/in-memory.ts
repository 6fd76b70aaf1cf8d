import { Fleet } from '../../src/anomalies/fleet.ts';
import { emptyTally, type Tally } from '../../src/anomalies/tally.ts';
import { type Alarm, type Result, score } from './score.ts';
import { DELAY, type Setting, Simulation } from './simulation.ts';
import type { Request } from './traffic.ts';
import { DAY } from './world.ts';

/** Any midnight will do that leaves room for a week before it. */
const ORIGIN = 1000 * DAY;

/**
 * Hands the requests' sums straight to the statistics, with no OTLP, store or causes. It is the cheap way to the
 * thousands of service-days that a rate of false problems needs.
 */
export function runInMemory(setting: Setting): Result {
  const simulation = new Simulation(setting);
  const { trees, plan, period, wholeFrom } = simulation;
  const fleet = new Fleet(ORIGIN + wholeFrom);
  const alarms: Alarm[] = [];
  for (let minute = 0; minute < period.to; minute++) {
    const samples = simulation.traffic.flatMap((traffic) => {
      const { services } = traffic.tree;
      const tallies = services.map(() => emptyTally(1));
      simulation.play(minute, (root, _, weight) => count(tallies, root, weight), [traffic]);
      return services
        .map(({ name, index }) => ({
          service: name,
          env: '',
          minute: ORIGIN + minute,
          tally: tallies[index] as Tally,
        }))
        .filter(({ tally }) => tally.spans > 0);
    });
    if (minute < wholeFrom) fleet.addMinutes(samples);
    else {
      for (const { signal, service, opened } of fleet.advance(samples, ORIGIN + minute + 1).episodes) {
        if (opened === fleet.judged)
          alarms.push({ id: '', kind: signal, service, opened: minute + 1 + DELAY });
      }
    }
  }
  return score(trees, plan, period, alarms);
}

function count(tallies: Tally[], { service, ms, failed, calls }: Request, weight: number): void {
  const tally = tallies[service.index] as Tally;
  const log = Math.log(ms);
  tally.spans++;
  tally.calls += weight;
  tally.errors += failed ? weight : 0;
  tally.ms += weight * ms;
  tally.msSquares += weight * ms * ms;
  tally.logs += weight * log;
  tally.logSquares += weight * log * log;
  for (const call of calls) count(tallies, call, weight);
}
