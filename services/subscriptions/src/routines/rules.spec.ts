import { beforeAll, describe, expect, it } from '@jest/globals';
import type { WorkspaceConfiguration } from '#libs/config';
import { importPublicKek } from '#libs/secrets';
import { generateKek } from '#libs/secrets/keyring';
import { given, refused } from '#test/decider';
import { allOrNone } from '../batch/rules.js';
import type { Decide } from '../store/event-store.js';
import { acceptProposal, rejectProposal } from './proposals.js';
import { changeRoutine, createRoutine, deleteRoutine, onRoutine, renewSecret } from './rules.js';
import { makeNewSecrets, type NewSecrets } from './secrets.js';

const [nowMs, maxRoutines] = [0, 20];
let newSecrets: NewSecrets;
beforeAll(async () => {
  newSecrets = makeNewSecrets(await importPublicKek(generateKek().publicPem), 'ws_1');
});

const by = (token_id: string, proposalId = 'prp_1'): any => ({ actor: { token_id, role: 'agent' }, proposalId });
const create = (routineId: string, proposer?: any, leaving?: Set<string>) => (workspace: WorkspaceConfiguration) => {
  const given = { name: routineId, trigger: { type: 'webhook' }, target: { type: 'pull' } } as const;
  return createRoutine(workspace, { routineId, given, maxRoutines, nowMs, newSecrets, proposer, leaving });
};
const change = (fields: object, proposer?: any) => (workspace: WorkspaceConfiguration) =>
  changeRoutine(workspace, workspace.routines.get('a')!, { given: fields, nowMs, newSecrets, proposer });
const accept = (seenId?: string) => (workspace: WorkspaceConfiguration) =>
  acceptProposal(workspace, workspace.routines.get('a')!, { newSecrets, nowMs, maxRoutines, seenId });
const makeSecret = (workspace: WorkspaceConfiguration) =>
  renewSecret(workspace, workspace.routines.get('a')!, { newSecrets, maxRoutines });
const reject = ({ routines }: WorkspaceConfiguration) => rejectProposal(routines.get('a')!, undefined);
const many = (length: number, token?: string) =>
  Array.from({ length }, (_, n) => create(`${token}${n}`, token && by(token)));
const saved = (type: string, routine: object) => ({ events: [{ type, routine }] });

it('gives a webhook routine a URL and a secret, of which the event has only a reference', () => {
  const then = given().when(create('a'));
  expect(then).toMatchObject(
    saved('RoutineCreated', { route_id: newSecrets.routeId, secret_refs: [newSecrets.secret.ref] }),
  );
  expect(JSON.stringify(then)).not.toContain(newSecrets.secret.plain.reveal());
});

it('takes the URL and its secret away with the webhook trigger', () => {
  expect(given(create('a')).when(change({ trigger: { type: 'alert' } }))).toMatchObject(
    saved('RoutineChanged', { route_id: null, secret_refs: [] }),
  );
});

describe('a proposal', () => {
  it('of a new routine is inactive and has no secret, until a person makes one', () => {
    const { when } = given();
    expect(when(create('a', by('agent')))).toMatchObject(saved('RoutineProposed', { active: false, secret_ref: null }));
    expect(when(makeSecret)).toMatchObject(
      saved('ProposalAccepted', { active: true, secret_ref: newSecrets.secret.ref }),
    );
  });

  it('of a change takes effect only when it is accepted', () => {
    const { when } = given(create('a'));
    expect(when(change({ name: 'new' }, by('agent')))).toMatchObject(saved('RoutineProposed', { name: 'a' }));
    expect(when(accept())).toMatchObject(saved('ProposalAccepted', { name: 'new', proposal: null }));
  });

  it('is not accepted if it has changed since it was read', () => {
    const { when } = given(create('a', by('agent', 'prp_1')), change({ name: 'new' }, by('agent', 'prp_2')));
    expect(when(accept('prp_1'))).toEqual(refused('conflict', 'has changed'));
  });

  it('that is rejected deletes a new routine, and leaves an old one', () => {
    expect(given(create('a', by('agent'))).when(reject)).toEqual({
      events: [{ type: 'RoutineDeleted', routine_id: 'a' }],
    });
    expect(given(create('a'), change({ name: 'new' }, by('agent'))).when(reject)).toMatchObject(
      saved('ProposalRejected', { name: 'a', proposal: null }),
    );
  });
});

describe('the limit of routines', () => {
  it('is not used up by proposals', () => {
    const { when } = given(...many(16, 'agent'), ...many(4, 'other'), ...many(maxRoutines - 1));
    expect(when(create('last')).events).toHaveLength(1);
    expect(when(create('more'))).toEqual(refused('conflict', 'HOOKWELL_MAX_ROUTINES'));
  });

  it("bounds one token's proposals, and those of all tokens together", () => {
    const { when } = given(...many(16, 'agent'), ...many(3, 'other'));
    expect(when(create('x', by('agent')))).toEqual(refused('conflict', 'this token has 16'));
    expect(when(create('y', by('other'))).events).toHaveLength(1);
    expect(when(create('z', by('third')))).toEqual(refused('conflict', 'the workspace has 20'));
  });

  it.each([
    ['by accept', accept()],
    ['by its first secret', makeSecret],
  ])('holds when a new routine is accepted %s', (_how, command) => {
    const { when } = given(create('a', by('agent')), create('b'), ...many(maxRoutines - 1));
    expect(when(command)).toEqual(refused('conflict', 'HOOKWELL_MAX_ROUTINES'));
    when(({ routines }) => deleteRoutine(routines.get('b')!));
    expect(when(command)).toMatchObject(saved('ProposalAccepted', { accepted: true }));
  });

  it.each([0, 1, 2])('lets a batch make one routine for each that it deletes, with the deletion as write %i', (at) => {
    const { when } = given(create('a'), ...many(maxRoutines - 1));
    const replaceWith = (...ids: string[]) => {
      const writes = ids.map((id): Decide => create(id, undefined, new Set(['a'])));
      const batch = allOrNone(writes.toSpliced(at, 0, onRoutine('a', deleteRoutine)));
      return when((workspace, state) => batch(workspace, nowMs, state));
    };
    expect(replaceWith('b', 'c')).toEqual(refused('conflict', 'HOOKWELL_MAX_ROUTINES'));
    expect(replaceWith('b').events).toHaveLength(2);
  });

  it('does not stop a change from being accepted', () => {
    const { when } = given(create('a'), ...many(maxRoutines - 1), change({ name: 'new' }, by('agent')));
    expect(when(accept()).events).toHaveLength(1);
  });
});
