import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import envPaths from 'env-paths';
import { SetupError } from '#libs/model';
import { type Installer, INSTALLERS, makeCacheFor, type OnProgress, type Place } from './installers.js';
import { run } from './run.js';

export type { OnProgress };

export interface Account {
  readonly uid: number;
  readonly gid: number;
}

export interface ProgramSpec {
  /** The executable's name. */
  readonly name: string;
  /** What makes it print its version, if not `--version`. */
  readonly versionArgs?: readonly string[];
  /** Such as `2.9`. */
  readonly minVersion: string;
  /** A copy of this version or later is taken before an older one, wherever each is installed. */
  readonly preferredVersion?: string;
  /** The package that has it, for each package manager, in the order in which they are tried. */
  readonly packages: Readonly<Partial<Record<Installer['name'], string>>>;
  /** Where packages put it besides the bin folders, under the root of a system or of an unpacked package. */
  readonly extraDirs?: (root: string) => string[];
  /** Who will run it, if not this process's user. A copy that this account cannot run is passed over. */
  readonly account?: Account;
  /** Another way out, for the message when it cannot be had. */
  readonly alternative?: string;
}

export interface Program {
  readonly path: string;
  readonly version: string;
  /** Add this to the program's environment: an unpacked package finds its shared libraries by it. */
  readonly env: Readonly<Record<string, string>>;
}

const BIN_DIRS = ['usr/local/bin', 'usr/local/sbin', 'usr/bin', 'usr/sbin'];

function cacheDir(): string {
  if (process.env.HOOKWELL_CACHE_DIR) return process.env.HOOKWELL_CACHE_DIR;
  // Root's home is closed to the account that runs PostgreSQL.
  return process.getuid?.() === 0 ? '/var/cache/hookwell' : envPaths('hookwell', { suffix: '' }).cache;
}

function pathDirs(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((dir) => isAbsolute(dir));
}

function sourcesOf(spec: ProgramSpec): { installer: Installer; name: string; home: string }[] {
  return Object.entries(spec.packages).map(([manager, name]) => ({
    installer: INSTALLERS.find((installer) => installer.name === manager)!,
    name,
    home: join(cacheDir(), `${manager}-${spec.name}-${process.arch}`),
  }));
}

export function isAtLeast(version: string, oldest: string): boolean {
  return version.localeCompare(oldest, 'en', { numeric: true }) >= 0;
}

function placesOf(spec: ProgramSpec): Place[] {
  const usualDirs = (root: string): string[] => [
    ...(spec.extraDirs?.(root) ?? []),
    ...BIN_DIRS.map((dir) => join(root, dir)),
  ];
  return [
    ...[...new Set([...pathDirs(), ...usualDirs('/')])].map((dir) => ({ dir })),
    ...sourcesOf(spec).flatMap(({ installer, home, name }) => installer.places(home, name, usualDirs)),
  ];
}

/** Every copy on this machine that runs, in order of preference. */
export async function* installedCopies(spec: ProgramSpec): AsyncGenerator<Program> {
  for (const { dir, env = {} } of placesOf(spec)) {
    const path = join(dir, spec.name);
    if (!existsSync(path)) continue;
    const options = { ...spec.account, cwd: '/', env: { ...process.env, ...env }, timeout: 30_000 };
    const version = /\d+(\.\d+)+/.exec(
      await run(path, spec.versionArgs ?? ['--version'], options).catch(() => ''),
    )?.[0];
    if (version) yield { path, version, env };
  }
}

/** Finds a program on the PATH, in its usual places or in the cache; failing that, fetches a package manager's build. */
export async function findProgram(spec: ProgramSpec, onProgress: OnProgress = () => {}): Promise<Program> {
  const problems = new Set<string>();
  const look = async (): Promise<Program | undefined> => {
    let usable: Program | undefined;
    for await (const copy of installedCopies(spec)) {
      if (isAtLeast(copy.version, spec.preferredVersion ?? spec.minVersion)) return copy;
      if (isAtLeast(copy.version, spec.minVersion)) usable ??= copy;
      else problems.add(`${copy.path} is version ${copy.version}, which is too old.`);
    }
    return usable;
  };

  const installed = await look();
  if (installed) return installed;

  for (const { installer, name, home } of sourcesOf(spec)) {
    const tool = installer.tools.flatMap((each) => pathDirs().map((dir) => join(dir, each))).find(existsSync);
    if (!tool) continue;
    onProgress(`${spec.name} ${spec.minVersion} or later is not installed. Fetching it once, with ${installer.name}.`);
    try {
      makeCacheFor(home);
      await installer.install(tool, home, name, onProgress);
    } catch (error) {
      problems.add((error as Error).message);
      continue;
    }
    const fetched = await look();
    if (fetched) return fetched;
    problems.add(`What ${installer.name} fetched cannot be used. Delete ${home} to have it fetched afresh.`);
  }
  throw new SetupError([...adviceFor(spec), ...problems].join('\n'));
}

function adviceFor({ name, minVersion, packages, alternative }: ProgramSpec): string[] {
  return [
    `${name} ${minVersion} or later is needed, and could not be found or fetched. Install it and put it on the PATH:`,
    packages.apt && `  Debian, Ubuntu:  sudo apt-get install ${packages.apt}`,
    packages.brew && `  Homebrew:        brew install ${packages.brew}`,
    packages.conda && `  conda-forge:     conda install -c conda-forge '${packages.conda}'`,
    alternative,
  ].filter((line) => line !== undefined);
}
