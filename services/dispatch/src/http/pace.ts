import { MINUTE_MS, SECOND_MS } from '#libs/model';

const FIRST_WINDOW = 16;
const WIDEST_WINDOW = 128;
const FAILURES_TO_TRIP = 3;
const PROBE_EVERY_MS = { least: 250, most: 2 * MINUTE_MS };

/** One event's Retry-After may be about that event alone, so it stops the others only for so long. */
const LONGEST_PAUSE_MS = MINUTE_MS;

export interface Limits {
  concurrency: number | null;
  ratePerS: number | null;
}

/** How many attempts may start now. If none, `waitMs` says when to ask again, unless an attempt must end first. */
export interface Allowance {
  max: number;
  probe: boolean;
  waitMs?: number;
}

/** How hard one routine's target may be pushed. After a few failures in a row it gets one probe at a time. */
export class Pace {
  private window = FIRST_WINDOW;
  private failures = 0;
  private failingSinceMs = 0;
  private probing = false;
  private notBeforeMs = 0;
  private nextProbeAtMs = 0;
  private tokens = 1;
  private tokensAtMs?: number;
  /** When the target last gave an answer that shows it working. */
  answeredAtMs = -Infinity;

  get isDown(): boolean {
    return this.failures >= FAILURES_TO_TRIP;
  }

  allow(nowMs: number, inFlight: number, { concurrency, ratePerS }: Limits): Allowance {
    const probe = this.isDown;
    let max = probe ? Number(!this.probing) : (concurrency ?? this.window) - inFlight;
    let waitMs = Math.max(this.notBeforeMs, probe ? this.nextProbeAtMs : 0) - nowMs;
    if (ratePerS !== null) {
      const earned = ((nowMs - (this.tokensAtMs ?? nowMs)) * ratePerS) / SECOND_MS;
      // A small burst makes up for late timers, and lets a high rate be taken in batches.
      this.tokens = Math.min(this.tokens + earned, Math.max(1, ratePerS / 20));
      this.tokensAtMs = nowMs;
      max = Math.min(max, Math.floor(this.tokens));
      waitMs = Math.max(waitMs, ((1 - this.tokens) * SECOND_MS) / ratePerS);
    }
    return waitMs > 0 ? { max: 0, probe, waitMs } : { max: Math.max(max, 0), probe };
  }

  started(count: number, probe: boolean): void {
    this.tokens = Math.max(this.tokens - count, 0);
    if (probe && count > 0) this.probing = true;
  }

  probeEnded(): void {
    this.probing = false;
  }

  answered(nowMs: number): void {
    this.window = Math.min(this.window + 1, WIDEST_WINDOW);
    this.failures = 0;
    this.answeredAtMs = nowMs;
  }

  /** Probes come a tenth of the outage apart, so the way back is short beside the outage. */
  failed(nowMs: number, retryAfterMs: number = 0): void {
    if (this.failures++ === 0) this.failingSinceMs = nowMs;
    if (this.isDown) this.window = FIRST_WINDOW;
    const { least, most } = PROBE_EVERY_MS;
    this.nextProbeAtMs = nowMs + Math.min(Math.max((nowMs - this.failingSinceMs) / 10, least), most);
    this.notBeforeMs = Math.max(this.notBeforeMs, nowMs + Math.min(retryAfterMs, LONGEST_PAUSE_MS));
  }

  /** For a target that was down when another replica last knew of it. */
  assumeDown(nowMs: number): void {
    this.failures = FAILURES_TO_TRIP;
    this.failingSinceMs = nowMs;
  }

  /** Someone has mended something, or asks for a retry. */
  tryNow(): void {
    this.nextProbeAtMs = this.notBeforeMs = 0;
  }
}
