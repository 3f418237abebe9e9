import { type InSubscription, subscriptionUrl } from '#libs/api';
import { type Connection, newKey, type WebhookKey } from '#libs/api/documents';
import type { Secret } from '#libs/model';
import { importPublicKek, sealCredential } from '#libs/secrets';
import type { Profile } from '#libs/vendors';
import type { Client } from '../shared/client.js';
import { checkSubscription } from './drafts.js';

export interface Draft {
  profile: Profile;
  connection: Connection;
  publicUrl: string;
  kekPem: string;
}

/** Makes the subscription, or replaces its key. */
export async function install(client: Client, draft: Draft, at: InSubscription, secret: Secret): Promise<WebhookKey> {
  const { profile, connection } = draft;
  const credential = await sealCredential(await importPublicKek(draft.kekPem), at.workspace_id, secret.reveal());
  const subscription = {
    subscription_id: at.subscription_id,
    spec: profile.spec,
    current_key: newKey(credential, Date.now()),
    notification_url: profile.signsUrl ? subscriptionUrl(draft.publicUrl, at) : null,
  };
  await client.call('putSubscription', { ...at, body: checkSubscription(subscription, connection) });
  return subscription.current_key;
}
