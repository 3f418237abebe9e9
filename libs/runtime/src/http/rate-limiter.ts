import { LRUCache } from 'lru-cache';

/** A sender that is evicted from the cache gets a full bucket again, so this bound never refuses a request. */
const MAX_SENDERS = 20_000;

const BURST_SECONDS = 10;

/** A token bucket for each key. */
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { tokens: number; atMs: number }>({ max: MAX_SENDERS });

  /** For `HOOKWELL_RATE_LIMIT`. There is none unless it is set, because some senders never retry after a 429. */
  static ofSetting(perSecond: number | undefined): RateLimiter | undefined {
    return perSecond === undefined ? undefined : new RateLimiter(perSecond, perSecond * BURST_SECONDS);
  }

  constructor(
    private readonly perSecond: number,
    private readonly burst: number,
  ) {}

  take(key: string, nowMs: number): boolean {
    let bucket = this.buckets.get(key);
    if (!bucket) this.buckets.set(key, (bucket = { tokens: this.burst, atMs: nowMs }));
    bucket.tokens = Math.min(this.burst, bucket.tokens + ((nowMs - bucket.atMs) * this.perSecond) / 1000);
    bucket.atMs = nowMs;
    if (bucket.tokens < 1) return false;
    bucket.tokens--;
    return true;
  }
}
