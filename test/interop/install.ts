import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'rolldown';

/** Each client is copied here and installed, so that its dependencies stay apart from the product's. */
export const INSTALLED = fileURLToPath(new URL('../../.cache/interop', import.meta.url));
export const SOURCES = fileURLToPath(new URL('clients', import.meta.url));

const NPM = { manifest: 'package-lock.json', install: 'npm ci --ignore-scripts --no-audit --no-fund' };
const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';

/** `install` runs when the manifest has changed, and `compile` every time. */
const CLIENTS: Record<string, { manifest: string; install: string; compile?: string }> = {
  node: NPM,
  browser: NPM,
  python: {
    manifest: 'requirements.txt',
    install: 'python3 -m venv . && bin/pip install --no-deps --requirement requirements.txt',
  },
  go: { manifest: 'go.sum', install: 'go mod download', compile: 'go build -buildvcs=false -o bin/ ./...' },
  java: {
    manifest: 'pom.xml',
    install: `mvn --batch-mode ${COPY_JARS} -Dmdep.stripVersion -DoutputDirectory=.`,
    compile: "javac -cp '*' App.java && jar --create --file app.jar --manifest manifest.txt App.class",
  },
};

async function run(command: string, cwd: string): Promise<void> {
  await promisify(execFile)('sh', ['-c', command], { cwd, maxBuffer: 2 ** 26 }).catch((error) => {
    throw new Error(`Could not set up ${cwd}: ${error.message}${error.stdout}`);
  });
}

async function prepare(name: string): Promise<void> {
  const { manifest, install, compile } = CLIENTS[name];
  const [source, folder] = [join(SOURCES, name), join(INSTALLED, name)];
  const hash = createHash('sha256').update(await readFile(join(source, manifest)));
  const stamp = join(folder, `installed-${hash.update(install).digest('hex').slice(0, 12)}`);
  const isInstalled = existsSync(stamp);
  if (!isInstalled) await rm(folder, { recursive: true, force: true });
  await cp(source, folder, { recursive: true });
  if (!isInstalled) await run(install, folder);
  await writeFile(stamp, '');
  if (compile) await run(compile, folder);
}

export async function setup(): Promise<void> {
  await Promise.all(Object.keys(CLIENTS).map(prepare));
  const cwd = join(INSTALLED, 'browser');
  await build({ cwd, input: 'page.js', platform: 'browser', output: { dir: 'public', format: 'iife' } });
}
