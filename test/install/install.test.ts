import { execFile } from 'node:child_process';
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { eventually, firstCells, setUpBrowser } from '../browser/browser.ts';
import { service, span } from '../support/spans.ts';
import { startTruespan, temporaryDirectory } from '../support/truespan.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const openPage = setUpBrowser();

/** As in a user's shell: nothing of the npm that runs this test, and none of the checkout's programs. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(command|lifecycle|package|config_local)|NODE_)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
};
const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

let directory: string;
let clone: string;

// A repository of the checkout's files as they are now, so that uncommitted work is tested too.
beforeAll(async () => {
  directory = await temporaryDirectory();
  clone = join(directory, 'clone');
  const listed = await run(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of listed.split('\0').filter(Boolean)) await cp(join(CHECKOUT, file), join(clone, file));
  await run(clone, 'git', 'init');
  await run(clone, 'git', 'add', '.');
  await run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-qm', 'All');
});
afterAll(() => rm(directory, { recursive: true, force: true }));

/** Imports a file, asks for it on the command line, and finds it in the UI. */
async function use(launcher: string): Promise<void> {
  const { url, stop, flush, call } = await startTruespan({ launcher });
  onTestFinished(stop);
  const truespan = (...args: string[]) => run(directory, launcher, ...args, '--url', url);
  const spans = [span({ trace: 1 }), span({ trace: 2, status: { code: 2 } })];
  await writeFile(join(directory, 'spans.json'), JSON.stringify({ resourceSpans: [service('shop', spans)] }));
  await truespan('import', 'spans.json');
  await flush();

  expect(JSON.parse(await truespan('query', 'red', '--format', 'json')).series).toMatchObject([
    { group: { service: 'shop' }, total: { calls: 2, errors: 1 } },
  ]);
  // SQL finds the engine from a child process, and MCP is loaded on first use.
  expect(await truespan('query', 'sql', 'SELECT count() AS n FROM spans', '--format', 'csv')).toMatch(
    /n\s+2/,
  );
  expect((await call('GET', '/mcp')).status).toBe(405);
  expect(await truespan('verify')).toContain('Every rollup agrees');
  const page = await openPage(url);
  await eventually(() => firstCells(page, 'Services')).toEqual(['shop']);
}

it('has a lock file that npm ci accepts, and pins what is installed beside the bundle', async () => {
  expect(await run(clone, 'npm', 'ci', '--dry-run', '--ignore-scripts')).toMatch(/added \d+ packages/);
  expect(Object.values(manifest.dependencies).filter((range) => !/^\d+\.\d+\.\d+$/.test(range))).toEqual([]);
});

it('says what to do when it was not built', async () => {
  await expect(run(clone, 'bin/truespan.js', 'serve')).rejects.toThrow(/Run "npm run build"/);
  const bare = join(directory, 'bare');
  await cp(join(clone, 'bin'), join(bare, 'bin'), { recursive: true });
  await expect(run(bare, 'bin/truespan.js', 'serve')).rejects.toThrow(/--ignore-scripts.*npm pack/);
});

it('installs from the tarball that a fresh clone packs, with the notices of what it bundles', async () => {
  await run(clone, 'npm', 'pack', '--pack-destination', directory);
  const tarball = `truespan-${manifest.version}.tgz`;
  await rm(join(clone, 'node_modules'), { recursive: true });
  const prefix = join(directory, 'global');
  await run(directory, 'npm', 'install', '--global', '--prefix', prefix, `./${tarball}`);
  await use(join(prefix, 'bin/truespan'));

  const installed = join(prefix, 'lib/node_modules/truespan');
  expect(await readdir(join(installed, 'node_modules'))).not.toContain('fastify');
  const notices = (part: string) =>
    readFile(join(installed, 'dist', part, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(await notices('server')).toMatch(/^fastify \S+ \(MIT\)\s+MIT License/m);
  expect(await notices('web')).toMatch(/^react \S+ \(MIT\)\s+MIT License/m);
  expect(await notices('web')).toContain('SIL OPEN FONT LICENSE');
});

it('installs from a git URL', async () => {
  const project = join(directory, 'project');
  await mkdir(project);
  await writeFile(join(project, 'package.json'), '{}');
  await run(project, 'npm', 'install', `git+file://${clone}`);
  await use(join(project, 'node_modules/.bin/truespan'));
});
