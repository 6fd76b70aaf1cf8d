import { findGroups } from '../exceptions/groups.ts';
import {
  add,
  days,
  fromMillis,
  type Instant,
  inSeconds,
  length,
  minutes,
  subtract,
  type Window,
} from '../time/time.ts';
import { harmOf, type Pair, type Symptom } from './figures.ts';
import { LOOK_BACK, type Scene, type Suspect } from './scene.ts';
import { figure } from './wording.ts';

const LEAST_OCCURRENCES = 3;
const LEAST_PART = 0.3;
/** An exception was absent, and not just unlucky, from requests among which this many were to be expected. */
const MISSED = 5;

/** One that a deploy did not bring comes ahead of that deploy. */
const SCORES = { apartFromDeploy: 0.82, explains: 0.65, rare: 0.3 };

/** The most frequent group of exceptions that was first seen in a problem, or in the hours that led up to it. */
export async function suspectException(
  scene: Scene,
  { service, symptom, own }: { service: string; symptom: Symptom | undefined; own: Pair },
  deployedAt: Instant | undefined,
): Promise<Suspect | undefined> {
  const { reading, storage } = scene.sources;
  const { before, during } = scene.windows;
  const window = { from: subtract(during.from, LOOK_BACK), to: during.to };
  const scope = { window, env: scene.envs, resolution: { step: minutes(1) } };
  const { groups } = await scene.noted(
    findGroups(reading, storage, scope, { service: [service], onlyNew: true, limit: 10 }),
  );
  for (const { id, type, message, points, overflow } of groups) {
    const countIn = ({ from, to }: Window): number =>
      points.reduce((sum, { time, count }) => {
        const at = fromMillis(Date.parse(time));
        return from <= at && at < to ? sum + count : sum;
      }, 0);
    const count = countIn(during);
    if (overflow || count < LEAST_OCCURRENCES || own.before.calls === 0) continue;
    const share = count / own.during.calls;
    const shareBefore = countIn(before) / own.before.calls;
    const first = fromMillis(Date.parse((points.find((point) => point.count > 0) as { time: string }).time));
    const wasAbsentFrom = async (from: Instant): Promise<boolean> =>
      from < first && share * (await scene.measure(service, { from, to: first })).calls >= MISSED;
    // Everything about a young service is new, so it must have been rare before, or absent for long.
    if (3 * shareBefore > share && !(await wasAbsentFrom(subtract(first, days(1))))) continue;
    const explains =
      symptom === 'errors' && count >= LEAST_PART * harmOf(symptom, own) && share > 1.25 * shareBefore;
    const isApart =
      explains && deployedAt !== undefined && (await wasAbsentFrom(add(deployedAt, minutes(1))));
    const span = Math.round(inSeconds(length(during)) / 60);
    return {
      kind: 'exception',
      service,
      subject: type,
      title: `${service} throws a new ${type || 'exception'}`,
      score: SCORES[isApart ? 'apartFromDeploy' : explains ? 'explains' : 'rare'],
      evidence: [
        {
          text: `It is new, and occurred ${figure(count)} times in ${span} minutes of the problem${message ? `: ${message}` : '.'}`,
          link: scene.link('/exception', { id, service }, window),
        },
      ],
    };
  }
  return undefined;
}
