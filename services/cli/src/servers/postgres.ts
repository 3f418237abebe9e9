import { chownSync, closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SetupError } from '#libs/model';
import { entriesOf, readIfPresent, writePrivateFile } from './files.js';
import { findPostgres, findPostgresFor, postgresAccount } from './postgres-program.js';
import { postgresAnswers } from './probes.js';
import { inspectProcess } from './processes.js';
import type { Account, Program } from './programs.js';
import { run } from './run.js';
import { type Access, type Launch, type PrivateServer, type ServerOptions, startServer } from './server.js';

export const USER = 'hookwell';

/** The shortest limit among the systems: macOS has 104 bytes, with the final NUL. */
const MAX_SOCKET_PATH_BYTES = 103;

/** A socket's name ends in a port number, though it takes no port. */
const SOCKET_PORT = 5432;

const SETTINGS = {
  fsync: 'on',
  synchronous_commit: 'on',
  max_connections: 200,
  shared_buffers: '256MB',
  wal_buffers: '16MB',
  // Rare checkpoints mean fewer whole pages in the log.
  max_wal_size: '2GB',
  checkpoint_timeout: '15min',
  random_page_cost: 1.1,
  jit: 'off',
  log_checkpoints: 'off',
  // An error's detail can quote a row.
  log_error_verbosity: 'terse',
};

/**
 * How PostgreSQL reaches a folder. The account that root lends it cannot pass through root's home or the data folder,
 * and both must stay closed. So on Linux it inherits the folder already open, and names it by that descriptor.
 */
function reach(dir: string, account: Account | undefined): { path: string; inherit?: number } {
  return account && process.platform === 'linux'
    ? { path: '/proc/self/fd/3', inherit: openSync(dir, 'r') }
    : { path: dir };
}

/** Builds the cluster aside and moves it into place, so that an interrupted first run leaves no half of one. */
async function createCluster(program: Program, dataDir: string, password: string): Promise<void> {
  const account = postgresAccount();
  const draft = `${dataDir}.draft`;
  rmSync(draft, { recursive: true, force: true, maxRetries: 5 });
  mkdirSync(draft, { mode: 0o700 });
  writePrivateFile(join(draft, 'password'), password);
  if (account) for (const path of [draft, join(draft, 'password')]) chownSync(path, account.uid, account.gid);

  const { path, inherit } = reach(draft, account);
  const args = [`--pgdata=${path}/data`, `--pwfile=${path}/password`, `--username=${USER}`, '--auth=scram-sha-256'];
  try {
    await run(join(dirname(program.path), 'initdb'), [...args, '--encoding=UTF8', '--locale=C'], {
      ...account,
      cwd: '/',
      env: program.env,
      stdio: ['ignore', 'ignore', 'pipe', inherit ?? 'ignore'],
    });
  } catch (cause) {
    throw new SetupError(`PostgreSQL could not set up ${dataDir}. ${(cause as Error).message}`, { cause });
  } finally {
    if (inherit !== undefined) closeSync(inherit);
  }
  renameSync(join(draft, 'data'), dataDir);
  rmSync(draft, { recursive: true });
}

/**
 * PostgreSQL takes any live process with the id in its lock file for a rival, be it a zombie or a stranger. Its shared
 * memory still keeps it from starting while a process of the last server is at work.
 */
function clearStaleLocks(dataDir: string): void {
  const pid = Number.parseInt(readIfPresent(join(dataDir, 'postmaster.pid')) ?? '');
  if (pid > 0 && inspectProcess(pid)?.name === 'postgres' && !belongsElsewhere(pid, dataDir)) return;
  for (const file of entriesOf(dataDir, /^(postmaster\.pid|\.s\.PGSQL\..*)$/)) rmSync(file, { force: true });
}

function belongsElsewhere(pid: number, dataDir: string): boolean {
  const cwd = `/proc/${pid}/cwd`;
  return existsSync(cwd) && statSync(cwd).ino !== statSync(dataDir).ino;
}

/** Root runs a cluster as its owner, who may not be the account that it would choose today. */
async function accountFor(dataDir: string): Promise<Account | undefined> {
  const account = postgresAccount();
  if (!account) return undefined;
  const { uid, gid } = statSync(dataDir);
  if (uid !== 0) return { uid, gid };
  // Root has copied the folder, as from a backup.
  await run('chown', ['-R', `${account.uid}:${account.gid}`, dataDir]);
  return account;
}

/**
 * Starts a PostgreSQL whose cluster is `data` in the folder. The URL is a superuser's, for the database `postgres`.
 * It listens on a Unix socket alone, unless a port is given or the folder's path cannot name a socket.
 */
export async function startPostgres(options: ServerOptions): Promise<PrivateServer> {
  const dataDir = resolve(options.dir, 'data');
  const major = readIfPresent(join(dataDir, 'PG_VERSION'))?.trim();
  const program = await (major
    ? findPostgresFor(dataDir, major, options.onProgress)
    : findPostgres(options.onProgress));
  const socket = join(dataDir, `.s.PGSQL.${SOCKET_PORT}`);
  const bySocket =
    options.port === undefined &&
    Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES &&
    // libpq reads a comma as the end of a host.
    !dataDir.includes(',');

  const prepare = async (_dir: string, { port, password }: Access): Promise<Launch> => {
    if (!existsSync(dataDir)) {
      options.onProgress?.('Creating the database.');
      await createCluster(program, dataDir, password);
    }
    clearStaleLocks(dataDir);
    const listening = bySocket
      ? { port: SOCKET_PORT, listen_addresses: '', unix_socket_directories: '.' }
      : { port, listen_addresses: '127.0.0.1', unix_socket_directories: '' };
    const settings = Object.entries({ ...SETTINGS, ...listening }).map(([name, value]) => `--${name}=${value}`);
    const account = await accountFor(dataDir);
    const { path, inherit } = reach(dataDir, account);
    return {
      url: bySocket
        ? `postgres://${USER}:${password}@localhost:${SOCKET_PORT}/postgres?host=${encodeURIComponent(dataDir)}`
        : `postgres://${USER}:${password}@127.0.0.1:${port}/postgres`,
      command: program.path,
      args: ['-D', path, ...settings],
      // Without a locale, macOS starts a thread to look one up, which PostgreSQL refuses.
      options: { ...account, cwd: '/', env: { ...program.env, ...options.env, LC_ALL: 'C' } },
      inherit,
      answers: (signal) => postgresAnswers(bySocket ? { path: socket } : { host: '127.0.0.1', port }, signal),
      isReady(pid) {
        const lines = readIfPresent(join(dataDir, 'postmaster.pid'))?.split('\n');
        return lines?.[0] === String(pid) && lines[7]?.trim() === 'ready';
      },
    };
  };
  const transientFailure = /shared memory block .* is still in use|Address already in use/;
  // On SIGQUIT it ends its own processes, and kills those that are left after 5 s.
  const abort = { signal: 'SIGQUIT', timeoutMs: 10_000 } as const;
  return startServer({ name: 'PostgreSQL', stopSignal: 'SIGINT', abort, transientFailure, prepare }, options);
}
