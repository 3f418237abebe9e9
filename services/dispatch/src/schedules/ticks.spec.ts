import { expect, it } from '@jest/globals';
import { DAY_MS } from '#libs/model';
import { dueTicks, MAX_MISSED_TICKS } from './ticks.js';

function ticks(cron: string, after: string, now: string): string[] {
  const schedule = { type: 'schedule', cron, timezone: 'Europe/Berlin' } as const;
  return dueTicks(schedule, Date.parse(after), Date.parse(now)).map((ms) => new Date(ms).toISOString().slice(5, 16));
}

it('owes the ticks after the last one fired, by the local clock', () => {
  expect(ticks('0 9 * * *', '2027-03-26T08:00:00Z', '2027-03-28T07:00:00Z')).toEqual(['03-27T08:00', '03-28T07:00']);
});

it('fires once in a night that skips its hour, and once in a night that has it twice', () => {
  expect(ticks('30 2 * * *', '2027-03-27T12:00:00Z', '2027-03-28T12:00:00Z')).toHaveLength(1);
  expect(ticks('30 2 * * *', '2027-10-30T12:00:00Z', '2027-10-31T12:00:00Z')).toHaveLength(1);
});

it('owes only the latest ticks after a long outage', () => {
  const due = dueTicks({ type: 'schedule', cron: '* * * * *', timezone: 'UTC' }, 0, 400 * DAY_MS);
  expect(due.length).toBeGreaterThanOrEqual(MAX_MISSED_TICKS / 2);
  expect(due.length).toBeLessThanOrEqual(MAX_MISSED_TICKS);
  expect(due.at(-1)).toBe(400 * DAY_MS);
});
