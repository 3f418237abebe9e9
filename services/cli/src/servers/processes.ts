import { type ChildProcess, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '#libs/model';
import { entriesOf, readIfPresent } from './files.js';

const GRACE_MS = 30_000;

interface LiveProcess {
  readonly name: string;
  /** Tells this process from a later one that was given the same id. */
  readonly birth: string;
}

/** Undefined for a process that has ended, even if nobody has reaped it, as happens in a container without an init. */
export function inspectProcess(pid: number): LiveProcess | undefined {
  if (process.platform === 'linux') {
    const [, name = '', rest] = /^\d+ \((.*)\) (.*)/s.exec(readIfPresent(`/proc/${pid}/stat`) ?? '') ?? [];
    const fields = rest?.split(' ');
    if (!fields || fields[0] === 'Z') return undefined;
    return { name, birth: `${readIfPresent('/proc/sys/kernel/random/boot_id')?.trim()}/${fields[19]}` };
  }
  const ps = spawnSync('ps', ['-o', 'state=,lstart=,comm=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, TZ: 'UTC' },
  });
  const [, birth, command = ''] = /^\s*[^Z\s]\S*\s+(.{24})\s+(.*)/.exec(ps.stdout ?? '') ?? [];
  return birth === undefined ? undefined : { name: basename(command), birth };
}

/** Notes a process in a file, so that it can be found again after its parent was killed. */
function recordProcess(file: string, pid: number): void {
  writeFileSync(file, `${pid}\n${inspectProcess(pid)?.birth}\n`);
}

/** Kills a child that cannot be recorded, as on a full disk, since nobody could end it later. */
export function recordChild(file: string, child: ChildProcess): void {
  try {
    if (child.pid) recordProcess(file, child.pid);
  } catch (error) {
    child.kill('SIGKILL');
    throw error;
  }
}

export function recordedLivePid(file: string): number | undefined {
  const [pid, birth] = readIfPresent(file)?.split('\n') ?? [];
  return birth && inspectProcess(Number(pid))?.birth === birth ? Number(pid) : undefined;
}

/** Does nothing if the process that the file records has ended. */
export function signalRecorded(file: string, signal: NodeJS.Signals): void {
  const pid = recordedLivePid(file);
  if (pid !== undefined) process.kill(pid, signal);
}

/** Asks a child to stop, and kills it if it takes too long. */
export async function stopChild(child: ChildProcess, signal: NodeJS.Signals, timeoutMs: number): Promise<void> {
  if (!child.kill(signal)) return;
  // A process that was stopped acts on no signal until it is continued.
  child.kill('SIGCONT');
  const timer = setTimeout(() => child.kill('SIGKILL'), timeoutMs);
  await once(child, 'exit');
  clearTimeout(timer);
}

/** Ends the process that a file records, if it still runs. A stranger that inherited its id is left alone. */
export async function stopOrphan(file: string, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  for (const step of [signal, 'SIGKILL'] as const) {
    const pid = recordedLivePid(file);
    if (pid === undefined) break;
    try {
      process.kill(pid, step);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    const deadline = performance.now() + GRACE_MS;
    while (recordedLivePid(file) !== undefined && performance.now() < deadline) await sleep(25);
  }
  rmSync(file, { force: true });
}

/**
 * Claims a folder for this process, and returns what releases it. Each contender writes its own claim and then looks
 * for others, so two can never both win, and the claim of a killed process counts for nothing.
 */
export function lockFolder(dir: string): () => void {
  const claims = join(dir, 'lock');
  mkdirSync(claims, { recursive: true, mode: 0o700 });
  const mine = join(claims, String(process.pid));
  const inUse = (pid: number): SetupError =>
    new SetupError(`${dir} is in use by process ${pid}. Stop that one first, or choose another HOOKWELL_DATA_DIR.`);
  if (recordedLivePid(mine) !== undefined) throw inUse(process.pid);
  recordProcess(mine, process.pid);
  const release = (): void => rmSync(mine, { force: true });

  for (const claim of entriesOf(claims, /^\d+$/).filter((path) => path !== mine)) {
    const holder = recordedLivePid(claim);
    if (holder !== undefined) {
      release();
      throw inUse(holder);
    }
    // A claim that is still being written has a live process and no content yet.
    if (!inspectProcess(Number(basename(claim)))) rmSync(claim, { force: true });
  }
  return release;
}
