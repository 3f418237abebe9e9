import { expect, it } from '@jest/globals';
import { chooseKeys } from './keys.js';

const key = (version: string, not_before_ms: number, not_after_ms: number, more = {}): any => ({
  version,
  not_before_ms,
  not_after_ms,
  key: {},
  ...more,
});

const scheduled = [key('new', 50, 80, { scheduled: true }), key('old', 10, 40)];
const rotatedLate = [key('new', 50, 80), key('old', 10, 40, { held_until_ms: 60 })];

it.each([
  ['a key under renew outlives its window', 'renew', [key('a', 10, 40)], 999, ['a'], []],
  ['a key under expire holds after it', 'expire', [key('a', 10, 40)], 40, [], ['a']],
  ['a clock that steps back refuses nothing', 'expire', [key('a', 10, 40)], 5, ['a'], []],
  ['a previous key ends under renew too', 'renew', [key('new', 30, 60), key('old', 10, 40)], 40, ['new'], []],
  ['an expired previous key holds during its overlap', 'expire', rotatedLate, 59, ['new'], ['old']],
  ['and not after it', 'expire', rotatedLate, 60, ['new'], []],
  ['a scheduled key waits for its start', 'expire', scheduled, 30, ['old'], []],
  ['a gap before a scheduled key is held', 'expire', scheduled, 45, [], ['old']],
])('%s', (_name, key_policy: any, opened, nowMs, valid, expired) => {
  const choice = chooseKeys(opened, { key_policy }, nowMs);
  expect(choice.keys.map(({ version }) => version)).toEqual([...valid, ...expired]);
  expect(choice.expired).toEqual(expired);
});
