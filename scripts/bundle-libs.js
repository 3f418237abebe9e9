// Node spends about a millisecond on each module that it loads, and these libraries, which most commands need, have
// 170 of them. So the entry point that tsc wrote for each is replaced by one file that holds the whole library.
// A library's other entry points keep their own copies of what they import, so they must share no class or state with it.
import { join } from 'node:path';
import { build } from 'vite';

const LIBRARIES = ['api', 'client', 'model', 'runtime', 'signatures', 'vendors'];

const root = join(import.meta.dirname, '..');

/** libs/client has a package.json of its own, which hides `#libs/*` from it, so it names its neighbours by path. */
const neighboursStayOutside = {
  name: 'neighbours-stay-outside',
  enforce: 'pre',
  resolveId(id) {
    const [, library, entry = ''] = /^(?:\.\.\/){2,}(\w+)\/src(\/\w+)?\/index\.js$/.exec(id) ?? [];
    return library && { id: `#libs/${library}${entry}`, external: true };
  },
};

await build({
  root,
  plugins: [neighboursStayOutside],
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
