import { createRandom, type Random } from '../../src/demo/random.ts';
import { Dice } from './dice.ts';
import { type Incident, KINDS, type Plan, strengthAt } from './plan.ts';
import { DATABASE_SIGMA, HEAVY, isNightly, loadAt, type Service, type Tree, ZONES } from './world.ts';

/** One request to a service, with those that it made. */
export interface Request {
  service: Service;
  version: number;
  zone: number;
  isHeavy: boolean;
  ms: number;
  failed: boolean;
  /** The type of the exception that it threw. */
  exception?: string;
  query?: { ms: number; failed: boolean };
  calls: Request[];
}

/** Takes a trace that starts at a time and stands for `weight` traces. */
export type Sink = (root: Request, at: number, weight: number) => void;

/** Standard deviations of logarithms: of a wander that takes about an hour to fade, and of each minute by itself. */
const NOISE = { traffic: [0.07, 0.05], latency: [0.04, 0.03], errors: [0.15, 0.15] } as const;
const FADE = Math.exp(-1 / 60);

const FREAK = { share: 0.002, factor: 20 };
const WARM_UP = { minutes: 0.5, factor: 1.5 };
const BLIP = { minutes: 1 / 3, share: 0.1 };

/** A factor around 1 that changes each minute. */
function noise(random: Random, [wander, jitter]: readonly [number, number]): () => number {
  let level = Math.log(random.logNormal(1, wander));
  return () => {
    level = FADE * level + Math.log(random.logNormal(1, wander * Math.sqrt(1 - FADE ** 2)));
    return random.logNormal(Math.exp(level), jitter);
  };
}

interface State {
  service: Service;
  latency: () => number;
  errors: () => number;
  /** For the current minute. */
  slowness: number;
  failure: number;
  version: number;
  /** The latest deploy first, then those to come. Both lists end with one that never comes. */
  deploys: number[];
  blips: number[];
}

/** The requests of one tree. Call `play` for each minute in turn. */
export class Traffic {
  private readonly random: Dice;
  private readonly traffic: () => number;
  /** By the services' `index`. */
  private readonly states: State[] = [];
  private readonly incidents: Incident[];
  private incident: Incident | undefined;

  constructor(
    seed: number,
    readonly tree: Tree,
    plan: Plan,
  ) {
    const name = tree.services[0]?.name;
    const slow = createRandom(seed, `noise ${name}`);
    this.random = new Dice(seed, `requests ${name}`);
    this.traffic = noise(slow, NOISE.traffic);
    this.incidents = plan.incidents.filter((incident) => incident.tree === tree);
    for (const service of tree.services) {
      const times = (events: { service: Service; at: number }[]): number[] =>
        events.filter((event) => event.service === service).map(({ at }) => at);
      this.states.push({
        service,
        latency: noise(slow, NOISE.latency),
        errors: noise(slow, NOISE.errors),
        slowness: 1,
        failure: 0,
        version: 1,
        deploys: [-1, ...times(plan.deploys), Number.POSITIVE_INFINITY],
        blips: [...times(plan.blips), Number.POSITIVE_INFINITY],
      });
    }
  }

  /** Plays one in `weight` of the minute's traces, as a sampler would keep them. */
  play(minute: number, weight: number, sink: Sink): void {
    const { tree, random } = this;
    const load = loadAt(tree, minute);
    const nightly = isNightly(tree, minute);
    for (const state of this.states) {
      state.slowness = state.latency() * (nightly ? 1.4 : 1 + 0.15 * (load - 1));
      state.failure = state.errors() * state.service.failure;
      while ((state.blips[0] as number) + BLIP.minutes < minute) state.blips.shift();
    }
    this.incident = this.incidents.find(({ start, end }) => start < minute + 1 && minute < end);
    const drop = this.incident && KINDS[this.incident.kind].signal === 'traffic' ? this.incident : undefined;

    const perMinute = (tree.rate * 60 * load * this.traffic()) / weight;
    const gap = (): number => -Math.log(1 - random.fraction()) / perMinute;
    for (let at = minute + gap(); at < minute + 1; at += gap()) {
      if (drop && strengthAt(drop, at) > 0 && !random.chance(drop.effect)) continue;
      sink(this.request(tree.services[0] as Service, at), at, weight);
    }
  }

  private request(service: Service, at: number): Request {
    const { random } = this;
    const state = this.states[service.index] as State;
    while ((state.deploys[1] as number) <= at) {
      state.deploys.shift();
      state.version++;
    }
    const isHeavy = random.chance(HEAVY.share);
    const factor =
      (isHeavy ? HEAVY.factor : 1) *
      (random.chance(FREAK.share) ? FREAK.factor : 1) *
      (at - (state.deploys[0] as number) < WARM_UP.minutes ? WARM_UP.factor : 1);
    const sinceBlip = at - (state.blips[0] as number);
    const request: Request = {
      service,
      version: state.version,
      zone: Math.floor(random.fraction() * ZONES.length),
      isHeavy,
      ms: random.logNormal(service.ms * state.slowness * factor, service.sigma),
      failed: random.chance(sinceBlip >= 0 && sinceBlip < BLIP.minutes ? BLIP.share : state.failure),
      exception: undefined,
      query: undefined,
      calls: [],
    };
    if (request.failed && random.chance(0.5)) request.exception = 'TimeoutError';
    if (service.databaseMs !== undefined) {
      request.query = {
        ms: random.logNormal(service.databaseMs * state.slowness, DATABASE_SIGMA),
        failed: false,
      };
      request.ms += request.query.ms;
    }
    for (const { callee, share, passes } of service.calls) {
      if (!random.chance(share)) continue;
      const call = this.request(callee, at);
      request.calls.push(call);
      request.ms += call.ms;
      if (call.failed && random.chance(passes)) request.failed = true;
    }
    if (this.incident?.origin === service) this.harm(request, this.incident, at);
    return request;
  }

  private harm(request: Request, incident: Incident, at: number): void {
    const { kind, cause, zone, effect, start } = incident;
    const strength = cause === 'zone' && request.zone !== zone ? 0 : effect * strengthAt(incident, at);
    const query = cause === 'database' ? request.query : undefined;
    if (KINDS[kind].signal === 'latency') {
      if (query) query.ms += request.ms * strength;
      request.ms *= 1 + strength;
    } else if (KINDS[kind].signal === 'errors' && this.random.chance(strength)) {
      request.failed = true;
      if (query) query.failed = true;
      if (cause === 'exception') request.exception = exceptionOf(start);
    }
  }
}

/** A type that only the incident with this start throws. It has no digits, which grouping might fold. */
export function exceptionOf(start: number): string {
  return `Broken${[...String(Math.floor(start))].map((digit) => 'ABCDEFGHIJ'[Number(digit)]).join('')}Error`;
}
