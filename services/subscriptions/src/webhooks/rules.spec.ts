import { expect, it } from '@jest/globals';
import { MAX_SUBSCRIPTIONS } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { DAY_MS, formatInstant } from '#libs/model';
import { orRefuse } from '#libs/rest';
import { findProfile } from '#libs/vendors';
import { given, refused } from '#test/decider';
import { newConnection } from '../connections/rules.js';
import { deleteSubscription, putSubscription } from './rules.js';

const SEALED = btoa('x'.repeat(40));
const { spec } = findProfile('github_sha256')!;
const connected = {
  type: 'ConnectionCreated',
  connection: orRefuse(newConnection('conn_a', { connector: 'github' }, 0)),
} as const;

function put({ id = 'wsub_a', version = 'k1', last4 = 'aaaa', startDay = 0, endDay = 20 } = {}) {
  const current_key = {
    version,
    credential: { ciphertext_b64: SEALED, dek_wrapped_b64: SEALED, last4 },
    not_before: formatInstant(startDay * DAY_MS),
    not_after: formatInstant(endDay * DAY_MS),
  };
  const document: any = { subscription_id: id, spec, current_key };
  return (workspace: WorkspaceConfiguration) =>
    putSubscription(workspace, { connection_id: 'conn_a', subscription_id: id }, document, DAY_MS);
}

const remove = (workspace: WorkspaceConfiguration) =>
  deleteSubscription(workspace, { connection_id: 'conn_a', subscription_id: 'wsub_a' });

it('configures a subscription with a reference to its key, and no sealed part of it', () => {
  const { events } = given(connected).when(put());
  expect(events).toMatchObject([{ type: 'SubscriptionConfigured', subscription: { current_key: { version: 'k1' } } }]);
  expect(JSON.stringify(events)).not.toContain(SEALED);
});

it('needs the connection', () => {
  expect(given().when(put())).toEqual(refused('not_found', 'connection'));
});

it.each([
  [{ last4: 'bbbb' }, 'another credential'],
  [{ startDay: 1 }, 'start cannot move'],
  [{ endDay: 21 }, 'cannot be put off'],
])('refuses to change a stored key by %j', (change, words) => {
  expect(given(connected, put()).when(put(change))).toEqual(refused('invalid', words));
});

it('lets a key end sooner', () => {
  expect(given(connected, put()).when(put({ endDay: 10 })).events).toHaveLength(1);
});

it('refuses a key version that the subscription has used before', () => {
  expect(given(connected, put(), put({ version: 'k2' })).when(put())).toEqual(refused('invalid', 'used again'));
});

it("refuses one more than a connection's most subscriptions, and still replaces one", () => {
  const { when } = given(connected, ...Array.from({ length: MAX_SUBSCRIPTIONS }, (_, n) => put({ id: `wsub_${n}` })));
  expect(when(put())).toEqual(refused('invalid', 'at most'));
  expect(when(put({ id: 'wsub_0', version: 'k2' })).events).toHaveLength(1);
});

it('deletes a subscription once', () => {
  const { when } = given(connected, put());
  expect(when(remove)).toEqual({
    events: [{ type: 'SubscriptionDeleted', connection_id: 'conn_a', subscription_id: 'wsub_a' }],
  });
  expect(when(remove)).toEqual(refused('not_found', 'subscription'));
});
