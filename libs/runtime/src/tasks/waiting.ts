import { setTimeout } from 'node:timers/promises';

/** Resolves after `ms`, or as soon as the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/**
 * The wait of a loop that looks around every `everyMs`: until the multiple of it that is nearest to that far ahead.
 * Such loops then wake together, and waking is most of what an idle process costs.
 */
export function nextBeatMs(everyMs: number, nowMs: number = performance.now()): number {
  return Math.round(nowMs / everyMs + 1) * everyMs - nowMs;
}

/** What `work` gives, or undefined if it takes longer than `ms`. The work itself goes on. */
export async function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout;
  const late = new Promise<undefined>((resolve) => (timer = globalThis.setTimeout(resolve, ms, undefined)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/**
 * Aborts after `ms`, or as soon as `signal` does. It does not use `AbortSignal.timeout`: Node 20 garbage-collects such a
 * signal once only `AbortSignal.any` refers to it, and it then never fires.
 */
export function abortAfter(ms: number, signal: AbortSignal): AbortSignal {
  const timeUp = new AbortController();
  globalThis.setTimeout(() => timeUp.abort(), ms).unref();
  return AbortSignal.any([timeUp.signal, signal]);
}

/** Lets one loop sleep until there is work. A call that comes while it is busy ends its next wait at once. */
export class Wakeup {
  private called = false;
  private wake?: () => void;

  call(): void {
    this.called = true;
    this.wake?.();
  }

  async wait(timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (!this.called && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal.removeEventListener('abort', wake);
          this.wake = undefined;
          resolve();
        };
        const timer = globalThis.setTimeout(wake, timeoutMs);
        signal.addEventListener('abort', wake);
        this.wake = wake;
      });
    }
    this.called = false;
  }
}
