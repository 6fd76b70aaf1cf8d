import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const LAUNCHER = fileURLToPath(new URL('../../bin/truespan.js', import.meta.url));

export const temporaryDirectory = () => mkdtemp(join(tmpdir(), 'truespan-test-'));

/** Runs a command of the built product to its end. */
export function runTruespan(
  args: string[],
  env = {},
): Promise<{ code: number; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [LAUNCHER, ...args],
      { env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}

/** Calls the API at `url`. `get` and `post` throw unless the answer is a success. */
export function apiAt(url: string, headers: Record<string, string> = {}) {
  async function call(method: string, path: string, query: Record<string, unknown> = {}, body?: unknown) {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      [value ?? []].flat().map((item) => [name, String(item)]),
    );
    const response = await fetch(`${url}${path}?${new URLSearchParams(pairs)}`, {
      method,
      headers: body === undefined ? headers : { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const json = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: json ? JSON.parse(text) : text };
  }
  const succeed =
    (method: string) => async (path: string, query?: Record<string, unknown>, body?: unknown) => {
      const answer = await call(method, path, query, body);
      if (answer.status >= 300)
        throw new Error(`${method} ${path} gave ${answer.status}: ${answer.body.detail}`);
      return answer.body;
    };
  return { call, get: succeed('GET'), post: succeed('POST'), flush: () => succeed('POST')('/api/flush') };
}

/** Starts the built product in a process of its own, on free ports. Its store is temporary unless one is given. */
export async function startTruespan(
  options: { launcher?: string; command?: string[]; dataDir?: string; args?: string[] } = {},
) {
  const { launcher = LAUNCHER, command = ['serve'], args = [] } = options;
  const dataDir = options.dataDir ?? (await temporaryDirectory());
  const store = command[0] === 'serve' ? ['--data-dir', dataDir] : [];
  const child = spawn(process.execPath, [
    launcher,
    ...command,
    ...store,
    '--port',
    '0',
    '--grpc-port',
    '0',
    ...args,
  ]);
  const exited = once(child, 'exit');
  const killWithParent = () => child.kill('SIGKILL');
  process.once('exit', killWithParent);
  child.once('exit', () => process.off('exit', killWithParent));

  let output = '';
  const [url, grpcPort] = await new Promise<string[]>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const ready = /OTLP\/HTTP +(\S+)\n +OTLP\/gRPC +\S+:(\d+)\n/.exec(output);
        if (ready) resolve(ready.slice(1));
      });
    }
    child.once('close', () => reject(new Error(`Truespan did not start: ${output}`)));
  });

  /** Returns the exit code. */
  async function end(signal: NodeJS.Signals): Promise<number | null> {
    child.kill(signal);
    const [code] = await exited;
    if (options.dataDir === undefined) await rm(dataDir, { recursive: true, force: true });
    return code;
  }

  return {
    url,
    httpPort: Number(new URL(url).port),
    grpcPort: Number(grpcPort),
    pid: child.pid,
    dataDir,
    ...apiAt(url),
    output: () => output,
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
  };
}
