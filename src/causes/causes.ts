import type { Meta } from '../api/meta.ts';
import type { TopologyAnswer } from '../dependencies/answers.ts';
import { findTopology } from '../dependencies/topology.ts';
import type { TrackedProblem } from '../problems/answers.ts';
import {
  add,
  earliest,
  floorTo,
  fromMillis,
  type Instant,
  isEmpty,
  latest,
  minutes,
  subtract,
  type Window,
} from '../time/time.ts';
import type { Red } from '../traces/answers.ts';
import type { CausesAnswer, Hypothesis } from './answers.ts';
import { suspectAttribute } from './attributes.ts';
import { type Blame, blameCaller, blameDependency } from './dependencies.ts';
import { suspectDeploy } from './deploys.ts';
import { suspectException } from './exceptions.ts';
import { hasWorsened, levelOf, type Pair, type Symptom } from './figures.ts';
import { formatWindow, Scene, type Sources, type Suspect } from './scene.ts';

const MOST_EXAMINED = minutes(30);
/** A problem ends only after about this long without trouble. */
const RECOVERY = minutes(5);
const MOST_HOPS = 6;
const STRONG = 0.5;
/** New work in a deploy, or trouble in one zone or pod alone, cannot be the effect of a dependency. */
const NO_EFFECT = 0.9;
const SYMPTOMS: Symptom[] = ['errors', 'latency'];

type Subject = Pick<TrackedProblem, 'kind' | 'service' | 'env' | 'startedAt' | 'resolved'>;

/** What may have caused a problem, likeliest first. It compares the problem's first half hour with the time before. */
export async function findCauses(sources: Sources, problem: Subject): Promise<CausesAnswer> {
  const { reading } = sources;
  const { service, env, kind } = problem;
  const during = windowOf(problem, reading.now);
  if (service === undefined || isEmpty(during)) {
    const why = service === undefined ? 'This problem names no service' : 'This problem is not a minute old';
    return {
      meta: reading.meta(during, [], { warnings: [`${why}, so nothing was compared.`] }),
      hypotheses: [],
    };
  }

  const { scene, own, symptom } = await setScene(sources, { service, env, kind, during });
  const topology =
    symptom || kind === 'traffic'
      ? await scene.onBoth((window) => scene.noted(findTopology(reading, { window, env: scene.envs })))
      : undefined;
  const suspects = await follow(scene, topology, { service, symptom, own }, [service]);
  return {
    meta: describeSources(scene),
    compared: { before: formatWindow(scene.windows.before), during: formatWindow(during) },
    // A new exception does not explain itself.
    hypotheses: rank(suspects.filter((each) => !(each.kind === kind && each.service === service))),
  };
}

function windowOf({ startedAt, resolved }: Subject, now: Instant): Window {
  const minuteOf = (time: Instant): Instant => floorTo(time, minutes(1));
  const from = minuteOf(fromMillis(Date.parse(startedAt)));
  // A user may resolve a problem that goes on, so only a detector's word ends the window.
  const closed = resolved?.byUser === false ? fromMillis(Date.parse(resolved.at)) : undefined;
  const end =
    closed === undefined ? now : earliest(now, latest(subtract(closed, RECOVERY), add(from, RECOVERY)));
  return { from, to: earliest(minuteOf(end), add(from, MOST_EXAMINED)) };
}

interface Stop {
  service: string;
  /** Undefined when the service's requests neither fail more nor take longer. */
  symptom: Symptom | undefined;
  own: Pair<Red>;
}

/** Takes the healthier of the two hours before, since one of them may hold an earlier problem or the foot of a ramp. */
async function setScene(
  sources: Sources,
  { service, env, kind, during }: { service: string; env: string | undefined; kind: string; during: Window },
): Promise<Omit<Stop, 'service'> & { scene: Scene }> {
  const look = async (from: number, to: number): Promise<{ scene: Scene; own: Pair<Red> }> => {
    const before = { from: subtract(during.from, minutes(from)), to: subtract(during.from, minutes(to)) };
    const scene = new Scene(sources, env, { before, during });
    return { scene, own: await scene.compare(service) };
  };
  const near = await look(kind === 'traffic' ? 15 : 60, 2);
  if (kind === 'traffic') return { ...near, symptom: undefined };
  const symptom =
    SYMPTOMS.find((each) => each === kind) ?? SYMPTOMS.find((each) => hasWorsened(each, near.own));
  if (symptom === undefined) return { ...near, symptom };
  const far = await look(120, 60);
  const isBetter =
    far.own.before.calls >= near.own.before.calls / 4 &&
    levelOf(symptom, far.own.before) < 0.95 * levelOf(symptom, near.own.before) &&
    hasWorsened(symptom, { before: far.own.before, during: near.own.before });
  return { ...(isBetter ? far : near), symptom };
}

/** The suspects at a service, and at each neighbour to which the blame passes. */
async function follow(
  scene: Scene,
  topology: Pair<TopologyAnswer> | undefined,
  stop: Stop,
  path: string[],
): Promise<Suspect[]> {
  const { service, symptom, own } = stop;
  const deploy = await suspectDeploy(scene, service, symptom);
  const isComparable = own.before.calls > 0 && own.during.calls > 0;
  const attribute =
    symptom && isComparable
      ? await suspectAttribute(scene, { service, symptom, own }, deploy !== undefined)
      : undefined;
  const local = [deploy, attribute, await suspectException(scene, stop, deploy?.time)].filter(
    (each) => each !== undefined,
  );

  const blame: Blame | undefined =
    topology &&
    (symptom
      ? blameDependency(scene, topology, { service, symptom, own })
      : blameCaller(scene, topology, stop));
  if (blame === undefined) return local;
  const { next, suspect } = blame;
  const further =
    next === undefined || path.includes(next) || path.length > MOST_HOPS
      ? []
      : await follow(scene, topology, { service: next, symptom, own: await scene.compare(next) }, [
          ...path,
          next,
        ]);
  // What is seen where the trouble only passes through is more likely its effect than its cause.
  const passing = (each: Suspect): Suspect =>
    each.score >= NO_EFFECT ? each : { ...each, score: each.score / 2 };
  const isPassedOn = further.some(({ kind }) => kind === suspect.kind);
  // An attribute here would only say which requests call the service that is to blame.
  const kept = local.filter(
    ({ kind, score }) => kind !== 'attribute' || next === undefined || score >= NO_EFFECT,
  );
  return [...further, isPassedOn ? passing(suspect) : suspect, ...kept.map(passing)];
}

function rank(suspects: Suspect[]): Hypothesis[] {
  let cited = 0;
  return suspects
    .toSorted((a, b) => b.score - a.score)
    .map(({ score, time: _time, evidence, ...suspect }) => ({
      ...suspect,
      support: score >= STRONG ? 'strong' : 'weak',
      evidence: evidence.map((item) => ({ id: `E${++cited}`, ...item })),
    }));
}

function describeSources({ sources: { reading }, metas, whole }: Scene): Meta {
  const tables = metas.flatMap((meta) => meta.tables).map((name) => ({ name }));
  const meta = reading.meta(whole, tables, {
    population: 'entry spans for services, calling spans for the rest',
    estimated: metas.some(({ estimated }) => estimated),
    partial: metas.some(({ partial }) => partial),
  });
  // The other warnings of the parts are about lists that are not shown here.
  const lacking = metas.filter(({ partial }) => partial).flatMap(({ warnings }) => warnings);
  return { ...meta, warnings: [...new Set([...lacking, ...meta.warnings])] };
}
