// Installs and builds whatever is missing or out of date. It runs before any dependency is there, so it is plain Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const force = process.argv.includes('--force');
// Unlike `npm ci`, this keeps what is already right. No dependency needs its scripts, and ours would run this file again.
const install = ['install', '--no-save', '--include=dev', '--ignore-scripts', '--loglevel=error'];
const common = ['package.json', 'package-lock.json', 'scripts', 'src'];

// As the script `prepare`, it may be called by an install that has just put the dependencies in place.
if (!['install', 'ci'].includes(process.env.npm_command)) {
  step('Installing dependencies', 'node_modules', ['package-lock.json'], install);
} else if (!existsSync('node_modules/rolldown')) {
  // An install with --omit=dev wants no build. A global one does, but npm gives it no build tools.
  if (process.env.npm_config_global !== 'true') process.exit(0);
  console.error(
    'npm cannot build during a global install. Run "npm pack" on the source, and install the file that it makes.',
  );
  process.exit(1);
}
step(
  'Building the server',
  'dist/server',
  [...common, 'rolldown.config.ts'],
  ['run', '-s', 'build:server'],
  force,
);
step('Building the UI', 'dist/web', [...common, 'web'], ['run', '-s', 'build:web'], force);

/** Runs npm, unless `output` was last made from the inputs as they are now. */
function step(label, output, inputs, npmArguments, always = false) {
  const stamp = join(output, '.inputs');
  const digest = digestOf(inputs);
  if (!always && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  console.error(`${label}…`);
  const { status } = spawnSync('npm', npmArguments, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, digest);
}

function digestOf(inputs) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

function filesIn(path) {
  if (path.endsWith('node_modules') || path.endsWith('.test.ts')) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
