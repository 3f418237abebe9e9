import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { entriesOf } from './files.js';
import { run } from './run.js';

export type OnProgress = (message: string) => void;

/** A folder that may hold a program, and what the program needs in its environment to run from there. */
export interface Place {
  readonly dir: string;
  readonly env?: Readonly<Record<string, string>>;
}

export interface Installer {
  readonly name: 'apt' | 'conda' | 'brew';
  /** The commands that can do the work; the first one on the PATH is used. */
  readonly tools: readonly string[];
  /** Where an installed package has its programs. `home` is the package's own folder in the cache. */
  places(home: string, name: string, usualDirs: (root: string) => string[]): Place[];
  install(tool: string, home: string, name: string, onProgress: OnProgress): Promise<void>;
}

/** Downloads a package, and whatever it needs that the system lacks, with lists of its own. No install script runs. */
async function unpackDebianPackages(aptGet: string, home: string, name: string, onProgress: OnProgress): Promise<void> {
  const work = mkdtempSync(`${home}.download-`);
  try {
    for (const dir of ['lists/partial', 'archives/partial', 'root']) mkdirSync(join(work, dir), { recursive: true });
    // The system's hooks would refresh or clean the system's own caches.
    const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map((hook) => `#clear APT::Update::${hook};\n`);
    writeFileSync(join(work, 'apt.conf'), hooks.join(''));
    const settings = [
      `Dir::State::lists=${join(work, 'lists')}`,
      `Dir::State::extended_states=${join(work, 'extended_states')}`,
      `Dir::Cache=${work}`,
      `Dir::Cache::archives=${join(work, 'archives')}`,
      `Dir::Log=${work}`,
      'Debug::NoLocking=1',
      'Acquire::Languages=none',
      'Acquire::Retries=2',
    ];
    chmodSync(work, 0o755);
    const apt = (...args: string[]): Promise<string> =>
      run(aptGet, ['-q', '-c', join(work, 'apt.conf'), ...settings.flatMap((setting) => ['-o', setting]), ...args], {
        env: { ...process.env, LC_ALL: 'C' },
        onLine: (line) => {
          if (/^(Get:|Need to get|Fetched)/.test(line)) onProgress(`  ${line.replace(/^Get:\d+ \S+/, 'Getting')}`);
        },
      });
    await apt('update');
    await apt('install', '--yes', '--download-only', '--reinstall', '--no-install-recommends', name);

    const root = join(work, 'root');
    const archives = entriesOf(join(work, 'archives'), /\.deb$/);
    onProgress(`  Unpacking into ${home}`);
    for (const archive of archives) await run('dpkg-deb', ['--extract', archive, root]);
    try {
      renameSync(root, home);
    } catch (error) {
      // Another process may have fetched the same package meanwhile.
      if (!existsSync(home)) throw error;
    }
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

const apt: Installer = {
  name: 'apt',
  tools: ['apt-get'],
  places(home, _name, usualDirs) {
    // Some libraries find their own parts in a subfolder, by a path that holds only once they are installed.
    const libraries = ['usr/lib', 'lib']
      .flatMap((dir) => entriesOf(join(home, dir), /-linux-\w+$/))
      .flatMap((dir) => [dir, ...entriesOf(dir, /^[^.]+$/)]);
    const env = libraries.length > 0 ? { LD_LIBRARY_PATH: libraries.join(delimiter) } : undefined;
    return usualDirs(home).map((dir) => ({ dir, env }));
  },
  install: unpackDebianPackages,
};

const conda: Installer = {
  name: 'conda',
  tools: ['micromamba', 'mamba', 'conda'],
  places: (home) => [{ dir: join(home, 'bin') }],
  async install(tool, home, name, onProgress) {
    const args = ['create', '--yes', '--prefix', home, '--override-channels', '--channel', 'conda-forge', name];
    await run(tool, args, { onLine: (line) => /^(Linking|\s*Total download)/.test(line) && onProgress(`  ${line}`) });
  },
};

/** Homebrew's builds run only from its own prefix, so this is the one installer that writes outside the cache. */
const brew: Installer = {
  name: 'brew',
  tools: ['brew'],
  places: (_home, name) =>
    [process.env.HOMEBREW_PREFIX ?? '/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew']
      .flatMap((prefix) => entriesOf(join(prefix, 'opt'), new RegExp(`^${name.split('@')[0]}(@|$)`)))
      .map((keg) => ({ dir: join(keg, 'bin') })),
  async install(tool, _home, name, onProgress) {
    await run(tool, ['install', name], { onLine: (line) => line.startsWith('==>') && onProgress(`  ${line}`) });
  },
};

export const INSTALLERS: readonly Installer[] = [apt, conda, brew];

/** Makes the cache so that the account that runs PostgreSQL for root can read it, whatever root's umask. */
export function makeCacheFor(home: string): void {
  if (mkdirSync(dirname(home), { recursive: true }) !== undefined) chmodSync(dirname(home), 0o755);
}
