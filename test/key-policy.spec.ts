import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { subscriptionUrl } from '#libs/api';
import { newKey, windowOf } from '#libs/api/documents';
import { ApiClient } from '#libs/client';
import { keyOf } from '#libs/config';
import { DAY_MS, HOUR_MS, newId, newStem } from '#libs/model';
import { sealCredential } from '#libs/secrets';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { type Stack, useStack } from '#test/stack';
import { KEY_FILES, STORED_DATA } from '#test/stored-data';
import { post } from '#test/workspace';

const read = (file: string) => readFileSync(join(STORED_DATA, file), 'utf8');
const { madeAtMs, workspaceId, source, lapsed } = JSON.parse(read('facts.json'));

const minted = (atMs = madeAtMs) => windowOf(newKey({} as any, atMs));
const stated = { ...minted(), version: 'k1' };

/** The current key of each subscription, by connection. Null is a subscription that was deleted. */
const SOURCES = {
  conn_minted: [minted()],
  conn_minted_and_deleted: [minted(), null],
  conn_stated: [stated],
  conn_shortened: [{ ...minted(), not_after_ms: madeAtMs + 10 * DAY_MS }],
  conn_expired: [minted(madeAtMs - 31 * DAY_MS)],
  conn_mixed: [minted(), stated],
  conn_bare: [],
};

const ownerOf = (connectionId: string) =>
  keyOf({ kind: 'subscription', workspace_id: workspaceId, id: `${connectionId}/wsub_main`, entity: null });

/** Adds those sources in the form that the first release stored, with the secret of the fixture's own source. */
async function storeSources({ sql }: Pick<Stack, 'sql'>) {
  const events = await sql('SELECT event FROM subscriptions.events WHERE version IN (5, 7) ORDER BY version');
  const [{ connection }, { subscription }] = events.map(({ event }) => event);
  const append = (event: object) =>
    sql(
      `INSERT INTO subscriptions.events SELECT version + 1, $1, $2, actor, occurred_at, $3, 1
       FROM subscriptions.events ORDER BY version DESC LIMIT 1`,
      [newId('aud'), workspaceId, event],
    );
  for (const [connection_id, keys] of Object.entries(SOURCES)) {
    await append({ type: 'ConnectionCreated', connection: { ...connection, connection_id } });
    for (const [index, key] of keys.entries()) {
      const at = { connection_id, subscription_id: index === 0 ? 'wsub_main' : 'wsub_other' };
      const current_key = { ...subscription.current_key, ...key };
      await append({
        type: 'SubscriptionConfigured',
        subscription: { ...subscription, ...at, current_key, previous_key: null },
      });
      if (!key) await append({ type: 'SubscriptionDeleted', ...at });
    }
    await sql(
      'INSERT INTO subscriptions.secrets SELECT $2, secret_ref, envelope FROM subscriptions.secrets WHERE owner = $1',
      [ownerOf(source.connection_id), ownerOf(connection_id)],
    );
  }
}

const clock = useClock();
clock.set(madeAtMs + HOUR_MS);
const stack = useStack({}, async (opening) => {
  for (const file of KEY_FILES) copyFileSync(join(STORED_DATA, file), join(opening.dir, file));
  await opening.sql(read('database.sql'));
  await storeSources({ sql: (text, values) => opening.sql(text, values) });
  // As if the fixture's working source had been left with a delivery held from before its first event.
  await opening.sql(
    `INSERT INTO evidence.held SELECT $1, workspace_id, $2, subscription_id, gen_random_uuid(), NULL, summary, bytes, key_id, sealed FROM evidence.held`,
    [`hld_${newStem(madeAtMs - DAY_MS)}000`, source.connection_id],
  );
});

describe('sources that the first release stored', () => {
  let api: ApiClient;
  beforeAll(() => {
    api = new ApiClient({ url: stack.apiUrl, token: stack.operatorToken, workspaceId });
  });
  const renewing = async () =>
    (await api.call('listConnections', {})).connections
      .filter(({ key_policy }) => key_policy === 'renew')
      .map(({ connection_id }) => connection_id);

  async function fateOf(connection_id: string, secret = source.secret) {
    const at = { workspace_id: workspaceId, connection_id, subscription_id: 'wsub_main' };
    const deliveryId = crypto.randomUUID();
    const options = { url: subscriptionUrl(stack.gatewayUrl, at), deliveryId, nowMs: Date.now() };
    const { status, text } = await post(sampleDelivery(findProfile('github_sha256')!, secret, options));
    expect(`${status} ${text}`).toMatch(/^200 /);
    const { deliveries } = await api.call('listHeld', at);
    if (deliveries.some(({ delivery_id }) => delivery_id === deliveryId)) return 'held';
    const query = { delivery_id: deliveryId };
    await eventually(async () => expect((await api.call('listReceipts', { query })).receipts).toHaveLength(1));
    return 'admitted';
  }

  async function rotate(connection_id: string) {
    const current_key = newKey(await sealCredential(stack.kek, workspaceId, 'new'), Date.now());
    await api.call('rotateKey', {
      connection_id,
      subscription_id: 'wsub_main',
      body: { current_key, overlap_s: 3600 },
    });
  }

  it("renew only where Hookwell's tools minted every current key, and none has expired", async () => {
    expect(await renewing()).toEqual(['conn_minted', 'conn_minted_and_deleted']);
  });

  it('keep later deliveries behind a stored hold, unless some had overtaken it', async () => {
    await rotate(lapsed.connection_id);
    expect([await fateOf(lapsed.connection_id, 'new'), await fateOf(source.connection_id)]).toEqual([
      'held',
      'admitted',
    ]);
  });

  it('keep their policy at later starts, and under renew still admit after a year of being stopped', async () => {
    await stack.stop('control', 'data', 'gateway');
    clock.advance(365 * DAY_MS);
    await stack.start('control', 'data', 'gateway');
    expect(await renewing()).toEqual(['conn_minted', 'conn_minted_and_deleted']);
    expect([await fateOf('conn_minted'), await fateOf('conn_stated')]).toEqual(['admitted', 'held']);
    const { concerns } = await api.call('listConcerns', {});
    expect(concerns).toContainEqual(expect.objectContaining({ connection_id: 'conn_stated', kind: 'key_expired' }));
    expect(concerns).not.toContainEqual(expect.objectContaining({ connection_id: 'conn_minted' }));

    await rotate('conn_minted');
    expect([await fateOf('conn_minted'), await fateOf('conn_minted', 'new')]).toEqual(['admitted', 'admitted']);
  });
});
