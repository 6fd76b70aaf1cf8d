import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { ROLES } from '../cluster/options.ts';
import type { Config } from '../server/config.ts';
import { startTruespan, type Truespan } from '../server/start.ts';

const STOP_DEADLINE_MS = 28_000;

export interface Running extends Truespan {
  /** Where this machine reaches the UI, the API and OTLP/HTTP. */
  url: string;
  /** Aborts when the process is asked to stop. */
  stopping: AbortSignal;
}

/** Runs Truespan and then `work`, until the process is asked to stop. Asked twice, it ends at once. */
export async function runUntilStopped(
  config: Config,
  work: (running: Running) => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  const asked = once(stop.signal, 'abort');
  let firstAskedAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      // npm passes on the Ctrl-C that the terminal has already sent, so one press can arrive twice.
      firstAskedAt ??= performance.now();
      if (performance.now() - firstAskedAt > 500) process.kill(process.pid, 'SIGKILL');
      // A statement that hangs cannot be interrupted, and ending abruptly loses nothing.
      setTimeout(() => process.kill(process.pid, 'SIGKILL'), STOP_DEADLINE_MS).unref();
      stop.abort();
    });
  }

  // A log on a full disk, or in a pipe that nobody reads any more, must not end the process.
  process.stderr.on('error', () => {});
  const log = pino(
    {
      level: config.logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  );
  const truespan = await startTruespan(config, log);
  try {
    const url = `${config.tlsCert ? 'https' : 'http'}://${reachable(config.host)}:${truespan.httpPort}`;
    await work({ ...truespan, url, stopping: stop.signal });
    await asked;
  } finally {
    stop.abort();
    await truespan.stop();
  }
}

/** The same configuration on a store that is deleted when the process ends. */
export async function onTemporaryStore(config: Config): Promise<Config> {
  const dataDir = await mkdtemp(join(tmpdir(), 'truespan-'));
  process.once('exit', () => rmSync(dataDir, { recursive: true, force: true }));
  return { ...config, dataDir, clickhouseUrl: undefined, cluster: undefined, shards: [], role: [...ROLES] };
}

export function announce({ url, grpcPort, tokens }: Running, page = ''): void {
  const lines = [
    'Truespan is ready.',
    `  Open       ${url}${page}`,
    `  OTLP/HTTP  ${url}`,
    `  OTLP/gRPC  ${url.replace(/\d+$/, String(grpcPort))}`,
  ];
  for (const [purpose, file] of Object.entries(tokens?.files ?? {})) {
    lines.push(`  The ${purpose} token is in ${file}. Send it as "Authorization: Bearer TOKEN".`);
  }
  console.log(lines.join('\n'));
}

function reachable(host: string): string {
  if (host === '0.0.0.0' || host === '::') return '127.0.0.1';
  return isIPv6(host) ? `[${host}]` : host;
}
