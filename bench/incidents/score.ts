import { type Incident, KINDS, type Period, type Plan } from './plan.ts';
import { DAY, loadAt, type Tree } from './world.ts';

/** A problem, in the simulation's minutes. */
export interface Alarm {
  id: string;
  kind: string;
  service: string;
  /** The latest that the job could have opened it. */
  opened: number;
}

export interface Outcome {
  incident: Incident;
  /** The service's requests a second when the incident reached its size. */
  rate: number;
  alarm?: Alarm;
  /** Undefined where there is no cause to find, or causes were not looked for. */
  isCauseFirst?: boolean;
}

export interface Result {
  outcomes: Outcome[];
  falseAlarms: (Alarm & { afterHarmlessDeploy: boolean })[];
  harmlessDeploys: number;
  /** Without the time in which an incident would have excused a problem. */
  serviceDays: number;
}

/** A problem that opens this soon after an incident is still about it. */
const GRACE = 5;

function isAbout(alarm: Alarm, incident: Incident): boolean {
  const { kind, cause, tree, origin, start, end } = incident;
  const { signal } = KINDS[kind];
  const touched = signal === 'traffic' ? tree.services : [origin, ...origin.callers];
  return (
    start <= alarm.opened &&
    alarm.opened <= end + GRACE &&
    (alarm.kind === signal || (alarm.kind === 'exception' && cause === 'exception')) &&
    touched.some(({ name }) => name === alarm.service)
  );
}

/** An incident is found by a problem of its own signal on its own service. Any problem about none is false. */
export function score(trees: Tree[], plan: Plan, { from, to }: Period, all: Alarm[]): Result {
  const alarms = all.filter(({ opened }) => opened >= from).sort((a, b) => a.opened - b.opened);
  const harmless = plan.deploys.filter(({ isHarmless, at }) => isHarmless && at >= from);
  const excused = plan.incidents.reduce(
    (sum, { origin, start, end }) => sum + (1 + origin.callers.length) * (end + GRACE - start),
    0,
  );
  return {
    outcomes: plan.incidents.map((incident) => {
      const { tree, service, kind, full } = incident;
      const isOwn = (alarm: Alarm): boolean =>
        alarm.service === service.name && alarm.kind === KINDS[kind].signal;
      const alarm = alarms.find((each) => isOwn(each) && isAbout(each, incident));
      return { incident, alarm, rate: tree.rate * service.reach * loadAt(tree, full) };
    }),
    falseAlarms: alarms
      .filter((alarm) => !plan.incidents.some((incident) => isAbout(alarm, incident)))
      .map((alarm) => ({
        ...alarm,
        afterHarmlessDeploy: harmless.some(
          ({ service, at }) =>
            service.name === alarm.service && at <= alarm.opened && alarm.opened <= at + 15,
        ),
      })),
    harmlessDeploys: harmless.length,
    serviceDays: (trees.flatMap(({ services }) => services).length * (to - from) - excused) / DAY,
  };
}
