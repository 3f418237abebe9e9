import { expect, it } from '@jest/globals';
import { hashToken } from '#libs/config';
import { HOUR_MS } from '#libs/model';
import { identify } from '#libs/rest';
import { given, refused } from '#test/decider';
import { addMember, changeMember, removeMember } from '../members/rules.js';
import { endSession, identityOf, startSession } from './rules.js';

const ADA = { email: 'ada@example.com', name: 'Ada', groups: ['eng'] };
const member = (id, who) => (workspace) => addMember(workspace, id, who, 0);
const signIn =
  (token, who = ADA, atMs = Date.now()) =>
  (_workspace, state) =>
    startSession(state, who, { session_id: `ses_${token}`, token_hash: hashToken(token) }, atMs);
const roleOf = (state, token) => identify(state, `Bearer ${token}`)?.roleIn('ws_1');

it('takes only an email that the same claims call verified', () => {
  const email = 'Ada@Example.com';
  expect(identityOf({ name: 'Ada' }, { email, email_verified: true, groups: 'eng' })).toEqual(ADA);
  for (const email_verified of [false, 'false', undefined, 1])
    expect(identityOf({ email, email_verified }, {})).toBeUndefined();
  expect(identityOf({ email, email_verified: false }, { email, email_verified: true })).toBeUndefined();
  expect(identityOf({ email }, { email_verified: true })).toBeUndefined();
  expect(identityOf({ email: '\u212Aim@example.com', email_verified: true }, {})?.email).not.toBe('kim@example.com');
});

it('wants an email or a group, and each once', () => {
  const { when } = given(member('a', { email: ADA.email, role: 'viewer' }));
  expect(when(member('b', { role: 'admin' }))).toEqual(refused('invalid'));
  expect(when(member('b', { email: 'b@example.com', group: 'eng', role: 'admin' }))).toEqual(refused('invalid'));
  expect(when(member('b', { email: 'ADA@example.com', role: 'admin' }))).toEqual(refused('conflict'));
});

it('starts no session for a stranger, even in a group that is named as a member is', () => {
  const { when } = given(member('a', { email: ADA.email, role: 'admin' }));
  expect(when(signIn('t', { email: 'eve@example.com', name: 'Eve', groups: [ADA.email] }))).toEqual(
    refused('forbidden'),
  );
});

it("gives a session its members' highest role, until they are removed", () => {
  const own = member('own', { email: ADA.email, role: 'support' });
  const { when, state } = given(own, member('eng', { group: 'eng', role: 'developer' }), signIn('t'));
  expect(roleOf(state, 't')).toBe('developer');
  expect(identify(state, 'Bearer t')!.roleIn('ws_other')).toBeUndefined();
  when((workspace) => removeMember(workspace, 'eng'));
  expect(roleOf(state, 't')).toBe('support');
  when((workspace) => changeMember(workspace, 'own', 'viewer'));
  expect(roleOf(state, 't')).toBe('viewer');
  when((workspace) => removeMember(workspace, 'own'));
  when(member('again', { email: ADA.email, role: 'admin' }));
  expect(identify(state, 'Bearer t')).toBeUndefined();
});

it('ends a session after eight hours, at sign-out, or when ten newer ones are open', () => {
  const { when, state } = given(member('eng', { group: 'eng', role: 'viewer' }));
  when(signIn('old', ADA, Date.now() - 8 * HOUR_MS - 1));
  expect(roleOf(state, 'old')).toBeUndefined();
  for (let count = 0; count <= 10; count++) when(signIn(`t${count}`));
  when(() => endSession(state, ADA.email, 'ses_t5'));
  expect(['t0', 't1', 't5', 't10'].map((token) => roleOf(state, token))).toEqual([
    undefined,
    'viewer',
    undefined,
    'viewer',
  ]);
});
