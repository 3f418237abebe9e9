import { MINUTE_MS, SECOND_MS } from '../../../model/src/index.js';

/** A subscriber takes this much work ahead of its handlers, so that they need not wait for the broker. */
export const AHEAD_MS = 50;
const MAX_AHEAD = 256;

/** Doubles from a second to five minutes, plus up to 20% so that events that failed together come apart. */
export function backOffMs(attempt: number): number {
  return Math.min(SECOND_MS * 2 ** (attempt - 1), 5 * MINUTE_MS) * (1 + Math.random() / 5);
}

/** Judges by the handlers' speed how many messages to take ahead. Slow ones get none, which leaves them to other copies. */
export class Pace {
  private averageMs?: number;

  constructor(private readonly concurrency: number) {}

  get ahead(): number {
    if (this.averageMs === undefined) return 0;
    return Math.min(MAX_AHEAD, Math.floor(AHEAD_MS / this.averageMs) * this.concurrency);
  }

  handledIn(ms: number): void {
    this.averageMs = 0.9 * (this.averageMs ?? ms) + 0.1 * ms;
  }
}
