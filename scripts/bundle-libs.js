// Node spends about a millisecond on each module that it loads, and these libraries, which most commands need, have
// 150 of them. So the entry point that tsc wrote for each is replaced by one file that holds the whole library.
// Only a library with a single entry point can be listed: a second one would get its own copy of every class.
import { join } from 'node:path';
import { build } from 'vite';

const LIBRARIES = ['model', 'runtime', 'signatures', 'vendors'];

const root = join(import.meta.dirname, '..');

await build({
  root,
  configFile: false,
  logLevel: 'warn',
  build: {
    ssr: true,
    target: 'es2023',
    sourcemap: true,
    emptyOutDir: false,
    rolldownOptions: {
      input: Object.fromEntries(LIBRARIES.map((name) => [name, join(root, 'libs', name, 'src/index.ts')])),
      external: (id, importer) => importer !== undefined && !id.startsWith('.') && !id.startsWith(root),
      output: { entryFileNames: 'libs/[name]/src/index.js', comments: false, sourcemapExcludeSources: true },
    },
  },
});
