#!/usr/bin/env node
// This file is CommonJS because loading an ES module starts libuv's thread pool, after which its size is fixed.
// The embedded engine's queries each hold a thread, and must leave some for the writes that acknowledge spans.
process.env.UV_THREADPOOL_SIZE = String(Math.max(16, Number(process.env.UV_THREADPOOL_SIZE) || 0));

const { existsSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');

if (existsSync(join(root, 'dist/server/main.js'))) {
  void import('../dist/server/main.js');
} else {
  console.error(
    existsSync(join(root, 'src'))
      ? `truespan: it is not built yet. Run "npm run build" in ${root}.`
      : 'truespan: it was installed without being built, as happens under --ignore-scripts. Run "npm run build" and "npm pack" in a clone, and install the file that this makes.',
  );
  process.exitCode = 1;
}
