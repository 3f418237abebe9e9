import { Injectable } from '@nestjs/common';
import { maxBodyBytesOf, type SourceResponse } from '#libs/api';
import {
  type ConnectionEntity,
  type KeyEntity,
  keysOf,
  type RoutineEntity,
  sortedBy,
  type SubscriptionEntity,
  subscriptionKey,
  type WorkspaceConfiguration,
} from '#libs/config';
import { listensTo, pathKey, type Reply, type Source } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Keyring } from '#libs/secrets/keyring';
import { Fetcher, isAsync, prepareKey } from '#libs/signatures';
import type { Profile } from '#libs/vendors';
import type { OpenedKey } from './keys.js';
import { vendorHttp } from './vendor-http.js';

/** All that a subscription's requests need, worked out once for each change of its workspace. */
export interface Endpoint {
  workspaceId: string;
  source: Source;
  subscription: SubscriptionEntity;
  connection: ConnectionEntity;
  profile: Profile;
  maxBodyBytes: number;
  /** The source's own answer to an event, in place of the vendor's. */
  success: Reply | undefined;
  routines: RoutineEntity[];
  /** The current key first. */
  keys: Promise<OpenedKey[]>;
  /** Set where the profile needs `inspectAsync`. */
  fetcher: Fetcher | undefined;
}

function replyOf({ status = 200, content_type = 'text/plain; charset=utf-8', body = '' }: SourceResponse): Reply {
  return { status, headers: { 'content-type': content_type }, body };
}

@Injectable()
export class Endpoints {
  private readonly byRevision = new WeakMap<object, Map<string, Endpoint>>();
  private readonly fetchers = new WeakMap<SubscriptionEntity, Fetcher>();

  constructor(
    private readonly keyring: Keyring,
    private readonly context: ServiceContext,
  ) {}

  /** Remembers nothing of an unknown subscription. */
  find(workspace: WorkspaceConfiguration, connectionId: string, subscriptionId: string): Endpoint | undefined {
    const key = subscriptionKey(connectionId, subscriptionId);
    const known = this.byRevision.get(workspace.revision);
    if (known?.has(key)) return known.get(key);
    const subscription = workspace.subscriptions.get(key);
    const connection = workspace.connections.get(connectionId);
    if (!subscription || !connection) return undefined;
    const endpoint = this.prepare(workspace, connection, subscription);
    this.byRevision.set(workspace.revision, (known ?? new Map<string, Endpoint>()).set(key, endpoint));
    return endpoint;
  }

  /** Of a source's subscriptions, its `path` serves the one whose `notification_url` names it, or else the first by id. */
  atPath(workspace: WorkspaceConfiguration, connectionId: string, path: string): Endpoint | undefined {
    const all = sortedBy('subscription_id', workspace.subscriptionsOf(connectionId));
    const served = all.find(({ notification_url }) => pathKey(notification_url ?? '').endsWith(path)) ?? all[0];
    return served && this.find(workspace, connectionId, served.subscription_id);
  }

  private prepare(
    workspace: WorkspaceConfiguration,
    connection: ConnectionEntity,
    subscription: SubscriptionEntity,
  ): Endpoint {
    const { connection_id, subscription_id, signature_profile, sealed } = subscription;
    const profile = workspace.findProfile(signature_profile);
    if (!profile) throw new Error(`this version does not know the profile ${signature_profile}`);
    const open = async (key: KeyEntity): Promise<OpenedKey> => {
      const envelope = sealed?.[key.secret_ref];
      const secret = envelope && (await this.keyring.open(workspace.id, envelope));
      return { ...key, key: secret && prepareKey(profile, secret.reveal()) };
    };
    return {
      workspaceId: workspace.id,
      source: { connection_id, subscription_id, routine_id: null },
      subscription,
      connection,
      profile,
      maxBodyBytes: maxBodyBytesOf(connection, profile.maxBodyBytes, this.context.settings.maxBodyBytes),
      success: connection.response ? replyOf(connection.response) : undefined,
      routines: sortedBy('routine_id', workspace.routines.values()).filter((routine) =>
        listensTo(routine, subscription),
      ),
      keys: Promise.all(keysOf(subscription).map(open)),
      fetcher: isAsync(profile) ? this.fetcherOf(subscription) : undefined,
    };
  }

  /** Its cache outlives changes to the rest of the workspace. */
  private fetcherOf(subscription: SubscriptionEntity): Fetcher {
    const fetcher = this.fetchers.get(subscription) ?? new Fetcher((url, init) => vendorHttp.send(url, init));
    this.fetchers.set(subscription, fetcher);
    return fetcher;
  }
}
