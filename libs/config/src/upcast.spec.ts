import { expect, it } from '@jest/globals';
import { DEFAULT_RETRY_DELAYS_S, targetOf } from '#libs/targets';
import { upcastRoutine } from './upcast.js';

const url = 'https://a.test/';

it.each([
  [DEFAULT_RETRY_DELAYS_S, null],
  [[5], [5]],
  [[], []],
])('a routine of version 0.1 keeps its headers and its kind of retries (%#)', (stored, given) => {
  const target = {
    type: 'http',
    url,
    header_names: ['A'],
    timeout_s: 30,
    rate_per_s: null,
    retry_delays_s: stored,
    sign_as: null,
  };
  const routine = upcastRoutine({ target, headers_ref: 'key_1' } as never);
  expect(routine).toEqual({
    target: targetOf({ type: 'http', url, headers: { A: 'b' }, retry_delays_s: given }),
    delay_s: null,
    debounce: null,
    transform: null,
    setting_refs: { headers: 'key_1' },
  });
  expect(upcastRoutine(routine)).toEqual(routine);
});

it('keeps a * in the types of version 0.1 literal, also in what is proposed', () => {
  const types = (star: string) => ({ event_type: `a.${star}`, trigger: { type: 'subscription', event_types: [star] } });
  const stored = { ...types('*'), proposal: { changes: types('*') }, target: { type: 'pull' }, headers_ref: null };
  const routine = upcastRoutine(stored as never);
  expect(routine).toMatchObject({ ...types('\\*'), proposal: { changes: types('\\*') } });
  expect(upcastRoutine(routine)).toEqual(routine);
});
