import { execFile } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { demoObjectives } from '../../src/demo/objectives.ts';
import type { OtlpSignalName } from '../../src/otlp/signals.ts';
import type { Origin } from '../../src/profiles/upload.ts';
import type { Status } from '../../src/system/answers.ts';
import { readJson, readText } from '../http.ts';
import { sendAll, sendProfile } from '../send.ts';
import { type Side, settle } from '../side.ts';
import { using } from '../stores.ts';
import { subjects } from '../subjects.ts';
import { startTruespan } from '../truespan.ts';
import type { Dataset, Workload } from '../workload.ts';

export interface Contents {
  workloads: Record<OtlpSignalName, Workload>;
  profiles: { origin: Origin; plain: Buffer }[];
  /** A trouble in the spans, for the analysis of causes. */
  problem: { service: string; sinceMs: number };
}

type Datasets = Record<OtlpSignalName, Dataset>;

export interface OpenStore extends Side {
  datasets: Datasets;
}

/** Makes a store in which every read has something to find: each signal, objectives, rules, a view and a problem. */
export async function fillStore(folder: string, contents: Contents): Promise<void> {
  const store = join(folder, 'truespan');
  for (const path of [`${store}.json`, store]) await rm(path, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await using(startTruespan(store, 'spans'), async (side) => {
    await send(side, contents);
    await saveState(side.readUrl, contents.problem.service);
    await settle(side, 2000);
  });
  const { service, sinceMs } = contents.problem;
  const planter = [...process.execArgv, fileURLToPath(import.meta.resolve('./plant-problem.ts'))];
  await promisify(execFile)(process.execPath, [...planter, store, service, String(sinceMs)]);
  const datasets = Object.entries(contents.workloads).map(([signal, { dataset }]) => [signal, dataset]);
  await writeFile(`${store}.json`, JSON.stringify(Object.fromEntries(datasets)));
}

export async function openStore(folder: string): Promise<OpenStore> {
  const store = join(folder, 'truespan');
  const datasets: Datasets = JSON.parse(await readFile(`${store}.json`, 'utf8'));
  return { ...(await startTruespan(store, 'spans')), datasets };
}

async function send(side: Side, { workloads, profiles }: Contents): Promise<void> {
  for (const { signal } of Object.values(subjects)) {
    console.error(`Sending ${workloads[signal].dataset.records} records of ${signal}`);
    await sendAll(side, workloads[signal].requests, { signal, transport: 'protobuf', concurrency: 10 });
  }
  for (const { origin, plain } of profiles) await sendProfile(side, origin, plain);
  await side.flush();
  const { tables } = (await readJson<Status>(`${side.readUrl}/api/status`)).storage;
  for (const { signal, table } of Object.values(subjects)) {
    const [sent, stored] = [
      workloads[signal].dataset.records,
      tables.find(({ name }) => name === table)?.rows,
    ];
    if (stored !== sent)
      throw new Error(`${sent} records of ${signal} were sent, but ${stored} were stored.`);
  }
}

async function saveState(url: string, service: string): Promise<void> {
  const saved = {
    views: [{ name: 'Failures', page: '/search', parameters: { q: 'status:error' } }],
    slos: [{ name: 'Up', service, type: 'availability', target: 99 }, ...demoObjectives.slos],
    alerts: demoObjectives.rules,
  };
  for (const [kind, bodies] of Object.entries(saved))
    for (const body of bodies) await readText(`${url}/api/${kind}`, body);
}
