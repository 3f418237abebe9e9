import { setMaxListeners } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Options } from './options.js';

const PATIENCE_MS = 120_000;

const interruption = new AbortController();

/** Every wait ends when this aborts, so that the scope is left and cleans up. */
export const interrupted = interruption.signal;
setMaxListeners(0, interrupted);

export function stopOnInterrupt(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort(signal));
  process.on('uncaughtException', (error) => {
    process.exitCode = 1;
    interruption.abort(error);
  });
}

export function sleep(ms: number): Promise<void> {
  return setTimeout(ms, undefined, { signal: interrupted });
}

export async function until(what: string, holds: () => boolean | Promise<boolean>, everyMs = 10): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(everyMs);
  }
}

/** Owns what one scenario starts, and ends it, last first, however the scenario ends. */
export class Scope {
  private readonly closers: (() => unknown)[] = [];

  private constructor(
    readonly name: string,
    readonly options: Options,
  ) {}

  static async use(name: string, options: Options, work: (scope: Scope) => Promise<void>): Promise<void> {
    const scope = new Scope(name, options);
    try {
      await work(scope);
    } finally {
      for (const close of scope.closers) await (async () => close())().catch(console.error);
    }
  }

  defer(close: () => unknown): void {
    this.closers.unshift(close);
  }

  folder(mode = 0o700): string {
    interrupted.throwIfAborted();
    const dir = mkdtempSync(join(tmpdir(), 'hookwell-bench-'));
    this.defer(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
    chmodSync(dir, mode);
    return dir;
  }
}
