import { describe, expect, it } from '@jest/globals';
import { DAY_MS, MINUTE_MS } from '#libs/model';
import { attemptOf, type Failed, isDue } from './github-deliveries.js';
import { EVERY_MS, Timetable } from './timetable.js';
import { waitAfter } from './vendor-api.js';

describe("a delivery of GitHub's", () => {
  const failed = (more: Partial<Failed>): Failed => ({
    guid: 'g',
    attempt_id: '2',
    at_ms: 0,
    first_at_ms: 0,
    status: 502,
    asks: 1,
    asked_at_ms: 0,
    asked_attempt_id: '1',
    ...more,
  });

  it('that is refused for ever is asked for eleven times in a week of rounds and restarts', () => {
    let delivery = failed({ asks: 0, status: 413 });
    for (let nowMs = 0; nowMs < 7 * DAY_MS; nowMs += EVERY_MS)
      if (isDue(delivery, 'outage', nowMs)) delivery = { ...delivery, asks: delivery.asks + 1, asked_at_ms: nowMs };
    expect(delivery.asks).toBe(11);
  });

  it('is asked for early after an outage or on request, but not while its repeat is on the way', () => {
    const triggers = ['timer', 'outage', 'request'] as const;
    expect(triggers.map((each) => isDue(failed({}), each, 1))).toEqual([false, true, true]);
    expect(triggers.map((each) => isDue(failed({ status: 401 }), each, 1))).toEqual([false, false, true]);
    expect(triggers.map((each) => isDue(failed({ attempt_id: '1' }), each, 1))).toEqual([false, false, false]);
  });

  it('has an id of digits only, since that goes into a URL', () => {
    const row = { id: 2n ** 62n + 1n, guid: 'g', delivered_at: '2026-01-01T00:00:00Z', status_code: null };
    expect(attemptOf(row)).toMatchObject({ attempt_id: '4611686018427387905', status: 0 });
    expect(attemptOf({ ...row, id: '../1' })).toBeUndefined();
  });
});

it.each([
  [200, {}, '', 0],
  [200, { 'x-ratelimit-remaining': '1', 'x-ratelimit-reset': '1090' }, '', 0],
  [200, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1090' }, '', 90_000],
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '900' }, '', 1000],
  [403, { 'retry-after': '30' }, '', 30_000],
  [403, {}, 'You have exceeded a secondary rate limit', MINUTE_MS],
  [403, {}, 'Resource not accessible', 0],
  [429, {}, '', MINUTE_MS],
  [503, { 'retry-after': '99999999' }, '', DAY_MS],
])('after %i with %j "%s", the vendor is left alone for %i ms', (status, headers, body, waitMs) => {
  const header = (name: string) => (headers as Record<string, string>)[name];
  expect(waitAfter({ status, header, body: Buffer.from(body), atMs: 1_000_000 })).toBe(waitMs);
});

describe('a timetable', () => {
  const ending = (cause?: 'failed' | 'refused') => ({
    version: '',
    notBeforeMs: 0,
    problem: cause ? { cause, detail: '', since: '' } : null,
  });

  it('is due every ten minutes, and at once after a step back of the clock', () => {
    const timetable = new Timetable(DAY_MS);
    expect([EVERY_MS - 1, EVERY_MS, -DAY_MS].map((ms) => timetable.isDue(DAY_MS + ms))).toEqual([false, true, true]);
  });

  it('tries a failed round again soon, and remembers an outage until a round has made up for it', () => {
    const timetable = new Timetable(0);
    timetable.noteOutage();
    expect(timetable.start()).toBe('outage');
    timetable.end(ending('failed'), 0);
    expect([timetable.isDue(1000), timetable.isDue(15_000), timetable.start()]).toEqual([false, true, 'outage']);
    timetable.end(ending(), 0);
    expect([timetable.isDue(15_000), timetable.start()]).toEqual([false, 'timer']);
  });

  it('keeps an outage that ends during a round for the next', () => {
    const timetable = new Timetable(0);
    timetable.start();
    timetable.noteOutage();
    timetable.end(ending(), 0);
    expect(timetable.isDue(0)).toBe(true);
  });
});
