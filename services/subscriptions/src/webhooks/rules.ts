import { hash } from 'node:crypto';
import {
  MAX_SUBSCRIPTIONS,
  subscriptionProblem,
  type WebhookKey,
  type WebhookSubscription,
  windowOf,
} from '#libs/api/documents';
import {
  type KeyEntity,
  keysOf,
  type SubscriptionEntity,
  subscriptionKey,
  type WorkspaceConfiguration,
} from '#libs/config';
import { accept, type Decision, refuse } from '#libs/model';
import type { Envelope } from '#libs/secrets';
import { CONNECTION_NOT_FOUND, type SubscriptionDeleted } from '../connections/rules.js';
import type { Effect, EventDefinitions } from '../store/decider.js';

export interface SubscriptionPath {
  connection_id: string;
  subscription_id: string;
}

export type Configured = Omit<SubscriptionEntity, 'key_versions' | 'secret_refs' | 'sealed'>;

export type SubscriptionEvent = { type: 'SubscriptionConfigured'; subscription: Configured } | SubscriptionDeleted;

export type Result = Decision<Effect<SubscriptionEvent>>;

/** How many key versions are remembered against reuse: years of daily rotations, and small enough for the snapshot. */
const REMEMBERED_VERSIONS = 1000;

export const SUBSCRIPTION_NOT_FOUND = refuse('not_found', 'webhook subscription not found');

export function idOf(path: SubscriptionPath): string {
  return subscriptionKey(path.connection_id, path.subscription_id);
}

export const subscriptionEvents: EventDefinitions<SubscriptionEvent> = {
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

export function entityOf(key: WebhookKey, nowMs: number): KeyEntity {
  const window = windowOf(key);
  return { ...window, secret_ref: referenceOf(key), scheduled: window.not_before_ms > nowMs || undefined };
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

export function configure(subscription: Configured, given: WebhookKey[], problem: string | undefined): Result {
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
  nowMs: number,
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
    current_key: entityOf(current_key, nowMs),
    previous_key: previous_key ? entityOf(previous_key, nowMs) : null,
  };
  const stored = workspace.subscriptions.get(idOf(path));
  if (!stored && workspace.subscriptionsOf(path.connection_id).length >= MAX_SUBSCRIPTIONS) {
    return refuse('invalid', `a connection holds ${MAX_SUBSCRIPTIONS} subscriptions at most`);
  }
  const problem =
    subscriptionProblem(document, connection, workspace.findProfile(next.signature_profile)) ??
    (stored && replacementProblem(stored, next));
  return configure(next, previous_key ? [current_key, previous_key] : [current_key], problem);
}

export function deleteSubscription(workspace: WorkspaceConfiguration, path: SubscriptionPath): Result {
  if (!workspace.connections.has(path.connection_id)) return CONNECTION_NOT_FOUND;
  if (!workspace.subscriptions.has(idOf(path))) return SUBSCRIPTION_NOT_FOUND;
  const { connection_id, subscription_id } = path;
  return accept({ events: [{ type: 'SubscriptionDeleted', connection_id, subscription_id }] });
}
