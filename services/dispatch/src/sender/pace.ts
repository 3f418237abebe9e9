import { MINUTE_MS, SECOND_MS } from '#libs/model';
import type { Probe } from '../queue/claim.js';

const FIRST_WINDOW = 16;
const WIDEST_WINDOW = 128;
/** A window that has been full for this long may be full of a few keys' attempts that hang. */
const STUCK_MS = 500;
const FAILURES_TO_TRIP = 3;
const PROBE_EVERY_MS = { least: 250, most: 2 * MINUTE_MS };

/** This many untried runs are probed with at the shortest interval, which then grows by a tenth with each. */
const QUICK_PROBES = 10;

/** One event's Retry-After may be about that event alone, so it stops the others only for so long. */
const LONGEST_PAUSE_MS = MINUTE_MS;

export interface Limits {
  concurrency: number | null;
  ratePerS: number | null;
  /** The runs have order keys, and one key's trouble must not hold up the others. */
  hasKeys?: boolean;
}

/** How many attempts may start now. If none, `waitMs` says when to ask again, unless an attempt must end first. */
export interface Allowance {
  max: number;
  probe?: Probe;
  waitMs?: number;
}

function probeIntervalMs(ms: number): number {
  return Math.min(Math.max(ms, PROBE_EVERY_MS.least), PROBE_EVERY_MS.most);
}

/**
 * The rate limit, concurrency window and circuit breaker of one routine's target. After a few failures in a row the
 * target gets one probe at a time. Those failures may be a few runs' own, so an untried run need not wait out the
 * interval that their retries have built up: only other untried runs that fail make it wait longer.
 */
export class Pace {
  private window = FIRST_WINDOW;
  private fullSinceMs?: number;
  private failures = 0;
  private failingSinceMs = 0;
  private probing = false;
  private notBeforeMs = 0;
  /** The first time for a probe with an untried run, and for one with any run. */
  private untriedProbeAtMs = 0;
  retryProbeAtMs = 0;
  private failedUntriedProbes = 0;
  private tokens = 1;
  private tokensAtMs?: number;
  /** When the target last gave an answer that shows it working. */
  answeredAtMs = -Infinity;

  get isDown(): boolean {
    return this.failures >= FAILURES_TO_TRIP;
  }

  allow(nowMs: number, inFlight: number, { concurrency, ratePerS, hasKeys }: Limits): Allowance {
    const probe = this.isDown ? this.probeAt(nowMs) : undefined;
    const widensInMs = hasKeys && !probe && concurrency === null ? this.widenIfStuck(nowMs, inFlight) : undefined;
    let max = probe ? Number(!this.probing) : (concurrency ?? this.window) - inFlight;
    let waitMs = Math.max(this.notBeforeMs, probe ? Math.min(this.untriedProbeAtMs, this.retryProbeAtMs) : 0) - nowMs;
    if (ratePerS !== null) {
      const earned = ((nowMs - (this.tokensAtMs ?? nowMs)) * ratePerS) / SECOND_MS;
      // A small burst makes up for late timers, and lets a high rate be taken in batches.
      this.tokens = Math.min(this.tokens + earned, Math.max(1, ratePerS / 20));
      this.tokensAtMs = nowMs;
      max = Math.min(max, Math.floor(this.tokens));
      waitMs = Math.max(waitMs, ((1 - this.tokens) * SECOND_MS) / ratePerS);
    }
    return waitMs > 0 ? { max: 0, probe, waitMs } : { max: Math.max(max, 0), probe, waitMs: widensInMs };
  }

  started(count: number, probe: Probe | undefined): void {
    this.tokens = Math.max(this.tokens - count, 0);
    if (probe && count > 0) this.probing = true;
  }

  probeEnded(): void {
    this.probing = false;
  }

  answered(nowMs: number): void {
    this.window = Math.min(this.window + 1, WIDEST_WINDOW);
    this.failures = this.failedUntriedProbes = 0;
    this.answeredAtMs = nowMs;
  }

  /** Probes with a retry come a tenth of the outage apart, so the way back is short beside the outage. */
  failed(
    nowMs: number,
    { retryAfterMs = 0, wasRetry = false }: { retryAfterMs?: number; wasRetry?: boolean } = {},
  ): void {
    if (this.probing && !wasRetry) this.failedUntriedProbes++;
    if (this.failures++ === 0) this.failingSinceMs = nowMs;
    if (this.isDown) this.window = FIRST_WINDOW;
    this.retryProbeAtMs = nowMs + probeIntervalMs((nowMs - this.failingSinceMs) / 10);
    const growth = wasRetry ? 1 : 1.1 ** (this.failedUntriedProbes - QUICK_PROBES);
    this.untriedProbeAtMs = nowMs + probeIntervalMs(PROBE_EVERY_MS.least * growth);
    this.notBeforeMs = Math.max(this.notBeforeMs, nowMs + Math.min(retryAfterMs, LONGEST_PAUSE_MS));
  }

  /** For a target that was down when another replica last knew of it. */
  assumeDown(nowMs: number): void {
    this.failures = FAILURES_TO_TRIP;
    this.failingSinceMs = nowMs;
  }

  /** Someone has mended something, or asks for a retry. */
  tryNow(): void {
    this.untriedProbeAtMs = this.retryProbeAtMs = this.notBeforeMs = 0;
  }

  /** Doubles a window that stays full. Gives how long until it would, or undefined if there is room or it is at its widest. */
  private widenIfStuck(nowMs: number, inFlight: number): number | undefined {
    if (inFlight >= this.window && inFlight < WIDEST_WINDOW) {
      const leftMs = (this.fullSinceMs ??= nowMs) + STUCK_MS - nowMs;
      if (leftMs > 0) return leftMs;
      this.window = Math.min(2 * inFlight, WIDEST_WINDOW);
    }
    return (this.fullSinceMs = undefined);
  }

  /** From both ends of the queue in turn, since the runs that fail may lie together at either. */
  private probeAt(nowMs: number): Probe {
    return { from: this.failedUntriedProbes % 2 === 0 ? 'newest' : 'oldest', orRetry: nowMs >= this.retryProbeAtMs };
  }
}
