import { expect, it } from '@jest/globals';
import type { Configuration } from '#libs/config';
import { given, refused } from '#test/decider';
import { configureInstallation, createWorkspace } from './rules.js';

const start = (kek_id: string, operator_token_hash: string | null) => (_: unknown, state: Configuration) =>
  configureInstallation(state.installation, { kek_id, operator_token_hash });

it('creates a workspace once', () => {
  const { when } = given();
  const create = () => when((workspace) => createWorkspace(workspace, 0));
  expect(create()).toEqual({ events: [{ type: 'WorkspaceCreated', created_at: '1970-01-01T00:00:00Z' }] });
  expect(create()).toEqual(refused('conflict'));
});

it('needs an operator token for the first start', () => {
  expect(given().when(start('kek_a', null))).toEqual(refused('invalid', 'HOOKWELL_OPERATOR_TOKEN'));
});

it.each(['first', null])('stores nothing at a later start whose token is %s', (token) => {
  expect(given(start('kek_a', 'first')).when(start('kek_a', token))).toEqual({ events: [] });
});

it('takes a new operator token, and keeps the list of former KEKs', () => {
  const installation = { kek_id: 'kek_b', former_kek_ids: ['kek_a'], operator_token_hash: 'first' };
  expect(given({ type: 'KekReplaced', installation }).when(start('kek_b', 'second'))).toEqual({
    events: [{ type: 'InstallationConfigured', installation: { ...installation, operator_token_hash: 'second' } }],
  });
});

it('refuses to start with another KEK', () => {
  expect(given(start('kek_a', 'first')).when(start('kek_b', 'first'))).toEqual(refused('conflict', 'Wrong KEK'));
});
