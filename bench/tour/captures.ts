import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readOtlpFile } from '../../src/otlp/files.ts';
import { shiftTimestamps, type TimeRange, widen } from '../../src/otlp/shift.ts';
import { type OtlpSignalName, signals } from '../../src/otlp/signals.ts';
import { expandPprof, withTime } from '../../src/profiles/pprof-file.ts';
import { fromMillis } from '../../src/time/time.ts';
import { compress } from '../generate.ts';
import type { Workload } from '../workload.ts';
import type { Contents } from './store.ts';

/** docs/contributing.md says where to get them. */
const FILES: Record<OtlpSignalName, string[]> = {
  traces: ['demo-traces.binpb.zst'],
  logs: ['demo-logs.jsonl'],
  metrics: ['host-metrics.binpb.zst', 'demo-metrics.jsonl'],
};

/** The public captures in their own requests, each file moved in time to end a quarter of an hour ago. */
export async function captureContents(folder: string): Promise<Contents> {
  const endMs = Date.now() - 900_000;
  const [traces, logs, metrics] = [
    await workloadOf(folder, 'traces', endMs),
    await workloadOf(folder, 'logs', endMs),
    await workloadOf(folder, 'metrics', endMs),
  ];
  const profiles = ['cpu', 'heap'].map(async (type) => ({
    origin: { service: 'oteldb', type },
    plain: withTime(
      expandPprof(await readFile(join(folder, 'pprof', `${type}.pb.gz`))),
      fromMillis(endMs - 60_000),
    ),
  }));
  return {
    workloads: { traces, logs, metrics },
    profiles: await Promise.all(profiles),
    problem: { service: 'frontend', sinceMs: endMs - 120_000 },
  };
}

async function workloadOf(folder: string, signal: OtlpSignalName, toMs: number): Promise<Workload> {
  const dataset = { records: 0, samples: 0, fromMs: toMs, toMs, traceIds: [] };
  const requests: Buffer[] = [];
  for (const name of FILES[signal]) {
    const bodies: Buffer[] = [];
    let times: TimeRange | undefined;
    for await (const entry of readOtlpFile(join(folder, 'otlp', name))) {
      if ('problem' in entry) throw new Error(`${name}: ${entry.problem}`);
      bodies.push(Buffer.from(entry.request));
      dataset.records += entry.records;
      if (entry.times) times = widen(times, entry.times);
    }
    const { earliest, newest } = times as TimeRange;
    dataset.fromMs = Math.min(dataset.fromMs, toMs - Math.ceil(Number(newest - earliest) / 1e6));
    for (const body of bodies) {
      shiftTimestamps(body, signals[signal].request, fromMillis(toMs) - newest);
      requests.push(await compress(body));
    }
  }
  return { dataset, requests };
}
