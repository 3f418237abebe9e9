import { expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS } from '#libs/model';
import { earliestReading, lastSpans, type Span, withReading } from './uptime-spans.js';

const START = Date.parse('2027-01-01T00:00:00Z');
const day = (days: number) => START + days * DAY_MS;

it('follows a clock that is right', () => {
  const spans = withReading(withReading([], day(20), 20 * DAY_MS), day(45), 25 * DAY_MS);
  expect(spans).toHaveLength(1);
  expect(earliestReading(spans, 30 * DAY_MS)).toBe(day(15));
  expect(earliestReading(spans, 46 * DAY_MS)).toBe(0);
});

it('counts ten seconds for ten seconds that were 40 days ahead, and then goes on as before', () => {
  const ahead = withReading([[day(0), day(35)]], day(75) + 10_000, 10_000);
  expect(earliestReading(ahead, 30 * DAY_MS)).toBe(day(5) + 10_000);
  expect(earliestReading(withReading(ahead, day(36) + 10_000, DAY_MS), 30 * DAY_MS)).toBe(day(6) + 10_000);
});

it('does not count a stop, and has caught up one period after it', () => {
  const restarted = withReading([[day(0), day(35)]], day(400), 0);
  expect(earliestReading(restarted, 30 * DAY_MS)).toBe(day(5));
  expect(earliestReading(withReading(restarted, day(431), 31 * DAY_MS), 30 * DAY_MS)).toBe(day(401));
});

it.each([1, 2, 3, 4, 5])('never calls anything older than it is, whatever the clock does (seed %i)', (seed) => {
  const random = (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const stamps: { wallMs: number; realMs: number }[] = [];
  let [spans, realMs, offsetMs, oldEnough] = [[] as Span[], 0, START, 0];
  for (let step = 0; step < 600; step++) {
    if (random(25) === 0) offsetMs = START + (random(2) ? (random(200) - 100) * DAY_MS : 0);
    if (random(50) === 0) realMs += random(60) * DAY_MS;
    stamps.push({ wallMs: realMs + offsetMs, realMs });
    const ranMs = (1 + random(24)) * HOUR_MS;
    realMs += ranMs;
    spans = lastSpans(withReading(spans, realMs + offsetMs, ranMs), 40 * DAY_MS);
    const cutoffMs = earliestReading(spans, 30 * DAY_MS);
    const removed = stamps.filter(({ wallMs }) => wallMs < cutoffMs);
    expect(removed.filter((stamp) => realMs - stamp.realMs < 30 * DAY_MS)).toEqual([]);
    oldEnough = Math.max(oldEnough, removed.length);
  }
  expect(oldEnough).toBeGreaterThan(100);
});
