import { defineConfig } from 'rolldown';
import manifest from './package.json' with { type: 'json' };
import { licences } from './scripts/licences.ts';

export default defineConfig({
  input: 'src/cli/main.ts',
  platform: 'node',
  // Only packages with native code are installed beside the bundle.
  external: Object.keys(manifest.dependencies),
  plugins: [licences],
  output: { dir: 'dist/server', cleanDir: true },
});
