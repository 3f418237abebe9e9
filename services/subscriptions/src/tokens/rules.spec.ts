import { expect, it } from '@jest/globals';
import { type Actor, FIRST_OPERATOR, type Role } from '#libs/model';
import { given, refused } from '#test/decider';
import { issueToken, revokeToken } from './rules.js';

const ADMIN: Actor = { token_id: 'tok_admin', name: 'admin', role: 'admin' };
const token = (role: Role) => ({ token_id: 'tok_1', name: 'ci', role, token_hash: 'hash', created_at: '' });
const issued = (role: Role) => ({ type: 'TokenIssued', token: token(role) }) as const;

it('issues a token, which is then found by its hash', () => {
  const { when, state } = given();
  expect(when(() => issueToken(ADMIN, token('worker')))).toEqual({ events: [issued('worker')] });
  expect(state.tokensByHash.get('hash')).toEqual({ workspaceId: 'ws_1', token: token('worker') });
});

it('revokes a token once, and forgets its hash', () => {
  const { when, state } = given(issued('worker'));
  const revoke = () => when((workspace) => revokeToken(workspace, ADMIN, 'tok_1'));
  expect(revoke()).toEqual({ events: [{ type: 'TokenRevoked', token_id: 'tok_1' }] });
  expect(state.tokensByHash.size).toBe(0);
  expect(revoke()).toEqual(refused('not_found'));
});

it("lets only an operator issue or revoke an operator's token", () => {
  expect(given().when(() => issueToken(ADMIN, token('operator')))).toEqual(refused('forbidden'));
  const { when } = given(() => issueToken(FIRST_OPERATOR, token('operator')));
  expect(when((workspace) => revokeToken(workspace, ADMIN, 'tok_1'))).toEqual(refused('forbidden'));
  expect(when((workspace) => revokeToken(workspace, FIRST_OPERATOR, 'tok_1')).events).toHaveLength(1);
});
