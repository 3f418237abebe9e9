import { describe, expect, it } from '@jest/globals';
import { Configuration, keysOf } from '#libs/config';
import { DAY_MS, formatInstant, HOUR_MS } from '#libs/model';
import { overlapWarnings, rotateKey, undoRotation } from './rotation.js';
import { entityOf, idOf, subscriptionEvents } from './rules.js';

const path = { connection_id: 'conn_a', subscription_id: 'wsub_a' };
const sealed = btoa('x'.repeat(40));

const key = (version: string, startMs: number): any => ({
  version,
  credential: { ciphertext_b64: sealed, dek_wrapped_b64: sealed, last4: version },
  not_before: formatInstant(startMs),
  not_after: formatInstant(startMs + 30 * DAY_MS),
});

/** A subscription whose key `k1` started at time 0. */
function given(key_policy: string) {
  const state = new Configuration();
  state.apply({ kind: 'connection', workspace_id: 'ws', id: 'conn_a', entity: { key_policy } as any });
  const workspace = state.workspaces.get('ws')!;
  const fold = (event: any) =>
    state.apply({ ...subscriptionEvents.SubscriptionConfigured.evolve(event, workspace), workspace_id: 'ws' });
  fold({ subscription: { ...path, current_key: entityOf(key('k1', 0), 0), previous_key: null } });
  const decided = (decision: any) => (decision.ok ? decision.value.events.forEach(fold) : decision.code);
  const stored = () => workspace.subscriptions.get(idOf(path))!;
  return {
    rotate: (version: string, atMs: number, overlapMs = DAY_MS) =>
      decided(rotateKey(workspace, path, { current_key: key(version, atMs), overlap_s: overlapMs / 1000 }, atMs)),
    undo: (version: string, atMs: number) => decided(undoRotation(workspace, path, { version }, atMs)),
    warnings: (atMs: number) => overlapWarnings(stored(), DAY_MS / 1000, atMs),
    /** Each earlier key's version, end, and end of holding, in hours. */
    earlier: () =>
      keysOf(stored())
        .slice(1)
        .map((each) => [each.version, each.not_after_ms / HOUR_MS, each.held_until_ms && each.held_until_ms / HOUR_MS]),
  };
}

describe('a rotation', () => {
  it('gives a key under renew its whole overlap, however old it is', () => {
    const subscription = given('renew');
    subscription.rotate('k2', 9000 * HOUR_MS);
    expect(subscription.earlier()).toEqual([['k1', 9024, undefined]]);
    expect(subscription.warnings(9000 * HOUR_MS)).toEqual([]);
  });

  it.each([
    [718, 'ends at 1970-01-31T00:00:00Z'],
    [800, 'ended at 1970-01-31T00:00:00Z'],
  ])('at hour %d holds what an expiring key verifies for the rest of the overlap, and says so', (hour, end) => {
    const subscription = given('expire');
    subscription.rotate('k2', hour * HOUR_MS);
    expect(subscription.earlier()).toEqual([['k1', 720, hour + 24]]);
    expect(subscription.warnings(hour * HOUR_MS)).toEqual([expect.stringContaining(end)]);
  });

  it('keeps each earlier key until its own overlap ends, and names one that ends sooner than asked', () => {
    const subscription = given('renew');
    subscription.rotate('k2', HOUR_MS);
    subscription.rotate('k3', 3 * HOUR_MS);
    expect(subscription.earlier()).toEqual([
      ['k2', 27, undefined],
      ['k1', 25, undefined],
    ]);
    expect(subscription.warnings(3 * HOUR_MS)).toEqual([expect.stringContaining('the older key k1 ends')]);
    subscription.rotate('k4', 26 * HOUR_MS);
    expect(subscription.earlier().map(([version]) => version)).toEqual(['k3', 'k2']);
  });

  it('is refused rather than cut off a key when too many overlap, unless it asks for no overlap', () => {
    const subscription = given('renew');
    for (let hour = 1; hour <= 8; hour++) expect(subscription.rotate(`n${hour}`, hour * HOUR_MS)).toBeUndefined();
    expect(subscription.rotate('n9', 9 * HOUR_MS)).toBe('conflict');
    subscription.rotate('n9', 9 * HOUR_MS, 0);
    expect(subscription.earlier()).toEqual([['n8', 9, undefined]]);
  });

  it('refuses a version that was used, and a start that is not later', () => {
    const subscription = given('renew');
    expect([subscription.rotate('k1', HOUR_MS), subscription.rotate('k2', 0)]).toEqual(['invalid', 'invalid']);
  });

  it('is undone once, and the undone key stays beside the older ones', () => {
    const subscription = given('expire');
    subscription.rotate('k2', 800 * HOUR_MS);
    subscription.rotate('k3', 801 * HOUR_MS);
    subscription.undo('k3', 802 * HOUR_MS);
    expect(subscription.earlier()).toEqual([
      ['k3', 825, undefined],
      ['k1', 720, 824],
    ]);
    expect(subscription.undo('k2', 802 * HOUR_MS)).toBe('conflict');
  });
});
