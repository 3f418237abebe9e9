import { type Connection, connectionProblem, NATIVE, type NewConnection } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, formatInstant, refuse } from '#libs/model';
import type { Effect } from '../store/events.js';
import type { Meanings } from '../store/meaning.js';

export type ConnectionEvent =
  { type: 'ConnectionCreated'; connection: Connection } | { type: 'ConnectionDeleted'; connection_id: string };

export const CONNECTION_NOT_FOUND = refuse('not_found', 'connection not found');

export const connectionEvents: Meanings<ConnectionEvent> = {
  ConnectionCreated: {
    evolve: ({ connection }) => ({ kind: 'connection', id: connection.connection_id, entity: connection }),
    audit: ({ connection }) => ({ action: 'connection.create', connection_id: connection.connection_id }),
  },
  ConnectionDeleted: {
    evolve: ({ connection_id }) => ({ kind: 'connection', id: connection_id, entity: null }),
    audit: ({ connection_id }) => ({ action: 'connection.delete', connection_id }),
  },
};

export function newConnection(connection_id: string, given: NewConnection, nowMs: number): Decision<Connection> {
  const problem = connectionProblem(given);
  if (problem) return refuse('invalid', problem);
  return accept({
    connection_id,
    connector: given.connector,
    name: given.name ?? given.connector,
    custody: given.custody ?? given.broker ?? NATIVE.custody,
    target: given.target ?? NATIVE.target,
    broker: given.broker ?? null,
    upstream_connection_id: given.upstream_connection_id ?? null,
    keep_bodies: given.keep_bodies ?? true,
    created_at: formatInstant(nowMs),
  });
}

/** Its subscriptions go with it. Routines stay, with their receipts, and can be pointed at another subscription. */
export function deleteConnection(workspace: WorkspaceConfiguration, connection_id: string): Decision<Effect> {
  if (!workspace.connections.has(connection_id)) return CONNECTION_NOT_FOUND;
  const subscriptions = workspace
    .subscriptionsOf(connection_id)
    .map(({ subscription_id }) => ({ type: 'SubscriptionDeleted' as const, connection_id, subscription_id }));
  return accept({ events: [...subscriptions, { type: 'ConnectionDeleted', connection_id }] });
}
