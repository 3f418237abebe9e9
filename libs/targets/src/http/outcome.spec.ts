import { execFileSync } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#libs/model';
import { outcomeOf, parseRetryAfter } from './outcome.js';

describe('Retry-After', () => {
  it.each([
    ['120', 2 * MINUTE_MS],
    [' 1.5 ', 1500],
    ['Thu, 01 Jan 1970 02:00:00 GMT', HOUR_MS],
    ['Thursday, 01-Jan-70 02:00:00 GMT', HOUR_MS],
    ['Thu Jan  1 02:00:00 1970', HOUR_MS],
    ['1970-01-01T04:00:00+02:00', HOUR_MS],
    ['Thu, 01 Jan 1970 00:00:00 GMT', undefined],
    ['9'.repeat(400), DAY_MS],
    ['-5', undefined],
    ['soon', undefined],
    [undefined, undefined],
  ])('is read %#', (text, ms) => {
    expect(parseRetryAfter(text, HOUR_MS)).toBe(ms);
  });

  it("is in UTC where it names no zone, whatever the machine's", () => {
    const dates = ['Thu Jan  1 02:00:00 1970', 'Thu, 01 Jan 1970 02:00:00', '1970-01-01T02:00:00'];
    const script = `import { parseRetryAfter } from './dist/libs/targets/src/http/outcome.js';
      console.log(${JSON.stringify(dates)}.map((date) => parseRetryAfter(date, 0)).join())`;
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      env: { TZ: 'Asia/Tokyo' },
    });
    expect(printed.toString().trim()).toBe(dates.map(() => 2 * HOUR_MS).join());
  });
});

describe('an answer', () => {
  it.each([
    [204, 'succeeded'],
    [308, 'rejected'],
    [404, 'rejected'],
    [410, 'permanent'],
    [408, 'unavailable'],
    [429, 'unavailable'],
    [503, 'unavailable'],
  ])('of %i is judged %s', (status, verdict) => {
    expect(outcomeOf(status, {}, undefined).verdict).toBe(verdict);
  });

  it.each([301, 302, 307, 308])('of %i shows where it points, in the part that is stored encrypted', (status) => {
    const { error, reply } = outcomeOf(status, { location: '/in/' }, Buffer.from('Moved'));
    expect([error, String(reply)]).toEqual(['redirects are not followed', 'Location: /in/\nMoved']);
  });

  it('with Retry-After twice is held to the first', () => {
    expect(outcomeOf(503, { 'retry-after': ['7', '7'] }, undefined).retryAfterMs).toBe(7000);
  });
});
