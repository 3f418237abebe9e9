import { expect, it } from '@jest/globals';
import { RateLimiter } from './rate-limiter.js';

it('allows a burst, then the rate, and saves up no more than a burst', () => {
  const limiter = new RateLimiter(2, 5);
  const allowedAt = (nowMs, key = 'a') =>
    Array.from({ length: 10 }, () => limiter.take(key, nowMs)).filter(Boolean).length;
  expect([allowedAt(0), allowedAt(499), allowedAt(1001), allowedAt(1001, 'b'), allowedAt(60_000)]).toEqual([
    5, 0, 2, 5, 5,
  ]);
});
