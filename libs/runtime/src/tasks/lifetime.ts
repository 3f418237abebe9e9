import { setMaxListeners } from 'node:events';
import { SetupError } from '#libs/model';
import type { Logger } from '../logger.js';
import { pause, within } from './waiting.js';

const RETRY_MS = 250;
const REPORT_EVERY_MS = 30_000;
/** Services start in any order, so at first a loop may fail only because another is not there yet. */
const STARTING_MS = 5000;
const LOOPS_END_MS = 3000;
const CLOSE_MS = 1000;

/** Owns a service's background loops and resources, so that one call stops them all. */
export class Lifetime {
  private readonly controller = new AbortController();
  private readonly loops: Promise<void>[] = [];
  private readonly closers: (() => Promise<void>)[] = [];
  readonly signal: AbortSignal = this.controller.signal;

  constructor(private readonly logger: Logger) {
    setMaxListeners(0, this.signal);
  }

  /** Runs `step` again and again until the service stops. A failure is logged and tried again shortly. */
  loop(name: string, step: (signal: AbortSignal) => Promise<void>): void {
    const report = this.reporter(name, STARTING_MS);
    const run = async (): Promise<void> => {
      while (!this.signal.aborted) await step(this.signal).catch(report);
    };
    this.loops.push(run());
  }

  /**
   * Tries until it works, as for a server that is still starting. A `SetupError` is thrown, since no retry mends it.
   */
  async persist<Value>(name: string, attempt: () => Promise<Value>): Promise<Value> {
    const report = this.reporter(name);
    for (;;) {
      this.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof SetupError) throw error;
        await report(error);
      }
    }
  }

  /** Closers run after the loops have ended, last first. */
  onStop(close: () => Promise<void>): void {
    this.closers.unshift(close);
  }

  /** Ends the loops, then runs the closers. Work that hangs is abandoned, which is as safe as a crash. */
  async stop(): Promise<void> {
    this.controller.abort();
    if (!(await within(LOOPS_END_MS, Promise.all(this.loops)))) this.logger.warn('left work that did not end in time');
    for (const close of this.closers.splice(0)) await within(CLOSE_MS, close());
  }

  private reporter(name: string, quietMs: number = 0): (error: unknown) => Promise<void> {
    let quietUntilMs = performance.now() + quietMs;
    return async (error) => {
      if (!this.signal.aborted && performance.now() >= quietUntilMs) {
        quietUntilMs = performance.now() + REPORT_EVERY_MS;
        this.logger.warn(`${name} failed and will be tried again: ${describe(error)}`);
        this.logger.debug({ err: error }, name);
      }
      await pause(RETRY_MS, this.signal);
    };
  }
}

function describe(error: unknown): string {
  const { message, code } = error as Partial<NodeJS.ErrnoException>;
  return message || code || 'no reason given';
}
