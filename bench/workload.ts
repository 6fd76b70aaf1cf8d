import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { signals } from '../src/otlp/signals.ts';
import { type Dataset, generateWorkload, type Recipe, type Workload } from './generate.ts';
import { inProject } from './paths.ts';
import { repeatWorkload } from './repeat.ts';
import type { Subject } from './subject.ts';

export type { Dataset, Recipe, Workload };

interface CacheIndex {
  generator: string;
  madeMs: number;
  dataset: Dataset;
  lengths: number[];
}

/** Later, the data would have left the day that some routes look at. */
const MAX_AGE_MS = 18 * 3_600_000;

const digests = new Map<Subject, string>();

/** Of a sample of what it makes, not of its code, so that tidying the demo does not cost minutes of generating. */
function digestOf(subject: Subject): string {
  if (!digests.has(subject)) {
    const hash = createHash('sha256');
    for (const { body } of subject.generate(20_000, 1000, { hours: 1, nowMs: Date.UTC(2026, 0, 1) }))
      hash.update(body);
    digests.set(subject, hash.digest('hex'));
  }
  return digests.get(subject) as string;
}

function nameOf({ subject, records, requestSize, encoding = 'protobuf', ...more }: Recipe): string {
  const { hours, services, repeats = 1 } = more;
  const traffic = [
    hours && `${hours.toPrecision(3)}h`,
    services && `${services}-services`,
    repeats > 1 && `${repeats}-times`,
  ];
  return [subject.signal, records, requestSize, encoding, ...traffic].filter(Boolean).join('-');
}

const stemOf = (recipe: Recipe): string => inProject(`.cache/workloads/${nameOf(recipe)}`);

async function make({ repeats = 1, ...recipe }: Recipe, stale: boolean): Promise<Workload> {
  if (repeats === 1) return generateWorkload(recipe);
  const once = await loadWorkload({ ...recipe, records: Math.ceil(recipe.records / repeats) }, stale);
  return repeatWorkload(once, signals[recipe.subject.signal].request, repeats);
}

/** Generates the workload, unless the cache has a recent one from the same generator. With `stale`, any will do. */
export async function prepareWorkload(recipe: Recipe, stale = false): Promise<CacheIndex> {
  const stem = stemOf(recipe);
  let reason = 'it is not in the cache';
  if (existsSync(`${stem}.json`)) {
    const index: CacheIndex = JSON.parse(await readFile(`${stem}.json`, 'utf8'));
    const isOld = Date.now() - index.madeMs > MAX_AGE_MS;
    if (stale || (!isOld && index.generator === digestOf(recipe.subject))) return index;
    reason = `${isOld ? 'it is too old' : 'its generator has changed'} (--stale would use it)`;
  }
  console.error(`Generating ${nameOf(recipe)}: ${reason}`);
  const madeMs = Date.now();
  const { dataset, requests } = await make(recipe, stale);
  const lengths = requests.map((request) => request.length);
  const index: CacheIndex = { generator: digestOf(recipe.subject), madeMs, dataset, lengths };
  await mkdir(dirname(stem), { recursive: true });
  // The index vouches for the data, so it is absent while the data is written.
  await rm(`${stem}.json`, { force: true });
  await writeFile(`${stem}.gz`, requests, { flush: true });
  await writeFile(`${stem}.new`, JSON.stringify(index));
  await rename(`${stem}.new`, `${stem}.json`);
  return index;
}

export async function loadWorkload(recipe: Recipe, stale = false): Promise<Workload> {
  const { dataset, lengths } = await prepareWorkload(recipe, stale);
  // Piece by piece, because the whole file can be larger than one read may be.
  const file = await open(`${stemOf(recipe)}.gz`);
  const requests = lengths.map((length) => Buffer.allocUnsafe(length));
  for (const request of requests) await file.read(request);
  await file.close();
  return { dataset, requests };
}
