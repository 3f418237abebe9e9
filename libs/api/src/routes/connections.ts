import type { Envelope } from '#libs/secrets';
import type { WebhookSpec } from '#libs/vendors';
import type { Connection, ConnectionChange, NewConnection } from '../documents/connection.js';
import type { KeyRotation, RotationUndo, SecretCapture, WebhookSubscription } from '../documents/subscription.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export interface KeyWindow {
  version: string;
  not_before: string;
  not_after: string;
}

/** A subscription as the API shows it: without key material. */
export interface Subscription {
  subscription_id: string;
  notification_url: string | null;
  spec: WebhookSpec;
  current_key: KeyWindow;
  previous_key: KeyWindow | null;
}

export interface SubscriptionList {
  subscriptions: Subscription[];
}

/** What people call a source: a connection, which usually has one subscription. */
export interface Source extends Connection {
  subscriptions: Subscription[];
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
  changeConnection: { params: InConnection; body: ConnectionChange; answer: Connection };
  deleteConnection: { params: InConnection; answer: { connections: Connection[] } };
  listSubscriptions: { params: InConnection; answer: SubscriptionList };
  putSubscription: { params: InSubscription; body: WebhookSubscription; answer: SubscriptionList };
  rotateKey: { params: InSubscription; body: KeyRotation; answer: SubscriptionList };
  captureSecret: { params: InSubscription; body: SecretCapture; answer: { sealed_secret: Envelope | null } };
  undoRotation: { params: InSubscription; body: RotationUndo; answer: SubscriptionList };
  deleteSubscription: { params: InSubscription; answer: SubscriptionList };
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
