import { expect, it } from '@jest/globals';
import type { Actor, MemberRole } from '#libs/model';
import { given, refused } from '#test/decider';
import { issueToken } from '../tokens/rules.js';
import { addMember, changeMember, removeMember } from './rules.js';

const email = 'ada@example.com';
const ADA: Actor = { token_id: 'ses_1', name: 'Ada', role: 'admin', email };
const member =
  (id: string, who: object, role: MemberRole = 'admin') =>
  (workspace) =>
    addMember(workspace, id, { ...who, role }, 0);
const token = (token_id: string, member_ids?: string[]) => (workspace) =>
  issueToken(workspace, ADA, {
    token_id,
    name: token_id,
    role: 'admin',
    token_hash: token_id,
    created_at: '',
    made_by: member_ids && { email, member_ids },
  });

it.each([
  ['removed', (workspace) => removeMember(workspace, 'mem_ada'), ['tok_other']],
  ['made a viewer', (workspace) => changeMember(workspace, 'mem_ada', 'viewer'), ['tok_other']],
  ['left an admin', (workspace) => changeMember(workspace, 'mem_ada', 'admin'), ['tok_ada', 'tok_other']],
  ['removed with keep_tokens', (workspace) => removeMember(workspace, 'mem_ada', true), ['tok_ada', 'tok_other']],
])('decides about the tokens of an admin who is %s', (_how, command, left) => {
  const { workspace } = given(member('mem_ada', { email }), token('tok_ada', ['mem_ada']), token('tok_other'), command);
  expect([...workspace.tokens.keys()]).toEqual(left);
});

it('keeps a token until its maker is an admin by no member', () => {
  const { when, workspace } = given(
    member('mem_ops', { group: 'ops' }),
    member('mem_all', { group: 'all' }, 'viewer'),
    token('tok_ada', ['mem_ops', 'mem_all']),
    member('mem_ada', { email }),
  );
  when(() => removeMember(workspace, 'mem_ops'));
  expect(workspace.tokens.size).toBe(1);
  when(() => removeMember(workspace, 'mem_ada'));
  expect(workspace.tokens.size).toBe(0);
  expect(when(token('tok_late', ['mem_ops', 'mem_all']))).toEqual(refused('forbidden'));
});
