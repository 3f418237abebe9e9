import { hash } from 'node:crypto';
import {
  credentialProblem,
  type KeyRotation,
  keyWindowsProblem,
  MAX_OVERLAP_S,
  MAX_SUBSCRIPTIONS,
  subscriptionProblem,
  type WebhookKey,
  type WebhookSubscription,
  windowOf,
} from '#libs/api/documents';
import { type KeyEntity, type SubscriptionEntity, subscriptionKey, type WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, refuse, SECOND_MS } from '#libs/model';
import type { Envelope } from '#libs/secrets';
import { CONNECTION_NOT_FOUND } from '../connections/rules.js';
import type { Effect } from '../store/events.js';
import type { Meanings } from '../store/meaning.js';

export interface SubscriptionPath {
  connection_id: string;
  subscription_id: string;
}

type Configured = Omit<SubscriptionEntity, 'key_versions' | 'secret_refs' | 'sealed'>;

export type SubscriptionEvent =
  { type: 'SubscriptionConfigured'; subscription: Configured } | ({ type: 'SubscriptionDeleted' } & SubscriptionPath);

type Result = Decision<Effect<SubscriptionEvent>>;

/** Years of daily rotations, and still small enough for the snapshot. */
const REMEMBERED_VERSIONS = 1000;

const SUBSCRIPTION_NOT_FOUND = refuse('not_found', 'webhook subscription not found');

function idOf(path: SubscriptionPath): string {
  return subscriptionKey(path.connection_id, path.subscription_id);
}

function keysOf({ current_key, previous_key }: Configured): KeyEntity[] {
  return previous_key ? [current_key, previous_key] : [current_key];
}

export const subscriptionEvents: Meanings<SubscriptionEvent> = {
  SubscriptionConfigured: {
    evolve({ subscription }, workspace) {
      const keys = keysOf(subscription);
      const earlier = workspace.subscriptions.get(idOf(subscription))?.key_versions ?? [];
      const key_versions = [...new Set([...earlier, ...keys.map((key) => key.version)])].slice(-REMEMBERED_VERSIONS);
      const entity = { ...subscription, key_versions, secret_refs: keys.map((key) => key.secret_ref) };
      return { kind: 'subscription', id: idOf(subscription), entity };
    },
    audit: ({ subscription: { connection_id, subscription_id, current_key } }) => ({
      action: 'webhook.configure',
      connection_id,
      subscription_id,
      key_version: current_key.version,
    }),
  },
  SubscriptionDeleted: {
    evolve: (path) => ({ kind: 'subscription', id: idOf(path), entity: null }),
    audit: ({ connection_id, subscription_id }) => ({ action: 'webhook.delete', connection_id, subscription_id }),
  },
};

/** A credential's digest is its reference, so a replacement can be compared with what is stored without reading it. */
function referenceOf({ credential }: WebhookKey): string {
  return hash('sha256', JSON.stringify([credential.ciphertext_b64, credential.dek_wrapped_b64, credential.last4]));
}

function entityOf(key: WebhookKey): KeyEntity {
  return { ...windowOf(key), secret_ref: referenceOf(key) };
}

function keyChangeProblem(stored: SubscriptionEntity, key: KeyEntity): string | undefined {
  const retained = keysOf(stored).find(({ version }) => version === key.version);
  if (!retained) return stored.key_versions.includes(key.version) ? 'a key version cannot be used again' : undefined;
  if (retained.secret_ref !== key.secret_ref) return 'a key version cannot get another credential';
  if (retained.not_before_ms !== key.not_before_ms) return "a key's start cannot move";
  return key.not_after_ms > retained.not_after_ms ? "a key's end cannot be put off" : undefined;
}

function replacementProblem(stored: SubscriptionEntity, next: Configured): string | undefined {
  if (stored.notification_url !== next.notification_url) return 'notification_url cannot change';
  return keysOf(next)
    .map((key) => keyChangeProblem(stored, key))
    .find(Boolean);
}

function configure(subscription: Configured, given: WebhookKey[], problem: string | undefined): Result {
  if (problem) return refuse('invalid', problem);
  const sealed: Record<string, Envelope> = {};
  for (const key of given) {
    const { ciphertext_b64, dek_wrapped_b64 } = key.credential;
    sealed[referenceOf(key)] = { ciphertext_b64, dek_wrapped_b64 };
  }
  return accept({ events: [{ type: 'SubscriptionConfigured', subscription }], sealed });
}

export function putSubscription(
  workspace: WorkspaceConfiguration,
  path: SubscriptionPath,
  document: WebhookSubscription,
): Result {
  const connection = workspace.connections.get(path.connection_id);
  if (!connection) return CONNECTION_NOT_FOUND;
  if (document.subscription_id !== path.subscription_id)
    return refuse('invalid', 'subscription_id must match the path');
  const { current_key, previous_key } = document;
  const next: Configured = {
    connection_id: path.connection_id,
    subscription_id: path.subscription_id,
    signature_profile: document.spec.signature_profile,
    notification_url: document.notification_url ?? null,
    current_key: entityOf(current_key),
    previous_key: previous_key ? entityOf(previous_key) : null,
  };
  const stored = workspace.subscriptions.get(idOf(path));
  if (!stored && workspace.subscriptionsOf(path.connection_id).length >= MAX_SUBSCRIPTIONS) {
    return refuse('invalid', `a connection holds ${MAX_SUBSCRIPTIONS} subscriptions at most`);
  }
  const problem = subscriptionProblem(document, connection) ?? (stored && replacementProblem(stored, next));
  return configure(next, previous_key ? [current_key, previous_key] : [current_key], problem);
}

/** The stored key stays for the overlap, or until its own end if that is sooner. */
export function rotateKey(workspace: WorkspaceConfiguration, path: SubscriptionPath, rotation: KeyRotation): Result {
  const stored = workspace.subscriptions.get(idOf(path));
  if (!stored) return SUBSCRIPTION_NOT_FOUND;
  const current_key = entityOf(rotation.current_key);
  const overlapEndMs = current_key.not_before_ms + rotation.overlap_s * SECOND_MS;
  const not_after_ms = Math.min(stored.current_key.not_after_ms, overlapEndMs, current_key.not_after_ms);
  const { connection_id, subscription_id, signature_profile, notification_url } = stored;
  const previous_key = { ...stored.current_key, not_after_ms, own_end_ms: stored.current_key.not_after_ms };
  const next = { connection_id, subscription_id, signature_profile, notification_url, current_key, previous_key };
  const problem =
    credentialProblem(rotation.current_key) ??
    keyWindowsProblem(current_key, previous_key) ??
    replacementProblem(stored, next);
  return configure(next, [rotation.current_key], problem);
}

/**
 * For a rotation that the vendor never heard of. The key that it installed stays as the previous one, in case the
 * vendor did. It goes if the earlier key has expired, so that what that one verifies is held again.
 */
export function undoRotation(
  workspace: WorkspaceConfiguration,
  path: SubscriptionPath,
  { version, nowMs }: { version: string; nowMs: number },
): Result {
  const stored = workspace.subscriptions.get(idOf(path));
  if (!stored) return SUBSCRIPTION_NOT_FOUND;
  const { connection_id, subscription_id, signature_profile, notification_url, current_key: undone } = stored;
  const windowEndMs = undone.not_before_ms + MAX_OVERLAP_S * SECOND_MS;
  if (stored.previous_key?.own_end_ms === undefined || undone.version !== version || nowMs >= windowEndMs) {
    return refuse('conflict', 'only the latest rotation can be undone, once and within a day');
  }
  const { own_end_ms, ...earlier } = stored.previous_key;
  const current_key = { ...earlier, not_after_ms: own_end_ms };
  const not_after_ms = Math.min(undone.not_after_ms, windowEndMs, own_end_ms);
  const previous_key = not_after_ms > nowMs ? { ...undone, not_after_ms } : null;
  const next = { connection_id, subscription_id, signature_profile, notification_url, current_key, previous_key };
  return configure(next, [], undefined);
}

export function deleteSubscription(workspace: WorkspaceConfiguration, path: SubscriptionPath): Result {
  if (!workspace.connections.has(path.connection_id)) return CONNECTION_NOT_FOUND;
  if (!workspace.subscriptions.has(idOf(path))) return SUBSCRIPTION_NOT_FOUND;
  const { connection_id, subscription_id } = path;
  return accept({ events: [{ type: 'SubscriptionDeleted', connection_id, subscription_id }] });
}
