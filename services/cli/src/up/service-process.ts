import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { SetupError } from '#libs/model';
import { type Child, recordChild, stopChild } from '../servers/index.js';
import { HEAP_FLAGS } from './heap.js';
import { processAnswers } from './monitoring.js';
import type { ProcessPlan } from './processes.js';

/** Longer than `serve` gives itself. */
const STOP_TIMEOUT_MS = 25_000;

/** What `serve` tells its supervisor. */
export type StartReport = { started: true } | { failure: string };

export function pidFileOf(dataDir: string, plan: ProcessPlan): string {
  return join(dataDir, `${plan.name}.pid`);
}

/** Runs `hookwell serve`, and resolves once its services have started. It logs straight to this process's output. */
export async function startServiceProcess(
  plan: ProcessPlan,
  { dataDir, env, stopping }: { dataDir: string; env: NodeJS.ProcessEnv; stopping: AbortSignal },
): Promise<Child & { process: ChildProcess }> {
  stopping.throwIfAborted();
  // In a process group of its own, it does not get the terminal's Ctrl-C, and so stops in its turn.
  const child = fork(join(import.meta.dirname, '../main.js'), ['serve', ...plan.services], {
    env,
    execArgv: [...HEAP_FLAGS, ...process.execArgv],
    detached: true,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const exited = new Promise<void>((done) => child.once('close', () => done()).once('error', () => done()));
  recordChild(pidFileOf(dataDir, plan), child);

  const stop = (): Promise<void> => stopChild(child, 'SIGTERM', STOP_TIMEOUT_MS);
  const giveUp = (): void => void stop();
  stopping.addEventListener('abort', giveUp);
  const report = await Promise.race([
    new Promise<StartReport>((heard) => child.once('message', heard)),
    exited.then(() => ({ failure: `The ${plan.name} process ended while it was starting.` })),
  ]);
  stopping.removeEventListener('abort', giveUp);
  const kill = (): Promise<void> => stopChild(child, 'SIGKILL', 0);
  if ('started' in report)
    return { exited, stop, kill, answers: (signal) => processAnswers(child, signal), process: child };
  await exited;
  throw new SetupError(report.failure);
}
