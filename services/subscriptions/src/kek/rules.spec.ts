import { expect, it } from '@jest/globals';
import type { Configuration } from '#libs/config';
import { given } from '#test/decider';
import { replaceKek } from './rules.js';

const installed = {
  type: 'InstallationConfigured',
  installation: { kek_id: 'a', operator_token_hash: 'hash' },
} as const;
const replace = (kekId: string) => (_: unknown, state: Configuration) => replaceKek(state.installation!, kekId);

it('remembers every KEK that was replaced', () => {
  expect(given(installed, replace('b')).when(replace('c'))).toEqual({
    events: [
      { type: 'KekReplaced', installation: { kek_id: 'c', former_kek_ids: ['a', 'b'], operator_token_hash: 'hash' } },
    ],
  });
});

it('stores nothing when a replacement is asked for again', () => {
  expect(given(installed, replace('b')).when(replace('b'))).toEqual({ events: [] });
});

it('no longer counts a KEK as former once it is back in use', () => {
  const { state } = given(installed, replace('b'), replace('a'));
  expect(state.installation).toMatchObject({ kek_id: 'a', former_kek_ids: ['b'] });
});
