import { isDeepStrictEqual } from 'node:util';
import { ROUTES, sourceSettingsOf } from '#libs/api';
import { type ConnectionChange, connectionProblem, NATIVE, type NewConnection } from '#libs/api/documents';
import type { Configuration, ConnectionEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, formatInstant, pathKey, type Refusal, refuse } from '#libs/model';
import { unkeptHeader } from '../routines/kept-headers.js';
import { ownSenderRefusal } from '../senders/rules.js';
import type { Effect, EventDefinitions } from '../store/decider.js';
import { changeCatchUp } from './catch-up.js';

export type ConnectionEvent =
  | { type: 'ConnectionCreated'; connection: ConnectionEntity }
  | { type: 'ConnectionChanged'; connection_id: string; changes: Partial<ConnectionEntity> }
  | { type: 'ConnectionDeleted'; connection_id: string };

/** Declared here, not with the subscription's other event, because deleting a connection also emits it. */
export type SubscriptionDeleted = { type: 'SubscriptionDeleted'; connection_id: string; subscription_id: string };

export const CONNECTION_NOT_FOUND = refuse('not_found', 'connection not found');

export const connectionEvents: EventDefinitions<ConnectionEvent> = {
  ConnectionCreated: {
    evolve: ({ connection }) => ({ kind: 'connection', id: connection.connection_id, entity: connection }),
    audit: ({ connection }) => ({ action: 'connection.create', connection_id: connection.connection_id }),
  },
  ConnectionChanged: {
    evolve: ({ connection_id, changes }, { connections }) => ({
      kind: 'connection',
      id: connection_id,
      entity: { ...connections.get(connection_id)!, ...changes },
    }),
    audit: ({ connection_id }) => ({ action: 'connection.update', connection_id }),
  },
  ConnectionDeleted: {
    evolve: ({ connection_id }) => ({ kind: 'connection', id: connection_id, entity: null }),
    audit: ({ connection_id }) => ({ action: 'connection.delete', connection_id }),
  },
};

export function newConnection(connection_id: string, given: NewConnection, nowMs: number): Decision<ConnectionEntity> {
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
    ...sourceSettingsOf(given),
    created_at: formatInstant(nowMs),
  });
}

/** The API has a port of its own, but a proxy may serve it and the gateway under one name. */
function isApiPath(path: string): boolean {
  const root = `${pathKey(path).split('/', 4).join('/')}/`;
  return root.startsWith('/api/') && Object.values(ROUTES).some((route) => `${route.path}/`.startsWith(root));
}

export function createConnection(
  connection: ConnectionEntity,
  given: NewConnection,
): Decision<Effect<ConnectionEvent>> {
  const catchUp = changeCatchUp(connection, given.catch_up);
  if (!catchUp.ok) return catchUp;
  const { fields, sealed } = catchUp.value;
  return accept({ events: [{ type: 'ConnectionCreated', connection: { ...connection, ...fields } }], sealed });
}

/** Paths are unique in the installation. The answer does not say whose it is, since that may be another workspace. */
export function pathRefusal(
  { connectionsByPath }: Configuration,
  connectionId: string,
  path: string | null | undefined,
): Refusal | undefined {
  if (!path) return undefined;
  if (isApiPath(path)) return refuse('invalid', "path is one of Hookwell's own");
  const holder = connectionsByPath.get(pathKey(path));
  return holder && holder.connectionId !== connectionId ? refuse('conflict', 'path: another source has it') : undefined;
}

export function retentionRefusal({ retention_days }: ConnectionChange, installationDays: number): Refusal | undefined {
  if ((retention_days ?? 0) <= installationDays) return undefined;
  return refuse(
    'invalid',
    `retention_days must be at most the installation's ${installationDays} (HOOKWELL_RETENTION_DAYS)`,
  );
}

/** Without its header, a routine's filter would judge every event wrongly. */
function headerConflict(
  workspace: WorkspaceConfiguration,
  connectionId: string,
  keepHeaders: string[],
): Refusal | undefined {
  for (const routine of workspace.routines.values()) {
    if (routine.trigger.type !== 'subscription' || routine.trigger.connection_id !== connectionId) continue;
    const header = unkeptHeader(workspace, routine, { keepHeaders });
    if (header)
      return refuse('conflict', `keep_headers: the routine "${routine.name}" filters on ${header}; change it first`);
  }
  return undefined;
}

/** The event holds only the fields that differ, and there is none if nothing does. */
export function changeConnection(
  workspace: WorkspaceConfiguration,
  connection_id: string,
  given: ConnectionChange,
): Decision<Effect<ConnectionEvent>> {
  const stored = workspace.connections.get(connection_id);
  if (!stored) return CONNECTION_NOT_FOUND;
  // Through JSON, which drops the fields that were left out and the classes of nested ones.
  const wanted = { ...stored, ...(JSON.parse(JSON.stringify(given)) as Partial<ConnectionChange>) };
  const problem = connectionProblem(wanted);
  if (problem) return refuse('invalid', problem);
  const conflict =
    ownSenderRefusal(workspace, wanted) ?? headerConflict(workspace, connection_id, wanted.keep_headers ?? []);
  if (conflict) return conflict;
  const catchUp = changeCatchUp(stored, given.catch_up);
  if (!catchUp.ok) return catchUp;
  const { fields, sealed } = catchUp.value;
  const differing = Object.entries({
    name: wanted.name ?? stored.connector,
    ...sourceSettingsOf(wanted),
    ...fields,
  }).filter(([field, value]) => !isDeepStrictEqual(value, stored[field as keyof ConnectionEntity]));
  if (differing.length === 0) return accept({ events: [] });
  return accept({
    events: [{ type: 'ConnectionChanged', connection_id, changes: Object.fromEntries(differing) }],
    sealed,
  });
}

/** Its subscriptions go with it. Routines stay, with their receipts, and can be pointed at another subscription. */
export function deleteConnection(
  workspace: WorkspaceConfiguration,
  connection_id: string,
): Decision<Effect<ConnectionEvent | SubscriptionDeleted>> {
  if (!workspace.connections.has(connection_id)) return CONNECTION_NOT_FOUND;
  const subscriptions = workspace
    .subscriptionsOf(connection_id)
    .map(({ subscription_id }) => ({ type: 'SubscriptionDeleted' as const, connection_id, subscription_id }));
  return accept({ events: [...subscriptions, { type: 'ConnectionDeleted', connection_id }] });
}
