// The console bundles this library, so these use none of Node's modules.

/** Waits until `isDone` settles, `ms` have passed, or `signal` aborts. It leaves no timer or listener behind. */
export function waitAtMost(
  ms: number,
  { isDone, signal }: { isDone?: Promise<unknown>; signal?: AbortSignal },
): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, Math.min(ms, 2 ** 31 - 1));
    signal?.addEventListener('abort', end);
    isDone?.then(end, end);
    if (signal?.aborted) end();
  });
}

/** Lets any number of loops sleep until some state has changed. */
export class Changes {
  private sleepers: (() => void)[] = [];

  notify(): void {
    if (this.sleepers.length > 0) for (const wake of this.sleepers.splice(0)) wake();
  }

  async until(isTrue: () => boolean): Promise<void> {
    while (!isTrue()) await new Promise<void>((wake) => this.sleepers.push(wake));
  }
}
