import { subscriptionUrl } from '#libs/api';
import type { NewRoutine } from '#libs/api/documents';
import type { ApiClient, Input } from '#libs/client';
import { DAY_MS, formatInstant, MINUTE_MS } from '#libs/model';
import { importPublicKek, sealCredential } from '#libs/secrets';
import { newSigningPair } from '#libs/signatures';
import { type CustomProfile, findProfile } from '#libs/vendors';
import type { Sender } from '../../senders/sender.js';

/** Somewhere to post to, with one routine that takes all that comes. */
export interface Source {
  api: ApiClient;
  routineId: string;
  sender: Sender;
}

export interface Subscribing {
  sender: (url: string, signingSecret: string) => Sender;
  /** A built-in profile's name, or a sender that is defined first. */
  profile?: string | CustomProfile;
  /** Its target is `stream` unless this says otherwise. */
  routine?: Partial<NewRoutine>;
}

export interface Subscribed {
  at: { connection_id: string; subscription_id: string };
  document: Input<'putSubscription'>['body'];
  /** As the vendor knows it. */
  url: string;
  signingSecret: string;
}

export async function addSubscription(
  api: ApiClient,
  given: Subscribing['profile'] = 'github_sha256',
): Promise<Subscribed> {
  const { workspaceId } = api.options;
  const profile = typeof given === 'string' ? findProfile(given)! : given;
  if (typeof given !== 'string') await api.call('putSender', { provider: given.provider, body: given.definition });
  const { secret, signingSecret } = newSigningPair(profile);
  const info = await api.call('readInfo', {});
  const { connection_id } = await api.call('createConnection', { body: { connector: profile.provider } });
  const at = { connection_id, subscription_id: 'wsub_bench' };
  const url = subscriptionUrl(info.gateway_url!, { workspace_id: workspaceId, ...at });
  // A vendor that signs the URL signs the public one, which a proxy would forward to the gateway.
  const notification_url = profile.signsUrl ? `https://hooks.example.com${new URL(url).pathname}` : null;
  const current_key = {
    version: 'k1',
    credential: await sealCredential(await importPublicKek(info.kek_public_key), workspaceId, secret),
    not_before: formatInstant(Date.now() - MINUTE_MS),
    not_after: formatInstant(Date.now() + DAY_MS),
  };
  const body = { subscription_id: at.subscription_id, spec: profile.spec, current_key, notification_url };
  await api.call('putSubscription', { ...at, body });
  return { at, document: body, url: notification_url ?? url, signingSecret };
}

/** Does over REST what `hookwell add` does. */
export async function subscribe(api: ApiClient, options: Subscribing): Promise<Source> {
  const { at, url, signingSecret } = await addSubscription(api, options.profile);
  const { routine_id } = await api.call('createRoutine', {
    body: Object.assign({ name: 'everything', trigger: { type: 'subscription' as const, ...at } }, options.routine),
  });
  return { api, routineId: routine_id, sender: options.sender(url, signingSecret) };
}
