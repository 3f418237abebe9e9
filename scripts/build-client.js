// Writes libs/client/dist for `npm pack`, or removes it with --clean. What the package uses of the other libraries is
// bundled in. It is CommonJS, which ESM can import by name, so a program that mixes the two has one copy of each class.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { ensureInstalled } from './ready.js';

const root = join(import.meta.dirname, '..');
const outDir = join(root, 'libs/client/dist');
const ENTRIES = {
  package: join(root, 'libs/client/src/package.ts'),
  nest: join(root, 'libs/client/src/nest/index.ts'),
};

async function writeCode() {
  const { build } = await import('vite');
  await build({
    root,
    configFile: false,
    logLevel: 'warn',
    ssr: { resolve: { conditions: ['hookwell-source'] }, noExternal: true },
    build: {
      ssr: true,
      target: 'es2023',
      outDir,
      rolldownOptions: {
        input: ENTRIES,
        external: (id) => !/^[.#\0]|^@oxc-project\/runtime/.test(id) && !isAbsolute(id),
        treeshake: { moduleSideEffects: false },
        output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: 'shared.cjs', comments: false },
      },
    },
  });
}

async function writeTypes() {
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const output = { noBanner: true, exportReferencedTypes: false };
  const texts = generateDtsBundle(
    Object.values(ENTRIES).map((filePath) => ({ filePath, output })),
    { preferredConfigPath: join(root, 'libs/client/tsconfig.pack.json') },
  );
  for (const [index, name] of Object.keys(ENTRIES).entries())
    writeFileSync(join(outDir, `${name}.d.cts`), `/// <reference types="node" />\n${texts[index]}`);
}

rmSync(outDir, { recursive: true, force: true });
if (!process.argv.includes('--clean')) {
  ensureInstalled();
  await writeCode();
  await writeTypes();
  copyFileSync(join(root, 'LICENSE'), join(outDir, 'LICENSE'));
}
