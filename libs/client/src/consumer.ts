// What a subscriber and a worker have in common.
import { SECOND_MS } from '../../model/src/index.js';
import { waitAtMost } from './waiting.js';

/** With `ABORTED_MS`, it stays under the 30 s that Kubernetes gives a pod to stop. */
const USUAL_GRACE_MS = 20 * SECOND_MS;
/** How long a handler has to return once its signal has aborted. */
const ABORTED_MS = 7 * SECOND_MS;

/** Gets a sentence about trouble or its end, and what a handler threw. */
export type Log = (message: string, error?: unknown) => void;

export interface ConsumerOptions {
  /** How many handlers may run at once. The default is 1. */
  concurrency?: number;
  /** How long `stop()` waits for handlers before it aborts their `signal`. The default is 20 s. */
  graceMs?: number;
  /** The default writes to stderr. */
  log?: Log;
}

export interface Handle {
  /** Takes no more events, waits for the handlers that are running, and gives back what has not been handled. */
  stop(): Promise<void>;
}

const logToStderr: Log = (message, error) =>
  error === undefined ? console.error('hookwell: %s', message) : console.error('hookwell: %s', message, error);

/** Fills in the defaults, and refuses what would leave a consumer idle without a word. */
export function settingsOf(handler: unknown, options: ConsumerOptions): Required<ConsumerOptions> {
  const { concurrency = 1, graceMs = USUAL_GRACE_MS, log = logToStderr } = options;
  if (typeof handler !== 'function')
    throw new TypeError('The handler must be a function, and comes before the options.');
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new RangeError('concurrency must be a whole number from 1.');
  if (!(graceMs >= 0)) throw new RangeError('graceMs must be a number from 0.');
  return { concurrency, graceMs, log };
}

/** Gives the handlers their grace, then calls `abort`, and does not wait for ever for one that ignores it. */
export async function windDown(idle: Promise<void>, graceMs: number, abort: () => void): Promise<void> {
  if (graceMs > 0) await waitAtMost(graceMs, { isDone: idle });
  abort();
  await waitAtMost(ABORTED_MS, { isDone: idle });
}

/** With the cause's code, since `fetch` says only "fetch failed". */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { code } = (error.cause ?? {}) as { code?: string };
  return code ? `${error.message} (${code})` : error.message;
}

/** Logs each cause of an outage once, and its end. */
export class Contact {
  private readonly causes = new Set<string>();

  constructor(
    private readonly peer: string,
    private readonly log: Log,
  ) {}

  lost(why: string): void {
    if (!this.causes.has(why)) this.log(`Out of touch with ${this.peer}, and trying again: ${why}`);
    this.causes.add(why);
  }

  regained(): void {
    if (this.causes.size > 0) this.log(`In touch with ${this.peer} again.`);
    this.causes.clear();
  }
}
