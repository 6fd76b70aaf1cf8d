import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { startClickHouseNode } from '../test/support/clickhouse-node.ts';
import { freePorts } from '../test/support/clickhouse-node-ports.ts';
import { exchange, readText } from './http.ts';
import { inProject } from './paths.ts';
import { startProgram } from './processes.ts';
import type { Side } from './side.ts';

const storageQuery = `
  SELECT
    sumIf(rows, match(table, '^otel_(traces|logs|metrics_.*)$')) AS records,
    sum(bytes_on_disk) AS bytes,
    (SELECT count() FROM system.merges) AS activeMerges
  FROM system.parts
  WHERE active AND database = 'otel'`;

/** Answers with one JSON object a line. */
export function queryPeer(
  url: string,
  sql: string,
  parameters: Record<string, string> = {},
): Promise<string> {
  const search = new URLSearchParams({ default_format: 'JSONEachRow' });
  for (const [name, value] of Object.entries(parameters)) search.set(`param_${name}`, value);
  return readText(`${url}/?${search}`, sql);
}

/** The Collector, and a ClickHouse server of the same engine that Truespan embeds. */
export async function startPeer(directory: string, batchRecords = 5000): Promise<Side> {
  const command = buildCollector();
  const node = await startClickHouseNode({ directory });
  const ports = await freePorts('otlp', 'grpc');
  const otlpUrl = `http://127.0.0.1:${ports.otlp}`;
  const collector = await startProgram({
    command,
    args: ['--config', inProject('bench/peer/collector.yaml')],
    env: {
      OTLP_PORT: String(ports.otlp),
      GRPC_PORT: String(ports.grpc),
      CLICKHOUSE_PORT: String(node.tcpPort),
      BATCH_RECORDS: String(batchRecords),
    },
    // The receiver starts after the exporter has made its tables, so any answer will do.
    probe: () => exchange(otlpUrl),
  });
  return {
    pids: [collector.pid, node.pid],
    otlpUrl,
    grpcUrl: `http://127.0.0.1:${ports.grpc}`,
    readUrl: node.url,
    // The Collector has no such call: its last batch goes out at the flush timeout.
    flush: async () => {},
    storage: async () => JSON.parse(await queryPeer(node.url, storageQuery)),
    async stop() {
      await collector.stop();
      await node.stop();
    },
  };
}

function buildCollector(): string {
  const hash = createHash('sha256');
  for (const name of ['main.go', 'go.mod']) hash.update(readFileSync(inProject(`bench/peer/${name}`)));
  const binary = inProject(`.cache/collector-${hash.digest('hex').slice(0, 12)}`);
  if (!existsSync(binary)) {
    console.error('Building the Collector with Go (--only truespan runs without it)');
    execFileSync('go', ['build', '-o', binary, '.'], {
      cwd: inProject('bench/peer'),
      stdio: ['ignore', 2, 2],
    });
  }
  return binary;
}
