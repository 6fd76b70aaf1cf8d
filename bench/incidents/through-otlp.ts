import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { SETTLE } from '../../src/anomalies/spells.ts';
import { Watcher } from '../../src/anomalies/watcher.ts';
import type { Hypothesis } from '../../src/causes/answers.ts';
import { findCauses } from '../../src/causes/causes.ts';
import { findProblems, getProblem } from '../../src/problems/problems.ts';
import type { Core } from '../../src/server/core.ts';
import { loadConfig } from '../../src/server/load-config.ts';
import { startTruespan, type Truespan } from '../../src/server/start.ts';
import { add, fromMillis, type Instant } from '../../src/time/time.ts';
import { TraceWriter } from './otlp.ts';
import type { Incident, Plan } from './plan.ts';
import { type Outcome, type Result, score } from './score.ts';
import { DELAY, type Setting, Simulation } from './simulation.ts';
import { exceptionOf } from './traffic.ts';
import { DAY, ZONES } from './world.ts';

const SPANS_A_REQUEST = 20_000;

export interface Pace {
  /** Simulated minutes between runs of the job. It judges every minute either way. */
  every: number;
  /** Minutes after a problem opens at which its causes are asked for. */
  causesAfter: number;
  onProgress?: (share: number) => void;
  onCauses?: (outcome: Outcome, hypotheses: Hypothesis[]) => void;
}

/** Sends the simulation to a new Truespan, runs its job by the simulation's clock, and scores the stored problems. */
export async function runThroughOtlp(setting: Setting, pace: Pace): Promise<Result> {
  const dataDir = await mkdtemp(join(tmpdir(), 'truespan-incidents-'));
  // The process's own job would judge by the real clock.
  const flags = { dataDir, port: 0, grpcPort: 0, retention: 'forever', anomalies: 'off' };
  const truespan = await startTruespan(loadConfig(flags, {}), pino({ level: 'error' }));
  try {
    return await play(truespan, new Simulation(setting), pace);
  } finally {
    await truespan.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}

async function play({ core, httpPort }: Truespan, simulation: Simulation, pace: Pace): Promise<Result> {
  const { trees, plan, period, wholeFrom } = simulation;
  const originMs = (Math.floor(Date.now() / 60_000 / DAY) - Math.ceil(period.to / DAY)) * DAY * 60_000;
  const clock = (minute: number): Instant => fromMillis(originMs + minute * 60_000);
  const writer = new TraceWriter(originMs);
  const watcher = new Watcher(core);

  for (let minute = 0; minute < period.to; minute++) {
    simulation.play(minute, writer.add);
    const end = minute + 1;
    const isDue = end > wholeFrom && (end % pace.every === 0 || end === period.to);
    if (writer.spans >= SPANS_A_REQUEST || isDue) await send(httpPort, writer.take());
    if (isDue) {
      await core.flush();
      await watcher.run(add(clock(end), SETTLE), undefined, clock(wholeFrom));
    }
    pace.onProgress?.(end / period.to);
  }

  const problems = await findProblems(core.storage, clock(period.to), {
    from: clock(0),
    to: clock(period.to),
  });
  const alarms = problems.map(({ id, kind, service = '', openedAt }) => {
    return { id, kind, service, opened: Math.floor((Date.parse(openedAt) - originMs) / 60_000) + DELAY };
  });
  const result = score(trees, plan, period, alarms);
  for (const outcome of result.outcomes.filter(({ incident }) => incident.cause !== 'none')) {
    const { alarm, incident } = outcome;
    const hypotheses = alarm ? await causesAt(core, alarm.id, clock(alarm.opened + pace.causesAfter)) : [];
    outcome.isCauseFirst = hypotheses[0] !== undefined && isTrueCause(hypotheses[0], incident, plan);
    if (alarm) pace.onCauses?.(outcome, hypotheses);
  }
  return result;
}

async function send(port: number, body: Buffer): Promise<void> {
  const headers = { 'content-type': 'application/x-protobuf' };
  const response = await fetch(`http://127.0.0.1:${port}/v1/traces`, { method: 'POST', headers, body });
  // An answer with a body tells of rejected spans.
  const answer = await response.text();
  if (!response.ok || answer !== '') throw new Error(`Spans were refused (${response.status}): ${answer}`);
}

async function causesAt(core: Core, id: string, now: Instant): Promise<Hypothesis[]> {
  const problem = await getProblem(core.storage, now, id);
  return (await findCauses({ ...core, reading: await core.begin('traces', now) }, problem)).hypotheses;
}

function isTrueCause({ kind, service, subject }: Hypothesis, incident: Incident, { deploys }: Plan): boolean {
  const { cause, origin, zone, start } = incident;
  const earlier = deploys.filter((deploy) => deploy.service === origin && deploy.at <= start);
  const truth = {
    deploy: ['deploy', `1.${earlier.length + 1}`],
    zone: ['attribute', `cloud.availability_zone=${ZONES[zone]}`],
    database: ['dependency', `${origin.name}-db`],
    callee: ['dependency', origin.name],
    exception: ['exception', exceptionOf(start)],
    none: [],
  }[cause];
  return kind === truth[0] && subject === truth[1] && service === incident.service.name;
}
