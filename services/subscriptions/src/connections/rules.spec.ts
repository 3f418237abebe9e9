import { expect, it } from '@jest/globals';
import type { WorkspaceConfiguration } from '#libs/config';
import { orRefuse } from '#libs/rest';
import { given, refused } from '#test/decider';
import { changeConnection, deleteConnection, newConnection } from './rules.js';

const created = (id: string) =>
  ({ type: 'ConnectionCreated', connection: orRefuse(newConnection(id, { connector: 'github' }, 0)) }) as const;
const subscribed = (connection_id: string, subscription_id: string): any => ({
  type: 'SubscriptionConfigured',
  subscription: { connection_id, subscription_id, current_key: { version: 'k1' }, previous_key: null },
});
const change = (fields: object) => (workspace: WorkspaceConfiguration) => changeConnection(workspace, 'conn_a', fields);
const remove = (workspace: WorkspaceConfiguration) => deleteConnection(workspace, 'conn_a');

it('stores only the fields that a change makes different', () => {
  expect(given(created('conn_a')).when(change({ name: 'github', keep_bodies: false }))).toEqual({
    events: [{ type: 'ConnectionChanged', connection_id: 'conn_a', changes: { keep_bodies: false } }],
  });
});

it('stores nothing when a change is made again', () => {
  const rename = change({ name: 'Repos' });
  expect(given(created('conn_a'), rename).when(rename)).toEqual({ events: [] });
});

it('puts a field back to its default on null, and leaves the others', () => {
  const { workspace } = given(created('conn_a'), change({ name: 'Repos', keep_bodies: false }), change({ name: null }));
  expect(workspace.connections.get('conn_a')).toMatchObject({ name: 'github', keep_bodies: false });
});

it("deletes a connection with its own subscriptions, and no other's", () => {
  const history = [
    created('conn_a'),
    created('conn_b'),
    subscribed('conn_a', 'wsub_1'),
    subscribed('conn_b', 'wsub_1'),
  ];
  expect(given(...history).when(remove)).toEqual({
    events: [
      { type: 'SubscriptionDeleted', connection_id: 'conn_a', subscription_id: 'wsub_1' },
      { type: 'ConnectionDeleted', connection_id: 'conn_a' },
    ],
  });
});

it('refuses to change or delete a connection that was deleted', () => {
  const { when } = given(created('conn_a'), remove);
  expect([when(change({ name: 'x' })), when(remove)]).toEqual([refused('not_found'), refused('not_found')]);
});
