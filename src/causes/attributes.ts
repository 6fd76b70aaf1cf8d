import { term } from '../search/write.ts';
import type { Finding } from '../traces/analysis/answers.ts';
import { findOutliers } from '../traces/analysis/outliers.ts';
import type { Red } from '../traces/answers.ts';
import { hasWorsened, levelOf, type Pair, type Symptom, without } from './figures.ts';
import type { Scene, Suspect } from './scene.ts';
import { describeChange, percent } from './wording.ts';

const MOST_EXAMINED = 4;
/** The other requests may have worsened by at most this part of what those with the value did. */
const MOST_ELSEWHERE = 1 / 3;

/** Where a fault lies says more than what it touches: a zone is a cause, and an endpoint only a place to look. */
const SCORES: Record<Finding['place'], number> = { resource: 0.9, span: 0.7, field: 0.35 };

/**
 * The value that marks the requests which got worse. A value that is common among failed or slow requests may always
 * have been, so each is checked against the time before. With `afterDeploy`, new values are put down to the deploy.
 */
export async function suspectAttribute(
  scene: Scene,
  { service, symptom, own }: { service: string; symptom: Symptom; own: Pair<Red> },
  afterDeploy: boolean,
): Promise<Suspect | undefined> {
  const window = scene.windows.during;
  const slowMs = symptom === 'latency' ? own.before.quantilesMs?.['0.9']?.toPrecision(3) : undefined;
  const minMs = slowMs === undefined ? undefined : Number(slowMs);
  const { findings } = await scene.noted(
    findOutliers(
      scene.sources.reading,
      scene.requests(service, window),
      { window, minMs, errors: symptom === 'errors' },
      { limit: MOST_EXAMINED },
    ),
  );
  for (const { place, key, value, selected, rest, same } of findings) {
    const filter = term(place === 'field' ? key : `${place}.${key}`, value);
    const marked = await scene.compare(service, filter);
    const isNew = marked.before.calls === 0;
    if (afterDeploy && (key === 'version' || (isNew && place === 'resource'))) continue;
    const those = { before: isNew ? own.before : marked.before, during: marked.during };
    const others = { before: without(own.before, marked.before), during: without(own.during, marked.during) };
    if (!hasWorsened(symptom, those) || rise(symptom, others) > MOST_ELSEWHERE * rise(symptom, those))
      continue;

    const names = same.slice(0, 3).map((trait) => `${trait.key}=${trait.value}`);
    const alike = names.length > 0 ? ` The very same requests have ${names.join(', ')}.` : '';
    const bad = symptom === 'errors' ? 'failed' : 'slow';
    const selection: Record<string, string> =
      minMs === undefined ? { errors: 'true' } : { minMs: `${minMs}` };
    return {
      kind: 'attribute',
      service,
      subject: `${key}=${value}`,
      title: `The trouble in ${service} is where ${key} is ${value}`,
      score: SCORES[place],
      evidence: [
        {
          text: `${percent(selected.share)} of the ${bad} requests have this value, and ${percent(rest.share)} of the others.${alike}`,
          link: scene.link('/outliers', { q: term('service', service), ...selection }),
        },
        {
          text: `With it, ${describeChange(symptom, those)}. Without it, ${describeChange(symptom, others)}.`,
          link: scene.search(service, filter, symptom === 'errors' && term('status', 'error')),
        },
      ],
    };
  }
  return undefined;
}

/** Latency is taken as a ratio, or a slowdown of everything would be laid on the endpoint that was slowest anyway. */
function rise(symptom: Symptom, { before, during }: Pair): number {
  const [was, is] = [levelOf(symptom, before), levelOf(symptom, during)];
  return symptom === 'errors' ? is - was : is / was - 1;
}
