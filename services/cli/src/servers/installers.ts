import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { entriesOf } from './files.js';
import { run } from './run.js';

export type OnProgress = (message: string) => void;

/** A folder that may hold a program, and what the program needs in its environment to run from there. */
export interface Place {
  readonly dir: string;
  readonly env?: Readonly<Record<string, string>>;
}

export interface Installer {
  readonly name: 'apt' | 'debian-testing' | 'conda' | 'brew';
  /** The commands that can do the work; the first one on the PATH is used. */
  readonly tools: readonly string[];
  /** Where an installed package has its programs. `home` is the package's own folder in the cache. */
  places(home: string, name: string, usualDirs: (root: string) => string[]): Place[];
  install(tool: string, home: string, name: string, onProgress: OnProgress): Promise<void>;
}

const DEBIAN_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

type Apt = (...args: string[]) => Promise<string>;

/** Puts .deb files into apt's cache of archives, which is also its working directory. `work` is a scratch folder. */
type Download = (apt: Apt, name: string, work: string) => Promise<unknown>;

/** The system's own release of a package, and whatever it needs that the system lacks. */
const withDependencies: Download = (apt, name) =>
  apt('install', '--yes', '--download-only', '--reinstall', '--no-install-recommends', name);

/** One package of Debian's next release, from the mirror that the system uses. It must need no newer library. */
const fromTesting: Download = async (apt, name, work) => {
  const mirrors = await apt('indextargets', '--format', '$(REPO_URI)', 'Origin: Debian', 'Label: Debian');
  const mirror = /^[\w+]+:\/\S+$/m.exec(mirrors)?.[0];
  if (!mirror) throw new Error('This system has no Debian mirror among its package sources.');
  const list = join(work, 'testing.list');
  writeFileSync(list, `deb [signed-by=${DEBIAN_KEYRING}] ${mirror} testing main\n`);
  const sources = ['-o', `Dir::Etc::sourcelist=${list}`, '-o', 'Dir::Etc::sourceparts=-'];
  await apt(...sources, 'update');
  await apt(...sources, 'download', name);
};

/** Downloads with package lists of its own, and unpacks into `home`. No install script runs. */
async function unpackDebianPackages(
  download: Download,
  ...[aptGet, home, name, onProgress]: Parameters<Installer['install']>
): Promise<void> {
  const work = mkdtempSync(`${resolve(home)}.download-`);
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
    const apt: Apt = (...args) =>
      run(aptGet, ['-q', '-c', join(work, 'apt.conf'), ...settings.flatMap((setting) => ['-o', setting]), ...args], {
        cwd: join(work, 'archives'),
        env: { ...process.env, LC_ALL: 'C' },
        onLine: (line) => {
          if (/^(Get:|Need to get|Fetched)/.test(line)) onProgress(`  ${line.replace(/^Get:\d+ \S+/, 'Getting')}`);
        },
      });
    await apt('update');
    await download(apt, name, work);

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
  install: (...args) => unpackDebianPackages(withDependencies, ...args),
};

const debianTesting: Installer = {
  ...apt,
  name: 'debian-testing',
  install: (...args) => unpackDebianPackages(fromTesting, ...args),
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

export const INSTALLERS: readonly Installer[] = [apt, debianTesting, conda, brew];

/** Makes the cache so that the account that runs PostgreSQL for root can read it, whatever root's umask. */
export function makeCacheFor(home: string): void {
  if (mkdirSync(dirname(home), { recursive: true }) !== undefined) chmodSync(dirname(home), 0o755);
}
