import { expect, it } from '@jest/globals';
import { type Actor, FIRST_OPERATOR, type Role } from '#libs/model';
import { given, refused } from '#test/decider';
import { issueToken, revokeToken } from './rules.js';

const ADMIN: Actor = { token_id: 'tok_admin', name: 'admin', role: 'admin' };
const token = (role: Role) => ({ token_id: 'tok_1', name: 'ci', role, token_hash: 'hash', created_at: '' });
const issued = (role: Role) => ({ type: 'TokenIssued', token: token(role) }) as const;

it('issues a token, which is then found by its hash', () => {
  const { when, state } = given();
  expect(when((workspace) => issueToken(workspace, ADMIN, token('worker')))).toEqual({ events: [issued('worker')] });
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
  expect(given().when((workspace) => issueToken(workspace, ADMIN, token('operator')))).toEqual(refused('forbidden'));
  const { when } = given((workspace) => issueToken(workspace, FIRST_OPERATOR, token('operator')));
  expect(when((workspace) => revokeToken(workspace, ADMIN, 'tok_1'))).toEqual(refused('forbidden'));
  expect(when((workspace) => revokeToken(workspace, FIRST_OPERATOR, 'tok_1')).events).toHaveLength(1);
});

it("numbers a name that another token has, in any case, or that is the first operator's", () => {
  const { when } = given();
  const names = ['ci', ' CI ', 'ci', 'operator'].map((name, index) => {
    const wanted = { ...token('viewer'), token_id: `tok_${index}`, name };
    return when((workspace) => issueToken(workspace, ADMIN, wanted)).events![0].token.name;
  });
  expect(names).toEqual(['ci', 'CI (2)', 'ci (3)', 'operator (2)']);
});

it('refuses a token that would be expired from the start', () => {
  const late = { ...token('viewer'), created_at: '2027-01-02T00:00:00Z', expires_at: '2027-01-01T00:00:00Z' };
  expect(given().when((workspace) => issueToken(workspace, ADMIN, late))).toEqual(refused('invalid', 'future'));
});
