import { spawn, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '#libs/model';
import { readIfPresent, writePrivateFile } from './files.js';
import { freePort, isPortFree } from './ports.js';
import { lockFolder, recordChild, stopChild, stopOrphan } from './processes.js';
import type { OnProgress } from './programs.js';
import type { Child } from './supervise.js';

/** Generous, because recovery after a crash replays a log. */
const START_TIMEOUT_MS = 10 * 60_000;
const STOP_TIMEOUT_MS = 60_000;

export interface ServerOptions {
  /** Holds the server's data, credentials and log. It is made if missing. */
  readonly dir: string;
  /** A loopback port that it must listen on. By default the last one is kept, if it is still free. */
  readonly port?: number;
  readonly onProgress?: OnProgress;
  /** More for the server's environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface PrivateServer extends Child {
  /** With its credentials. */
  readonly url: string;
  readonly pid: number;
}

export interface Access {
  readonly port: number;
  readonly password: string;
}

export interface Launch {
  readonly url: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly options: SpawnOptions;
  /** A descriptor that the server inherits as its number 3. */
  readonly inherit?: number;
  isReady(pid: number, log: string): boolean;
  readonly answers: Child['answers'];
}

export interface ServerKind {
  readonly name: string;
  readonly stopSignal: NodeJS.Signals;
  /** How one that hangs is asked to end, and how long it then has before SIGKILL. */
  readonly abort: { signal: NodeJS.Signals; timeoutMs: number };
  readonly stallsOnFullDisk?: boolean;
  /** What the log says when a start failed for a reason that passes by itself. */
  readonly transientFailure: RegExp;
  /** Runs with the folder locked, and with no earlier server alive in it. */
  prepare(dir: string, access: Access): Promise<Launch>;
}

async function settleAccess(dir: string, name: string, wantedPort: number | undefined): Promise<Access> {
  if (wantedPort && !(await isPortFree(wantedPort))) {
    throw new SetupError(`Port ${wantedPort} is taken, so ${name} cannot listen on it.`);
  }
  const file = join(dir, 'access.json');
  const kept = JSON.parse(readIfPresent(file) ?? '{}') as Partial<Access>;
  const access = {
    port: wantedPort || (kept.port && (await isPortFree(kept.port)) ? kept.port : await freePort()),
    password: kept.password ?? randomBytes(24).toString('hex'),
  };
  if (access.port !== kept.port) writePrivateFile(file, JSON.stringify(access));
  return access;
}

/** Resolves to the running server, or to the end of its log if it gave up. */
async function launch(dir: string, kind: ServerKind, plan: Launch): Promise<PrivateServer | string> {
  const logFile = join(dir, 'server.log');
  if (existsSync(logFile)) renameSync(logFile, join(dir, 'server.previous.log'));
  const log = openSync(logFile, 'a', 0o600);
  const inherited = plan.inherit === undefined ? [] : [plan.inherit];
  // In a process group of its own, Ctrl-C does not reach it before its clients have finished.
  const child = spawn(plan.command, plan.args, {
    ...plan.options,
    detached: true,
    stdio: ['ignore', log, log, ...inherited],
  });
  for (const descriptor of [log, ...inherited]) closeSync(descriptor);
  const exited = new Promise<void>((done) => child.once('exit', () => done()));
  await once(child, 'spawn');
  const pid = child.pid as number;
  recordChild(join(dir, 'server.pid'), child);

  const stop = (): Promise<void> => stopChild(child, kind.stopSignal, STOP_TIMEOUT_MS);
  const kill = (): Promise<void> => stopChild(child, kind.abort.signal, kind.abort.timeoutMs);
  const { url, answers } = plan;
  const readLog = (): string => readIfPresent(logFile) ?? '';
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && child.signalCode === null && performance.now() < deadline) {
    if (plan.isReady(pid, readLog()))
      return { url, pid, exited, stop, kill, answers, stallsOnFullDisk: kind.stallsOnFullDisk };
    await sleep(20);
  }
  await stop();
  return readLog().trim().split('\n').slice(-8).join('\n');
}

export async function startServer(kind: ServerKind, options: ServerOptions): Promise<PrivateServer> {
  const dir = resolve(options.dir);
  const unlock = lockFolder(dir);
  try {
    await stopOrphan(join(dir, 'server.pid'), kind.stopSignal);
    for (let attempt = 1; ; attempt++) {
      const plan = await kind.prepare(dir, await settleAccess(dir, kind.name, options.port));
      const server = await launch(dir, kind, plan);
      if (typeof server !== 'string') {
        const exited = server.exited.then(unlock);
        return { ...server, exited, stop: () => server.stop().then(() => exited) };
      }
      if (attempt === 40 || !kind.transientFailure.test(server)) {
        throw new SetupError(`${kind.name} did not start. ${join(dir, 'server.log')} ends:\n${server}`);
      }
      await sleep(250);
    }
  } catch (error) {
    unlock();
    throw error;
  }
}
