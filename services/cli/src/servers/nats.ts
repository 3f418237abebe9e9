import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '#libs/model';
import { formatNatsUser, type NatsUser } from '#libs/runtime';
import { readIfPresent, writePrivateFile } from './files.js';
import { jetStreamAnswers } from './probes.js';
import { signalRecorded } from './processes.js';
import { findProgram, type OnProgress, type Program } from './programs.js';
import { type Access, type Launch, type PrivateServer, type ServerOptions, startServer } from './server.js';

const MIB = 1024 * 1024;
const USER = 'hookwell';

/** The broker does about a sixth of the work. Given every core, Go spends an eighth more on looking for work to do. */
const HALF_THE_CORES = { GOMAXPROCS: String(Math.ceil(availableParallelism() / 2)) };
const RELOAD_TIMEOUT_MS = 10_000;

/**
 * Each stream's own limit bounds the disk that is used. The server's default, a share of the disk that is free at
 * start, would refuse to load the streams on a disk that has since filled up.
 */
const MAX_FILE_STORE_BYTES = 1024 * 1024 * MIB;

/** The oldest line of nats-server that still gets fixes. */
export const MAINTAINED_NATS = '2.14';

export interface NatsOptions extends ServerOptions {
  /** The largest message that it carries: 8 MiB unless given. */
  readonly maxPayloadBytes?: number;
  /** The first is the one in the server's URL. By default there is only one, who may do everything. */
  readonly users?: readonly NatsUser[];
  /** Further lines for its configuration, such as a `cluster` block. */
  readonly moreConfig?: readonly string[];
}

export function findNats(onProgress?: OnProgress): Promise<Program> {
  const name = 'nats-server';
  const alternative =
    'Or take the single program from https://nats.io/download, or set HOOKWELL_NATS_URL to a server that has JetStream on.';
  // A stable distribution's own package is years old, so the others are tried before it.
  const packages = { conda: name, 'debian-testing': name, apt: name, brew: name };
  return findProgram({ name, minVersion: '2.9', preferredVersion: MAINTAINED_NATS, packages, alternative }, onProgress);
}

function writeUsers(dir: string, users: readonly NatsUser[]): void {
  writePrivateFile(join(dir, 'users.conf'), `users: [\n${users.map(formatNatsUser).join(',\n')}\n]\n`);
}

/** Has the server that runs in this folder take a new list of users. It disconnects those that have gone. */
export async function reloadNatsUsers(dir: string, users: readonly NatsUser[]): Promise<void> {
  const logFile = join(dir, 'server.log');
  const loggedBefore = readIfPresent(logFile)?.length;
  writeUsers(dir, users);
  signalRecorded(join(dir, 'server.pid'), 'SIGHUP');
  const deadline = performance.now() + RELOAD_TIMEOUT_MS;
  while (!readIfPresent(logFile)?.includes('Reloaded server configuration', loggedBefore)) {
    if (performance.now() > deadline)
      throw new SetupError(`nats-server did not reload its users. ${logFile} may say why.`);
    await sleep(20);
  }
}

/** Starts a nats-server with JetStream on loopback. Its streams are under `jetstream` in the folder. */
export async function startNats(options: NatsOptions): Promise<PrivateServer> {
  const program = await findNats(options.onProgress);
  const maxPayloadBytes = options.maxPayloadBytes ?? 8 * MIB;

  const prepare = (dir: string, { port, password }: Access): Promise<Launch> => {
    const [admin = { user: USER, password }, ...others] = options.users ?? [];
    writeUsers(dir, [admin, ...others]);
    const config = [
      `listen: "127.0.0.1:${port}"`,
      `max_payload: ${maxPayloadBytes}`,
      // A subscriber's client asks for 100 messages at a time, and is cut off if they come to more than this.
      `max_pending: ${128 * maxPayloadBytes}`,
      'authorization {\n  timeout: 10\n  include "users.conf"\n}',
      `jetstream { store_dir: ".", max_file_store: ${MAX_FILE_STORE_BYTES} }`,
      ...(options.moreConfig ?? []),
    ];
    writePrivateFile(join(dir, 'nats.conf'), `${config.join('\n')}\n`);
    return Promise.resolve({
      url: `nats://${admin.user}:${admin.password}@127.0.0.1:${port}`,
      command: program.path,
      args: ['--config', 'nats.conf'],
      options: { cwd: dir, env: { ...HALF_THE_CORES, ...program.env, ...options.env } },
      isReady: (_pid, log) => log.includes('Server is ready'),
      answers: (signal) => jetStreamAnswers(port, admin, signal),
    });
  };
  return startServer(
    {
      name: 'nats-server',
      stopSignal: 'SIGINT',
      abort: { signal: 'SIGINT', timeoutMs: 2000 },
      // 2.9 deadlocks on a failed write, and from 2.14 the stream freezes until a restart.
      stallsOnFullDisk: true,
      transientFailure: /address already in use/,
      prepare,
    },
    options,
  );
}
