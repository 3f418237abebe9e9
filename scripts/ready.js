// Brings a clone to where it can run. It uses nothing but Node, since it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

if (process.versions.node.localeCompare('20.19', 'en', { numeric: true }) < 0) {
  console.error(`Hookwell needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

const root = join(import.meta.dirname, '..');
const BUNDLER = join('scripts', 'bundle-libs.js');
const CONSOLE = join('services', 'console');

function changedAt(path) {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function sourcesIn(dir) {
  if (!existsSync(join(root, dir))) return [];
  return readdirSync(join(root, dir), { recursive: true })
    .filter((name) => /\.(tsx?|css|html|svg)$/.test(name) && !name.endsWith('.spec.ts'))
    .map((name) => join(dir, name));
}

/** Output goes to stderr, so that the output of the command that follows can be piped. */
function run(title, command, args) {
  console.error(title);
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`"${[command, ...args].join(' ')}" failed. ${error?.message ?? ''}`);
  process.exit(status ?? 1);
}

export function ensureInstalled() {
  const installed = changedAt('node_modules/.package-lock.json');
  // npm writes the two lock files moments apart.
  if (changedAt('node_modules/typescript') && installed + 2000 >= changedAt('package-lock.json')) return;
  // A global install from git passes its own settings down.
  const flags = [
    '--global=false',
    '--prefix=.',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
  ];
  run('Installing dependencies...', 'npm', installed ? ['install', '--no-save', ...flags] : ['ci', ...flags]);
  const now = new Date();
  utimesSync(join(root, 'node_modules/.package-lock.json'), now, now);
}

function buildIfChanged(title, stamp, inputs, args) {
  const builtAt = changedAt(stamp);
  if (inputs.every((path) => changedAt(path) < builtAt)) return;
  const startedAt = new Date();
  run(title, process.execPath, args);
  writeFileSync(join(root, stamp), '');
  utimesSync(join(root, stamp), startedAt, startedAt);
}

/** Builds whatever has a changed source in these folders. Checking types is left to `npm run check`. */
export function ensureBuilt(dirs = ['libs', 'services', 'bench', 'scripts', 'test/chaos']) {
  const sources = dirs.flatMap(sourcesIn);
  const compiled = ['tsconfig.json', 'tsconfig.build.json', ...sources.filter((path) => !path.startsWith(CONSOLE))];
  const tsc = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json', '--noCheck'];
  buildIfChanged('Building...', 'dist/.built', compiled, tsc);
  buildIfChanged('Bundling the libraries...', 'dist/.libs-bundled', ['dist/.built', BUNDLER], [BUNDLER]);

  const bundled = sources.filter((path) => path.startsWith(CONSOLE) || path.startsWith('libs'));
  if (!bundled.some((path) => path.startsWith(CONSOLE))) return;
  const vite = ['node_modules/vite/bin/vite.js', 'build', CONSOLE, '--logLevel', 'warn'];
  buildIfChanged('Building the console...', 'dist/.console-built', bundled, vite);
}
