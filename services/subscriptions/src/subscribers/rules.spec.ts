import { expect, it } from '@jest/globals';
import type { WorkspaceConfiguration } from '#libs/config';
import { given, refused } from '#test/decider';
import { addSubscriber, removeSubscriber } from './rules.js';

const add =
  (name: string, routine_id: string | null = null) =>
  (workspace: WorkspaceConfiguration) =>
    addSubscriber(workspace, { subscriber_id: `sub_${name}`, name, routine_id, password_hash: '', created_at: '' });
const remove = (name: string) => (workspace: WorkspaceConfiguration) => removeSubscriber(workspace, `sub_${name}`);
const routine = (type: string): any => ({
  type: 'RoutineCreated',
  routine: { routine_id: 'rtn_1', trigger: { type: 'webhook' }, target: { type } },
});

it('refuses a name that is in use, until its subscriber is removed', () => {
  expect(given(add('billing')).when(add('billing'))).toEqual(refused('conflict', 'name'));
  expect(given(add('billing'), remove('billing')).when(add('billing'))).toMatchObject({
    events: [{ type: 'SubscriberAdded' }],
  });
});

it('refuses a 65th subscriber', () => {
  const history = Array.from({ length: 64 }, (_, n) => add(`s${n}`));
  expect(given(...history).when(add('more'))).toEqual(refused('conflict', '64'));
});

it('narrows a subscriber only to a routine with a stream target', () => {
  expect(given().when(add('billing', 'rtn_1'))).toEqual(refused('invalid'));
  expect(given(routine('pull')).when(add('billing', 'rtn_1'))).toEqual(refused('invalid'));
  expect(given(routine('stream')).when(add('billing', 'rtn_1')).events).toHaveLength(1);
});

it('cannot remove a subscriber twice', () => {
  expect(given(add('billing'), remove('billing')).when(remove('billing'))).toEqual(refused('not_found'));
});
