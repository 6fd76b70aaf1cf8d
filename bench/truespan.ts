import type { Status } from '../src/system/answers.ts';
import { freePorts } from '../test/support/clickhouse-node-ports.ts';
import { readJson, readText } from './http.ts';
import { inProject } from './paths.ts';
import { startProgram } from './processes.ts';
import type { Side } from './side.ts';

/** The built product, with its default settings. */
export async function startTruespan(directory: string, rawTable: string): Promise<Side> {
  const ports = await freePorts('http', 'grpc');
  const url = `http://127.0.0.1:${ports.http}`;
  const flags = ['--data-dir', directory, '--port', String(ports.http), '--grpc-port', String(ports.grpc)];
  const server = await startProgram({
    command: process.execPath,
    args: [inProject('bin/truespan.js'), 'serve', ...flags],
    probe: () => readText(`${url}/readyz`),
  });
  return {
    pids: [server.pid],
    otlpUrl: url,
    grpcUrl: `http://127.0.0.1:${ports.grpc}`,
    readUrl: url,
    stop: server.stop,
    async flush() {
      await readText(`${url}/api/flush`, '');
    },
    async storage() {
      const { storage } = await readJson<Status>(`${url}/api/status`);
      const { bytes, activeMerges, tables, problem } = storage;
      if (bytes === null || activeMerges === null) throw new Error(`Truespan's storage is down: ${problem}`);
      return { bytes, activeMerges, records: tables.find((table) => table.name === rawTable)?.rows ?? 0 };
    },
  };
}
