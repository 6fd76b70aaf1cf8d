import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { OtlpSignalName } from '../src/otlp/signals.ts';
import { freePorts } from '../test/support/clickhouse-node-ports.ts';
import { readText } from './http.ts';
import { inProject } from './paths.ts';
import { startProgram } from './processes.ts';
import type { Side } from './side.ts';

/** The newest releases that Go 1.26 builds. `rows` and the rest name the program's own metrics. */
const PROGRAMS = {
  metrics: {
    title: 'VictoriaMetrics',
    name: 'victoria-metrics',
    version: 'v1.151.0',
    otlpPath: '/opentelemetry',
    rows: 'vm_rows{type="storage/',
    bytes: 'vm_data_size_bytes{',
    merges: 'vm_active_merges{',
  },
  logs: {
    title: 'VictoriaLogs',
    name: 'victoria-logs',
    version: 'v1.52.5',
    otlpPath: '/insert/opentelemetry',
    rows: 'vl_storage_rows{',
    bytes: 'vl_data_size_bytes{',
    merges: 'vl_active_merges{',
  },
};

type Program = (typeof PROGRAMS)['logs'];

export function victoriaFor(signal: OtlpSignalName): Program | undefined {
  return signal === 'traces' ? undefined : PROGRAMS[signal];
}

/** One node with its defaults, but for Truespan's retention. It takes OTLP itself, with no Collector. */
export async function startVictoria(directory: string, signal: OtlpSignalName): Promise<Side> {
  const program = victoriaFor(signal) as Program;
  const address = `127.0.0.1:${(await freePorts('http')).http}`;
  const url = `http://${address}`;
  const server = await startProgram({
    command: build(program),
    args: [
      `-storageDataPath=${directory}`,
      `-httpListenAddr=${address}`,
      '-retentionPeriod=30d',
      '-loggerLevel=ERROR',
    ],
    probe: () => readText(`${url}/health`),
  });
  return {
    pids: [server.pid],
    otlpUrl: url + program.otlpPath,
    readUrl: url,
    countsSamples: true,
    stop: server.stop,
    async flush() {
      await readText(`${url}/internal/force_flush`, '');
    },
    async storage() {
      const lines = (await readText(`${url}/metrics`)).split('\n');
      const sumOf = (start: string): number =>
        lines
          .filter((line) => line.startsWith(start))
          .reduce((sum, line) => sum + Number(line.split(' ')[1]), 0);
      return {
        records: sumOf(program.rows),
        bytes: sumOf(program.bytes),
        activeMerges: sumOf(program.merges),
      };
    },
  };
}

function build({ title, name, version }: Program): string {
  const folder = inProject(`.cache/${name}-${version}`);
  if (!existsSync(`${folder}/${name}`)) {
    console.error(`Building ${title} with Go (--only truespan,peer runs without it)`);
    execFileSync('go', ['install', `github.com/VictoriaMetrics/${title}/app/${name}@${version}`], {
      env: { ...process.env, GOBIN: folder },
      stdio: ['ignore', 2, 2],
    });
  }
  return `${folder}/${name}`;
}
