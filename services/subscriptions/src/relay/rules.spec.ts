import { expect, it } from '@jest/globals';
import type { Configuration } from '#libs/config';
import { given } from '#test/decider';
import { register } from './rules.js';

const URL = 'https://relay.example/acme';
const report = (sign_in: string, url: string | null) => (_: unknown, state: Configuration) =>
  register(state.relay, { sign_in, url });

it.each([URL, null])('keeps its URL when the gateway reports %s under the same sign-in', (url) => {
  expect(given(report('a', URL)).when(report('a', url))).toEqual({ events: [] });
});

it.each([
  ['a', 'https://relay.example/other'],
  ['b', null],
])('stores the sign-in %s with the URL %s', (sign_in, url) => {
  expect(given(report('a', URL)).when(report(sign_in, url))).toEqual({
    events: [{ type: 'RelayRegistered', registration: { sign_in, url } }],
  });
});
