import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

function suite(name: string, files: string, more: TestProjectInlineConfiguration['test'] = {}) {
  return { extends: true as const, test: { name, include: [files], ...more } };
}

export default defineConfig({
  test: {
    // The embedded engine binds one store to a process, so each test file gets a process of its own.
    pool: 'forks',
    // A half-hour zone shows any time that is read in the host's zone instead of UTC.
    env: { TZ: 'Asia/Kolkata', UV_THREADPOOL_SIZE: '16' },
    maxWorkers: 2,
    testTimeout: 400_000,
    hookTimeout: 400_000,
    projects: [
      suite('unit', '{src,web,bench}/**/*.test.ts'),
      suite('end-to-end', 'test/*.test.ts'),
      suite('browser', 'test/browser/*.test.ts'),
      suite('captures', 'test/captures/*.test.ts'),
      suite('sources', 'test/sources/*.test.ts'),
      suite('faults', 'test/faults/*.test.ts'),
      suite('install', 'test/install/*.test.ts', { testTimeout: 1_200_000 }),
      // Each of their files starts many processes.
      suite('cluster', 'test/cluster/*.test.ts', { maxWorkers: 1 }),
      suite('interop', 'test/interop/*.test.ts', { maxWorkers: 1, globalSetup: 'test/interop/install.ts' }),
    ],
  },
});
