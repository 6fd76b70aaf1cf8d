import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { parse, stringify } from 'yaml';
import { apiAt, startTruespan } from '../support/truespan.ts';
import { INSTALLED } from './install.ts';
import { snippet, substitute } from './snippets.ts';

export const TOKEN = 'ingest-token-of-the-tests';
const ADMIN_TOKEN = 'admin-token-of-the-tests';

/** A Truespan that requires a token, so that each client's way of sending one is tried. */
export async function startGuardedTruespan({ args = [], dataDir = undefined } = {}) {
  const tokens = ['--ingest-token', TOKEN, '--admin-token', ADMIN_TOKEN];
  const truespan = await startTruespan({ dataDir, args: [...tokens, ...args] });
  return { ...truespan, ...apiAt(truespan.url, { authorization: `Bearer ${ADMIN_TOKEN}` }) };
}

const started: ChildProcess[] = [];
afterAll(() => {
  for (const child of started) child.kill('SIGKILL');
});

/**
 * Runs a script in a client's folder, and waits for its standard error to match `ready`, whose groups are the ports
 * that it chose. Of this process's variables, it gets only the PATH.
 */
async function startScript(client: string, script: string, ready: RegExp, env: Record<string, string> = {}) {
  const cwd = join(INSTALLED, client);
  // Bash becomes the last command of its script, so signals reach the program itself.
  const child = spawn('bash', ['-c', script.trim()], {
    cwd,
    env: { PATH: `${cwd}/bin:${process.env.PATH}`, TOKEN, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  started.push(child);
  const closed = once(child, 'close');
  let errors = '';
  const ports = await new Promise<number[]>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      errors += chunk;
      const found = ready.exec(errors);
      if (found) resolve(found.slice(1).map(Number));
    });
    child.once('close', () => reject(new Error(`${script}\ndid not start: ${errors}`)));
  });
  return {
    ports,
    errors: () => errors,
    /** Returns when the program has sent all that it holds. */
    async stop() {
      child.kill('SIGTERM');
      await closed;
    },
  };
}

const HEADINGS = { node: 'Node.js', python: 'Python', go: 'Go', java: 'Java' };
export type Language = keyof typeof HEADINGS;

interface ServiceOptions {
  /** Of the OTLP receiver. */
  endpoint: string;
  /** Set after the manual's own variables. */
  env?: Record<string, string>;
}

/** Starts the service in this language as the manual says. It is named after the language. */
export async function startService(language: Language, { endpoint, env }: ServiceOptions) {
  const variables = {
    OTEL_SERVICE_NAME: language,
    OTEL_METRIC_EXPORT_INTERVAL: '1000',
    // No test should fail because the machine is slow.
    OTEL_EXPORTER_OTLP_TIMEOUT: '120000',
    // The others ask the metadata addresses of clouds.
    OTEL_NODE_RESOURCE_DETECTORS: 'env,host,os,process,serviceinstance',
    // The JVM starts with far less work when it does not optimise.
    JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    ...env,
  };
  const script = [
    substitute(snippet('From an SDK'), 'http://127.0.0.1:4318', endpoint),
    ...Object.entries(variables).map(([name, value]) => `export ${name}='${value}'`),
    language === 'go' ? 'service' : snippet(HEADINGS[language]),
  ].join('\n');
  const program = await startScript(language, script, /Listening on (\d+)\./);
  return { ...program, url: `http://127.0.0.1:${program.ports[0]}` };
}

/** A Collector with the manual's configuration, or with one other exporter in the place of the manual's. */
export async function startCollector(port: number, exporter?: { type: string; settings: object }) {
  let text = substitute(snippet('From a Collector'), '127.0.0.1:4317', `127.0.0.1:${port}`);
  text = substitute(text, '127.0.0.1:14317', '127.0.0.1:0');
  text = substitute(text, '127.0.0.1:14318', '127.0.0.1:0');
  const config = parse(exporter ? text.replaceAll('otlp_grpc/', `${exporter.type}/`) : text);
  // On a slow machine an export outlasts the default of 5 s, and a Collector that is stopping does not retry.
  Object.assign(Object.values(config.exporters)[0], { timeout: '120s' }, exporter?.settings);
  // Its own metrics would take a fixed port.
  config.service.telemetry = { metrics: { level: 'none' } };
  const ready = /Starting HTTP server.*"endpoint": "127.0.0.1:(\d+)".*Everything is ready/s;
  const program = await startScript('go', 'collector --config env:CONFIG', ready, {
    CONFIG: stringify(config),
  });
  return { ...program, httpPort: program.ports[0] };
}
