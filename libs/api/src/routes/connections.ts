import type { Envelope } from '#libs/secrets';
import type { SenderDefinition, WebhookSpec } from '#libs/vendors';
import type { Connection, ConnectionChange, NewConnection } from '../documents/connection.js';
import type { KeyRotation, RotationUndo, SecretCapture, WebhookSubscription } from '../documents/subscription.js';
import type { Trigger } from '../documents/routine-trigger.js';
import type { VersionSeen, VersionSeenOrNew } from '../documents/version.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export interface KeyWindow {
  version: string;
  not_before: string;
  /** It does not end the current key of a connection whose `key_policy` is `renew`. */
  not_after: string;
  /** Only on a key that expires before its overlap ends: until then, what it verifies is held. */
  held_until?: string;
}

/** A subscription as the API shows it: without key material. */
export interface Subscription {
  subscription_id: string;
  notification_url: string | null;
  spec: WebhookSpec;
  current_key: KeyWindow;
  previous_key: KeyWindow | null;
  /** Only after a rotation within an overlap: the keys from before the previous one, newest first. */
  older_keys?: KeyWindow[];
}

export interface SubscriptionList {
  subscriptions: Subscription[];
}

export interface RotatedList extends SubscriptionList {
  /** Only where an earlier key stops admitting deliveries before the overlap that was asked for ends. */
  warnings?: string[];
}

/** What people call a source: a connection, which usually has one subscription. */
export interface Source extends Connection {
  /** Only where its vendor is one of the workspace's own senders. */
  sender?: SenderDefinition;
  subscriptions: Subscription[];
}

/** What outlives a deleted connection or subscription. A field with nothing to say is left out. */
export interface Orphans {
  /** The routines that it fed. They are not active until they are given another trigger. */
  routines?: { routine_id: string; name: string }[];
  /** How many deliveries it holds. They can still be released or discarded. */
  held?: number;
}

export interface InConnection extends InWorkspace {
  connection_id: string;
}

export interface InSubscription extends InConnection {
  subscription_id: string;
}

export interface ConnectionOperations {
  listSources: { params: InWorkspace; answer: { sources: Source[] } };
  listConnections: { params: InWorkspace; answer: { connections: Connection[] } };
  createConnection: { params: InWorkspace; body: NewConnection; answer: Connection };
  readConnection: { params: InConnection; answer: Connection };
  changeConnection: { params: InConnection; query: VersionSeen; body: ConnectionChange; answer: Connection };
  deleteConnection: { params: InConnection; answer: Orphans & { connections: Connection[] } };
  listSubscriptions: { params: InConnection; answer: SubscriptionList };
  putSubscription: {
    params: InSubscription;
    query: VersionSeenOrNew;
    body: WebhookSubscription;
    answer: SubscriptionList;
  };
  rotateKey: { params: InSubscription; query: VersionSeen; body: KeyRotation; answer: RotatedList };
  captureSecret: { params: InSubscription; body: SecretCapture; answer: { sealed_secret: Envelope | null } };
  undoRotation: { params: InSubscription; query: VersionSeen; body: RotationUndo; answer: SubscriptionList };
  deleteSubscription: { params: InSubscription; answer: Orphans & SubscriptionList };
}

const CONNECTION = `${WORKSPACE}/connections/:connection_id`;
const SUBSCRIPTION = `${CONNECTION}/webhooks/:subscription_id`;

export const connectionRoutes = {
  listSources: {
    method: 'GET',
    path: `${WORKSPACE}/sources`,
    access: 'workspace.read',
    summary: 'List connections, each with its subscriptions',
  },
  listConnections: {
    method: 'GET',
    path: `${WORKSPACE}/connections`,
    access: 'workspace.read',
    summary: 'List connections',
  },
  createConnection: {
    idempotent: true,
    method: 'POST',
    path: `${WORKSPACE}/connections`,
    access: 'connection.manage',
    status: 201,
    summary: 'Make a connection',
  },
  readConnection: { method: 'GET', path: CONNECTION, access: 'workspace.read', summary: 'Read a connection' },
  changeConnection: {
    method: 'PATCH',
    path: CONNECTION,
    access: 'connection.manage',
    summary: "Change a connection's name or settings",
  },
  deleteConnection: {
    method: 'DELETE',
    path: CONNECTION,
    access: 'connection.manage',
    summary: 'Delete a connection with its subscriptions and their keys',
  },
  listSubscriptions: {
    method: 'GET',
    path: `${CONNECTION}/webhooks`,
    access: 'workspace.read',
    summary: "List a connection's subscriptions",
  },
  putSubscription: {
    method: 'PUT',
    path: SUBSCRIPTION,
    access: 'connection.manage',
    summary: 'Make or replace a subscription',
  },
  rotateKey: {
    idempotent: true,
    method: 'POST',
    path: `${SUBSCRIPTION}/rotate`,
    access: 'connection.manage',
    summary: 'Install a new key, and keep the stored one for an overlap',
  },
  undoRotation: {
    method: 'POST',
    path: `${SUBSCRIPTION}/rotate/undo`,
    access: 'connection.manage',
    summary: 'Make the earlier key current again, with the end that it had',
  },
  captureSecret: {
    method: 'POST',
    path: `${SUBSCRIPTION}/capture`,
    access: 'connection.manage',
    summary: "Listen five seconds more for the secret that Notion posts, and get it sealed to the caller's key",
  },
  deleteSubscription: {
    method: 'DELETE',
    path: SUBSCRIPTION,
    access: 'connection.manage',
    summary: 'Delete a subscription and erase its keys',
  },
} as const satisfies RoutesOf<ConnectionOperations>;

/** Where a vendor posts a subscription's events. */
export function subscriptionUrl(gatewayUrl: string, at: InSubscription): string {
  return `${gatewayUrl}/webhooks/${at.workspace_id}/${at.connection_id}/${at.subscription_id}`;
}

/** A whole connection, or one of its subscriptions. */
export interface SourceScope {
  connection_id: string;
  subscription_id?: string;
}

/** What deleting it leaves, among a workspace's routines and counts of held deliveries. */
export function orphansOf(
  { connection_id, subscription_id }: SourceScope,
  routines: readonly { routine_id: string; name: string; trigger: Trigger }[],
  holds: readonly (SourceScope & { count: number })[],
): Orphans {
  const isWithin = (each: SourceScope): boolean =>
    each.connection_id === connection_id && (subscription_id === undefined || each.subscription_id === subscription_id);
  const fed = routines.filter(({ trigger }) => trigger.type === 'subscription' && isWithin(trigger));
  const held = holds.filter(isWithin).reduce((sum, { count }) => sum + count, 0);
  return {
    routines: fed.length > 0 ? fed.map(({ routine_id, name }) => ({ routine_id, name })) : undefined,
    held: held || undefined,
  };
}
