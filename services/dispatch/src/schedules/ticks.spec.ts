import { expect, it } from '@jest/globals';
import { DAY_MS, MINUTE_MS } from '#libs/model';
import { dueTicks, MAX_MISSED_TICKS, owedTicks, rewound } from './ticks.js';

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

const NINE = Date.parse('2027-01-10T09:00:00Z');
const daily = { type: 'schedule', cron: '0 9 * * *', timezone: 'UTC' } as const;
const atNine = { firedThroughMs: NINE + 3, rewoundFromMs: null };

it('does not repeat a daily tick after a small correction, but keeps a frequent schedule going', () => {
  const nowMs = NINE - 5 * MINUTE_MS;
  expect(rewound(daily, atNine, nowMs)).toBeUndefined();
  expect(rewound({ ...daily, cron: '* * * * *' }, atNine, nowMs)).toMatchObject({ firedThroughMs: nowMs });
});

it('fires every day after a clock that was ahead has come back, also on the day that it had shown', () => {
  let progress = rewound(daily, atNine, NINE - 40 * DAY_MS - 1)!;
  for (let tickMs = NINE - 40 * DAY_MS; tickMs <= NINE + DAY_MS; tickMs += DAY_MS) {
    expect(owedTicks(daily, progress, tickMs + 10)).toEqual([tickMs]);
    progress = { ...progress, firedThroughMs: tickMs + 10 };
  }
});

it('owes nothing twice when a clock that was behind has come back', () => {
  const behind = rewound(daily, atNine, NINE - 40 * DAY_MS)!;
  expect(owedTicks(daily, behind, NINE + MINUTE_MS)).toEqual([]);
  expect(owedTicks(daily, behind, NINE + DAY_MS + MINUTE_MS)).toEqual([NINE + DAY_MS]);
});
