import { base64, hex } from '@scure/base';
import type { Source, Subscription } from '#libs/api';
import {
  KeyRotation,
  MAX_OVERLAP_S,
  newKey,
  subscriptionProblem,
  type WebhookKey,
  WebhookSubscription,
} from '#libs/api/documents';
import { SECOND_MS } from '#libs/model';
import { CURVE, importPublicKek, MAX_SECRET_BYTES, sealCredential } from '#libs/secrets';
import { keyShape, newSecret, type Profile, VERIFY_TOKEN_LABEL } from '#libs/vendors';
import { checked } from '../session/checked.js';
import type { Session } from '../session/session.js';
import { profileOf } from './vendor.js';

const encoder = new TextEncoder();

/** Catches the wrong value from a vendor's page, which the server cannot: it never sees the secret. */
function looksLikeKey({ scheme }: Profile, secret: string): boolean {
  if (scheme.key === 'standard') return /^(wh(sec|pk)_)?[\w+/-]+={0,2}$/.test(secret);
  if (scheme.algorithm === 'ed25519') return /^[0-9a-f]{64}$/i.test(secret);
  if (scheme.algorithm === 'ecdsa-sha256') return /^M[\w+/=]{100,}$/.test(secret.replace(/-----[A-Z ]+-----|\s/g, ''));
  return secret !== '';
}

async function sealedKey(
  { client, workspaceId }: Session,
  profile: Profile,
  secret: string,
  replaces?: Subscription,
): Promise<WebhookKey> {
  if (!looksLikeKey(profile, secret))
    throw new Error(`That is not a secret of ${profile.title}, which is ${keyShape(profile)}`);
  if (encoder.encode(secret).length > MAX_SECRET_BYTES)
    throw new Error(`A secret has ${MAX_SECRET_BYTES} bytes at most`);
  // Asked afresh, since the KEK may have been replaced while the page was open.
  const kek = await importPublicKek((await client.call('readInfo', {})).kek_public_key);
  return newKey(await sealCredential(kek, workspaceId, secret), Date.now(), replaces?.current_key);
}

/** A secret to start from, where the vendor lets the user choose it. */
export function suggestedSecret(profile: Profile): string {
  return profile.setup.secretFrom === 'user' ? newSecret(profile) : '';
}

export function firstSubscriptionId(source: Source): string {
  return `wsub_${profileOf(source).provider}`;
}

/** As `hookwell add` does, it also makes a routine that publishes every event to the RUNS stream. */
export async function subscribe(session: Session, source: Source, secret: string, url: string): Promise<void> {
  const profile = profileOf(source);
  const at = { connection_id: source.connection_id, subscription_id: firstSubscriptionId(source) };
  const draft = {
    subscription_id: at.subscription_id,
    spec: profile.spec,
    current_key: await sealedKey(session, profile, secret),
    notification_url: profile.signsUrl ? url : null,
  };
  const body = checked(WebhookSubscription, draft, (document) => subscriptionProblem(document, source));
  await session.client.call('putSubscription', { ...at, body });
  await session.client.call('createRoutine', {
    body: { name: source.name, trigger: { type: 'subscription', ...at }, target: { type: 'stream' } },
  });
}

/** The old key goes on for `overlapS` from now, as far as the longest overlap allows. */
export async function rotate(
  session: Session,
  source: Source,
  subscription: Subscription,
  secret: string,
  overlapS: number,
): Promise<void> {
  const current_key = await sealedKey(session, profileOf(source), secret, subscription);
  const sinceStartS = Math.max(0, Math.floor((Date.now() - Date.parse(current_key.not_before)) / SECOND_MS));
  const overlap_s = overlapS && Math.min(overlapS + sinceStartS, MAX_OVERLAP_S);
  const at = { connection_id: source.connection_id, subscription_id: subscription.subscription_id };
  await session.client.call('rotateKey', { ...at, body: checked(KeyRotation, { current_key, overlap_s }) });
}

/** What Meta's form calls the verify token. The gateway derives it from the app secret in the same way. */
export async function verifyTokenOf(secret: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', encoder.encode(VERIFY_TOKEN_LABEL + secret));
  return hex.encode(new Uint8Array(digest, 0, 16));
}

/** A key pair whose private half cannot leave this page. */
export async function oneTimeKeys(): Promise<{ privateKey: CryptoKey; publicPem: string }> {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(CURVE, false, ['deriveBits']);
  const der = base64.encode(new Uint8Array(await crypto.subtle.exportKey('spki', publicKey)));
  return { privateKey, publicPem: `-----BEGIN PUBLIC KEY-----\n${der}\n-----END PUBLIC KEY-----\n` };
}
