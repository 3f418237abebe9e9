import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#libs/model';
import { type Limits, Pace } from './pace.js';
import { afterFailure } from './retries.js';

const FREE = { concurrency: null, ratePerS: null };
const fraction = fc.double({ min: 0, max: 1, noNaN: true });

describe('retries', () => {
  it('last about three days by default, whatever the jitter and however many attempts come early', () => {
    fc.assert(
      fc.property(fraction, fc.array(fraction, { maxLength: 200 }), (random, early) => {
        let failingForMs = 0;
        for (let failures = 0; ; failures++) {
          const next = afterFailure(null, { failures, failingForMs, blamesTarget: true }, random);
          if (!('delayMs' in next)) break;
          failingForMs += next.delayMs * (early[failures] ?? 1);
        }
        expect(failingForMs / DAY_MS).toBeGreaterThan(2.9);
        expect(failingForMs / DAY_MS).toBeLessThan(3.2);
      }),
      { seed: 3 },
    );
  });

  it.each([40, -40])('go on as usual when the clock has stepped by %i days', (days) => {
    const failure = { failures: 0, failingForMs: 0, blamesTarget: false };
    expect(afterFailure(null, { ...failure, failingForMs: days * DAY_MS }, 0)).toEqual(afterFailure(null, failure, 0));
    expect(afterFailure(null, { ...failure, failures: 3, failingForMs: days * DAY_MS }, 0).run).toBe('retry');
  });

  it('come early only by default, and only if the target is to blame and has named no time', () => {
    const first = { failures: 0, failingForMs: 0, blamesTarget: true };
    expect([
      afterFailure(null, first, 1),
      afterFailure(null, { ...first, blamesTarget: false }, 0),
      afterFailure(null, { ...first, retryAfterMs: 9000 }, 0),
      afterFailure([10], first, 0.5),
      afterFailure([10], { ...first, failures: 1 }, 0),
    ]).toEqual([
      { run: 'stalled', delayMs: 6000 },
      { run: 'retry', delayMs: 5000 },
      { run: 'retry', delayMs: 9000 },
      { run: 'retry', delayMs: 11_000 },
      { run: 'failed' },
    ]);
  });
});

describe('the pace', () => {
  it('makes room for other keys beside those that hang, up to the widest window', () => {
    const inFlightAfter = (forMs: number, limits: Limits) => {
      const pace = new Pace();
      let inFlight = 0;
      for (let nowMs = 0; nowMs <= forMs;) {
        const { max, waitMs = Infinity } = pace.allow(nowMs, inFlight, limits);
        inFlight += max;
        if (max === 0) nowMs += waitMs;
      }
      return inFlight;
    };
    const keyed = { ...FREE, hasKeys: true };
    expect([0, 1000, MINUTE_MS].map((forMs) => inFlightAfter(forMs, keyed))).toEqual([16, 64, 128]);
    expect(inFlightAfter(MINUTE_MS, FREE)).toBe(16);
    expect(inFlightAfter(MINUTE_MS, { ...keyed, concurrency: 4 })).toBe(4);
  });

  it('probes a dead target about a hundred times in an hour, and opens up at its first answer', () => {
    const pace = new Pace();
    let [nowMs, attempts] = [0, 0];
    while (nowMs < HOUR_MS) {
      const { max, probe, waitMs } = pace.allow(nowMs, 0, FREE);
      pace.started(max, probe);
      for (let n = 0; n < max; n++, attempts++) pace.failed(nowMs);
      pace.probeEnded();
      nowMs += Math.ceil(waitMs ?? 1);
    }
    expect(attempts).toBeGreaterThan(60);
    expect(attempts).toBeLessThan(130);
    pace.answered(nowMs);
    expect(pace.allow(nowMs, 0, FREE)).toEqual({ max: 17 });
  });

  it('keeps to a rate, and saves up no burst while idle', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 2000 }), fc.array(fc.nat(3000), { minLength: 2 }), (ratePerS, gapsMs) => {
        const pace = new Pace();
        let nowMs = 0;
        const starts = gapsMs.map((gapMs) => {
          const { max } = pace.allow((nowMs += gapMs), 0, { concurrency: 10_000, ratePerS });
          pace.started(max, undefined);
          return { atMs: nowMs, count: max };
        });
        expect(starts[0]!.count).toBe(1);
        for (const from of starts) {
          const inSecond = starts.filter(({ atMs }) => atMs >= from.atMs && atMs < from.atMs + 1000);
          expect(inSecond.reduce((sum, { count }) => sum + count, 0)).toBeLessThanOrEqual(ratePerS * 1.05 + 1);
        }
      }),
      { seed: 3 },
    );
  });
});

it('probes with an untried run at once, however long a few runs have been failing', () => {
  const pace = new Pace();
  for (let nowMs = 0; nowMs <= HOUR_MS; nowMs += MINUTE_MS) pace.failed(nowMs, { wasRetry: true });
  expect(pace.allow(HOUR_MS + 250, 0, FREE)).toEqual({ max: 1, probe: { from: 'newest', orRetry: false } });
  expect(pace.allow(HOUR_MS + 2 * MINUTE_MS, 0, FREE).probe).toMatchObject({ orRetry: true });
});
