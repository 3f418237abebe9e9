import { MINUTE_MS, SECOND_MS } from '#libs/model';
import type { Ending } from './catch-up.entity.js';
import type { Trigger } from './round.js';

export const EVERY_MS = 10 * MINUTE_MS;

/** The wait after a failed round. It doubles with each further one, up to `EVERY_MS`. */
const FIRST_RETRY_MS = 15 * SECOND_MS;

/** When one source's rounds are due. */
export class Timetable {
  private waitMs = EVERY_MS;
  private failures = 0;
  private outage: 'none' | 'new' | 'being made up' = 'none';

  constructor(private lastMs: number) {}

  noteOutage(): void {
    this.outage = 'new';
  }

  /** A clock that was stepped either way brings the round forward, and never delays it. */
  isDue(nowMs: number): boolean {
    return this.outage === 'new' || nowMs - this.lastMs >= this.waitMs || nowMs < this.lastMs - MINUTE_MS;
  }

  start(): Trigger {
    if (this.outage === 'none') return 'timer';
    this.outage = 'being made up';
    return 'outage';
  }

  /** Without an ending, the round was aborted or the database failed. */
  end(ending: Ending | undefined, nowMs: number): void {
    const cause = ending ? ending.problem?.cause : 'failed';
    this.lastMs = nowMs;
    this.failures = cause === 'failed' ? this.failures + 1 : 0;
    if (cause === 'failed') this.waitMs = Math.min(FIRST_RETRY_MS * 2 ** (this.failures - 1), EVERY_MS);
    else this.waitMs = cause === 'rate_limited' ? Math.max(ending!.notBeforeMs - nowMs, FIRST_RETRY_MS) : EVERY_MS;
    if (!cause && this.outage === 'being made up') this.outage = 'none';
  }
}
