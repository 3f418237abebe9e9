import { sourceSettingsOf } from '#libs/api';
import { pathKey } from '#libs/model';
import { compileSender, type CustomProfile, findProfile, type Profile } from '#libs/vendors';
import type {
  Change,
  ConnectionEntity,
  Entities,
  Installation,
  MemberEntity,
  PersonEntity,
  RoutineEntity,
  SessionEntity,
  SubscriberEntity,
  SubscriptionEntity,
  TokenEntity,
  WorkspaceEntity,
} from './entities.js';
import { upcastRoutine } from './upcast.js';

function put<Entity>(entities: Map<string, Entity>, id: string, entity: Entity | null): void {
  if (entity) entities.set(id, entity);
  else entities.delete(id);
}

/** An event or a bucket entry of an earlier version lacks the settings that came later. */
export function upcastChange(change: Change): Change {
  if (change.kind === 'connection' && change.entity)
    return { ...change, entity: { ...change.entity, ...sourceSettingsOf(change.entity) } };
  return change.kind === 'routine' && change.entity ? { ...change, entity: upcastRoutine(change.entity) } : change;
}

function compiled({ name, ...definition }: Entities['sender']): CustomProfile {
  return compileSender(name, definition);
}

/** Sorts entities for a list, since the maps are in the order of loading. Ids that Hookwell makes sort by age. */
export function sortedBy<Key extends string, Entity extends Record<Key, string>>(
  key: Key,
  entities: Iterable<Entity>,
): Entity[] {
  return [...entities].sort((a, b) => (a[key] < b[key] ? -1 : 1));
}

export class WorkspaceConfiguration {
  /** Undefined if the workspace does not exist, or while the configuration is still loading. */
  entity?: WorkspaceEntity;
  readonly tokens = new Map<string, TokenEntity>();
  readonly members = new Map<string, MemberEntity>();
  readonly subscribers = new Map<string, SubscriberEntity>();
  /** The workspace's own senders, by provider. Each is compiled when it changes. */
  readonly senders = new Map<string, CustomProfile>();
  readonly connections = new Map<string, ConnectionEntity>();
  /** By `subscriptionKey`. */
  readonly subscriptions = new Map<string, SubscriptionEntity>();
  readonly routines = new Map<string, RoutineEntity>();
  /** A new object after each change. As the key of a `WeakMap`, it invalidates caches of derived data. */
  revision = {};

  constructor(readonly id: string) {}

  findProfile(signatureProfile: string): Profile | undefined {
    return this.senders.get(signatureProfile) ?? findProfile(signatureProfile);
  }

  subscriptionsOf(connectionId: string): SubscriptionEntity[] {
    return [...this.subscriptions.values()].filter((subscription) => subscription.connection_id === connectionId);
  }
}

/** Everything that has been configured, as of one version of the event store. */
export class Configuration {
  version = 0;
  installation?: Installation;
  relay?: Entities['relay'];
  readonly workspaces = new Map<string, WorkspaceConfiguration>();
  /** Their ledgers outlive them, so their ids are never used again. */
  readonly deletedWorkspaces = new Set<string>();
  readonly tokensByHash = new Map<string, { workspaceId: string; token: TokenEntity }>();
  /** By email. */
  readonly people = new Map<string, PersonEntity>();
  readonly sessionsByHash = new Map<string, { person: PersonEntity; session: SessionEntity }>();
  readonly routinesByRoute = new Map<string, { workspaceId: string; routine: RoutineEntity }>();
  /** By `pathKey`. */
  readonly connectionsByPath = new Map<string, { workspaceId: string; connectionId: string }>();

  apply(stored: Change): void {
    const change = upcastChange(stored);
    if (change.kind === 'installation') {
      this.installation = change.entity ?? undefined;
      return;
    }
    if (change.kind === 'relay') {
      this.relay = change.entity ?? undefined;
      return;
    }
    if (change.kind === 'person') return this.putPerson(change.id, change.entity);
    if (change.kind === 'workspace' && !change.entity) {
      // All that was in it has been deleted by the changes before this one.
      this.workspaces.delete(change.workspace_id);
      this.deletedWorkspaces.add(change.workspace_id);
      return;
    }
    const workspace = this.workspaces.get(change.workspace_id) ?? new WorkspaceConfiguration(change.workspace_id);
    this.workspaces.set(workspace.id, workspace);
    workspace.revision = {};
    switch (change.kind) {
      case 'workspace':
        workspace.entity = change.entity ?? undefined;
        return;
      case 'token':
        this.tokensByHash.delete(workspace.tokens.get(change.id)?.token_hash ?? '');
        if (change.entity)
          this.tokensByHash.set(change.entity.token_hash, { workspaceId: workspace.id, token: change.entity });
        return put(workspace.tokens, change.id, change.entity);
      case 'member':
        return put(workspace.members, change.id, change.entity);
      case 'subscriber':
        return put(workspace.subscribers, change.id, change.entity);
      case 'sender':
        return put(workspace.senders, change.id, change.entity && compiled(change.entity));
      case 'connection':
        this.indexPath(workspace, change.id, change.entity?.path);
        return put(workspace.connections, change.id, change.entity);
      case 'subscription':
        return put(workspace.subscriptions, change.id, change.entity);
      case 'routine': {
        const routine = change.entity;
        this.routinesByRoute.delete(workspace.routines.get(change.id)?.route_id ?? '');
        if (routine?.route_id) this.routinesByRoute.set(routine.route_id, { workspaceId: workspace.id, routine });
        return put(workspace.routines, change.id, routine);
      }
    }
  }

  private putPerson(email: string, person: PersonEntity | null): void {
    for (const { token_hash } of this.people.get(email)?.sessions ?? []) this.sessionsByHash.delete(token_hash);
    person?.sessions.forEach((session) => this.sessionsByHash.set(session.token_hash, { person, session }));
    put(this.people, email, person);
  }

  /** A reader may learn that another source has taken a path before it learns that this one has given it up. */
  private indexPath(workspace: WorkspaceConfiguration, connectionId: string, path: string | null | undefined): void {
    const former = pathKey(workspace.connections.get(connectionId)?.path ?? '');
    if (this.connectionsByPath.get(former)?.connectionId === connectionId) this.connectionsByPath.delete(former);
    if (path) this.connectionsByPath.set(pathKey(path), { workspaceId: workspace.id, connectionId });
  }
}
