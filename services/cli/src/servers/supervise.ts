import { setTimeout as sleep } from 'node:timers/promises';
import { nextBeatMs } from '#libs/runtime';

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 5000;

/** The watch counts ticks rather than time, so that a machine which was frozen or asleep does not blame the child. */
const TICK_MS = 1000;
const ASK_AFTER_TICKS = 5;
const HUNG_AFTER_TICKS = 35;

export interface Stoppable {
  stop(): Promise<void>;
}

export interface Child extends Stoppable {
  /** Resolves when the process has ended, for whatever reason. It can then be started again. */
  readonly exited: Promise<void>;
  /** After a failed write it may never write again, however much room there is by then. */
  readonly stallsOnFullDisk?: boolean;
  /** Whether it responds, however late. One that is busy, recovering or waiting for a server does. */
  answers(signal: AbortSignal): Promise<boolean>;
  /** Ends it even if it hangs. */
  kill(): Promise<void>;
}

export interface Supervision {
  name: string;
  restart(): Promise<Child>;
  /** Nothing is ended or started on a full disk, where a server could damage the files that it rewrites. */
  diskHasRoom(): boolean;
  note(message: string): void;
  stopping: AbortSignal;
  tickMs?: number;
}

function waited(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

/** Resolves to the reason why the child must be replaced, or to nothing once the signal aborts. */
async function watchHealth(child: Child, supervision: Supervision, signal: AbortSignal): Promise<string | undefined> {
  const { tickMs = TICK_MS } = supervision;
  let [silentTicks, isAsking, diskWasFull] = [0, false, false];
  while (await waited(nextBeatMs(tickMs), signal)) {
    if (!supervision.diskHasRoom()) diskWasFull = true;
    else if (diskWasFull && child.stallsOnFullDisk) return 'may have stalled while the disk was full';
    else if (++silentTicks > HUNG_AFTER_TICKS) return 'does not answer';
    if (isAsking || silentTicks < ASK_AFTER_TICKS) continue;
    isAsking = true;
    void child.answers(signal).then((answered) => {
      if (answered) silentTicks = 0;
      isAsking = false;
    });
  }
  return undefined;
}

/** Resolves when the child has ended or has been killed, or when `stopping` aborts. */
async function untilFailed(child: Child, supervision: Supervision): Promise<void> {
  const { name, stopping } = supervision;
  const ended = new AbortController();
  void child.exited.then(() => ended.abort());
  const trouble = await watchHealth(child, supervision, AbortSignal.any([stopping, ended.signal]));
  if (stopping.aborted) return;
  supervision.note(`${name} ${trouble ?? 'ended unexpectedly'}. Starting it again.`);
  if (trouble) await child.kill();
  await child.exited;
}

/** Starts the child again whenever it ends or hangs, until `stopping` aborts. One that keeps failing is tried less often. */
export function supervise(first: Child, supervision: Supervision): Stoppable {
  const { name, stopping } = supervision;
  let child = first;
  let delayMs = FIRST_DELAY_MS;

  async function startAgain(): Promise<void> {
    while (await waited(delayMs, stopping)) {
      if (!supervision.diskHasRoom()) continue;
      delayMs = Math.min(2 * delayMs, MAX_DELAY_MS);
      try {
        child = await supervision.restart();
        return supervision.note(`${name} is running again.`);
      } catch (error) {
        if (!stopping.aborted) supervision.note(`${name} did not start: ${(error as Error).message}`);
      }
    }
  }

  async function keepRunning(): Promise<void> {
    while (!stopping.aborted) {
      const startedAtMs = performance.now();
      await untilFailed(child, supervision);
      if (performance.now() - startedAtMs > MAX_DELAY_MS) delayMs = FIRST_DELAY_MS;
      await startAgain();
    }
  }

  const running = keepRunning();
  return { stop: () => running.then(() => child.stop()) };
}
