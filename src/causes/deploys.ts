import { findChanges } from '../changes/changes.ts';
import { type Deploy, findDeploys } from '../changes/deploys.ts';
import { term } from '../search/write.ts';
import { formatInstant } from '../time/text.ts';
import {
  add,
  earliest,
  hours,
  inSeconds,
  length,
  minutes,
  subtract,
  toMillis,
  type Window,
} from '../time/time.ts';
import { harmOf, hasWorsened, levelOf, type Pair, type Symptom } from './figures.ts';
import { risesFromZero } from './onset.ts';
import { type Evidence, LOOK_BACK, type Scene, type Suspect } from './scene.ts';
import { describeChange, describeLevel } from './wording.ts';

/** The start of a problem is an estimate, good to a few minutes, and to less where requests are few. */
const NEAR = minutes(5);
const LOOK_AHEAD = minutes(15);
const MOST_EXAMINED = 3;
/** The service is known to be worse, so its versions need only agree. */
const SURE_OF_VERSIONS = 2;

/** A deploy that brings new work explains even a slow dependency. */
const BRINGS_WORK = 0.95;

/** The deploy of a service that best fits a problem. One after which the service ran as before is not a suspect. */
export async function suspectDeploy(
  scene: Scene,
  service: string,
  symptom: Symptom | undefined,
): Promise<Suspect | undefined> {
  const { from: start, to } = scene.windows.during;
  const window = symptom
    ? { from: subtract(start, LOOK_BACK), to: earliest(to, add(start, LOOK_AHEAD)) }
    : { from: subtract(start, NEAR), to: earliest(to, add(start, NEAR)) };
  const { deploys } = await scene.noted(
    findDeploys(scene.sources.reading, { window, service, env: scene.env }),
  );
  const nearestFirst = deploys.toSorted(
    (a, b) => Math.abs(Number(a.time - start)) - Math.abs(Number(b.time - start)),
  );
  for (const deploy of nearestFirst.slice(0, MOST_EXAMINED)) {
    const suspect = symptom ? await examine(scene, deploy, symptom) : toSuspect(scene, deploy, 0.6, []);
    if (suspect) return suspect;
  }
  return undefined;
}

async function examine(scene: Scene, deploy: Deploy, symptom: Symptom): Promise<Suspect | undefined> {
  const { service, time, version, previousVersion } = deploy;
  const { during } = scene.windows;
  const ofVersion = (name: string, window: Window) => scene.measure(service, window, term('version', name));
  const [old, now] = await Promise.all([
    ofVersion(previousVersion, { from: subtract(time, hours(1)), to: during.to }),
    ofVersion(version, during),
  ]);
  const versions = { before: old, during: now };
  if (!hasWorsened(symptom, versions, SURE_OF_VERSIONS)) return undefined;
  const halfway = (levelOf(symptom, old) + levelOf(symptom, now)) / 2;

  // If the old version was already this bad, the deploy came after the trouble, and may be meant to end it.
  if (time > during.from) {
    const last = await ofVersion(previousVersion, { from: during.from, to: time });
    if (levelOf(symptom, last) > halfway && hasWorsened(symptom, { before: old, during: last }))
      return undefined;
  }

  const link = changesLink(scene, deploy);
  const worse = {
    text: `From ${previousVersion} to ${version}, ${describeChange(symptom, versions)}.`,
    link,
  };
  if (time < during.from) {
    const gap = { from: time, to: during.from };
    const atFirst = await ofVersion(version, gap);
    const ranWell =
      levelOf(symptom, atFirst) < halfway && hasWorsened(symptom, { before: atFirst, during: now });
    if (ranWell || length(gap) > LOOK_AHEAD) {
      if (!(await worsenedSince(scene, deploy, symptom))) return undefined;
      const text = `The worsening dates from the deploy. Until the problem began, ${version} was at ${describeLevel(symptom, atFirst)}.`;
      return toSuspect(scene, deploy, 0.45, [worse, { text, link }]);
    }
  }

  const { findings, bringsWork } = await readChanges(scene, deploy, symptom, versions);
  return toSuspect(scene, deploy, bringsWork ? BRINGS_WORK : 0.8, [
    worse,
    ...findings.map((text) => ({ text, link })),
  ]);
}

async function worsenedSince(scene: Scene, { service, time }: Deploy, symptom: Symptom): Promise<boolean> {
  const points = await scene.byMinute(service, {
    from: subtract(time, hours(1)),
    to: scene.windows.during.to,
  });
  const minuteOf = (start: string): number => (Date.parse(start) - toMillis(time)) / 60_000 + 0.5;
  return risesFromZero(
    symptom,
    points.map((point) => ({ ...point, minute: minuteOf(point.time) })),
  );
}

/** What differs between the versions, and whether that is work which the old one did not do. */
async function readChanges(
  scene: Scene,
  { service, env, time, version, previousVersion }: Deploy,
  symptom: Symptom,
  versions: Pair,
): Promise<{ findings: string[]; bringsWork: boolean }> {
  const { findings } = await scene.noted(
    findChanges(scene.sources.reading, {
      service,
      env,
      window: aroundDeploy(scene, time),
      by: 'versions',
      version,
      baselineVersion: previousVersion,
      deployedAt: time,
    }),
  );
  const addedMs = harmOf('latency', versions) / versions.during.calls;
  const bringsWork = findings.some(
    ({ kind, change, unit, addedMs: itsMs }) =>
      ['statement', 'dependency', 'operation'].includes(kind) &&
      (change === 'new' || (change === 'more' && unit === 'count')) &&
      (symptom === 'errors' || itsMs >= 0.3 * addedMs),
  );
  return {
    findings: findings
      .slice(0, 2)
      .map(({ sentence, subject }) => `${sentence.replace(/\.$/, '')}: ${subject.slice(0, 300)}`),
    bringsWork,
  };
}

function aroundDeploy(scene: Scene, time: Deploy['time']): Window {
  return { from: subtract(time, minutes(30)), to: scene.windows.during.to };
}

function changesLink(scene: Scene, { service, version, time }: Deploy): Evidence['link'] {
  return scene.link(
    '/changes',
    { service, version, deployedAt: formatInstant(time) },
    aroundDeploy(scene, time),
  );
}

function toSuspect(scene: Scene, deploy: Deploy, score: number, more: Evidence[]): Suspect {
  const { service, version, previousVersion, time } = deploy;
  const lead = Math.round(inSeconds(length({ from: time, to: scene.windows.during.from })) / 60);
  const when = lead >= 2 ? `${lead} minutes before the problem began` : 'at about the time the problem began';
  return {
    kind: 'deploy',
    service,
    subject: version,
    title: `${service} ${version} was deployed`,
    score,
    time,
    evidence: [
      { text: `${version} replaced ${previousVersion} ${when}.`, link: changesLink(scene, deploy) },
      ...more,
    ],
  };
}
