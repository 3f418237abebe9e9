import { type InSubscription, type SourceSettingName, subscriptionUrl } from '../../../api/src/index.js';
import {
  checked,
  type Connection,
  connectionProblem,
  NewConnection,
  subscriptionProblem,
  type VersionSeenOrNew,
  type WebhookKey,
  WebhookSubscription,
} from '../../../api/src/documents/index.js';
import { PLACEHOLDER_PREFIX } from '../../../model/src/index.js';
import { newSecret, type Profile } from '../../../vendors/src/index.js';
import type { ApiClient } from '../client.js';
import { NEW_SOURCE_SETTINGS } from '../source-settings.js';
import { mintKey } from './keys.js';
import { verifyTokenOf } from './verify-token.js';

/** What a user says of a new source. The rest follows from its vendor. */
export interface SourceChoices {
  name?: string | undefined;
  /** For a broker: the vendor behind it, and the broker's id for the connection. */
  connector?: string | undefined;
  upstreamId?: string | undefined;
  /** Only those that the user gave. */
  settings?: { [Name in SourceSettingName]?: unknown };
}

/** A source whose connection exists, so that its URL is known, and that has yet to get its secret. */
export interface SourceDraft {
  profile: Profile;
  connection: Connection;
  /** Where the vendor reaches the gateway, without a final slash. */
  publicUrl: string;
}

export interface AddedSource {
  at: InSubscription;
  url: string;
  secret: string;
  current_key: WebhookKey;
  verify_token: string | null;
  routine_id: string | null;
}

export function firstSubscriptionId(profile: Profile): string {
  return `wsub_${profile.provider}`;
}

function placeOf(client: ApiClient, { profile, connection: { connection_id } }: SourceDraft): InSubscription {
  return { workspace_id: client.options.workspaceId, connection_id, subscription_id: firstSubscriptionId(profile) };
}

export function urlOf(client: ApiClient, draft: SourceDraft): string {
  return subscriptionUrl(draft.publicUrl, placeOf(client, draft));
}

/** The body that makes the connection. It is not checked yet. */
export function connectionOf(profile: Profile, choices: SourceChoices): Record<string, unknown> {
  return {
    name: choices.name ?? profile.title,
    connector: (profile.broker && choices.connector) || profile.provider,
    broker: profile.broker ? profile.provider : null,
    upstream_connection_id: choices.upstreamId ?? null,
    ...NEW_SOURCE_SETTINGS,
    ...choices.settings,
  };
}

/** The first step. It comes before the secret, which many vendors give only once they have the URL. */
export async function createSource(client: ApiClient, connection: object): Promise<Connection> {
  return client.call('createConnection', { body: checked(NewConnection, connection, connectionProblem) });
}

interface InstallOptions {
  query?: VersionSeenOrNew;
  /** Told the key before it is sent. */
  onMinted?: (key: WebhookKey) => void;
}

/**
 * Makes the subscription with this secret, or replaces its key without an overlap. Null installs a placeholder, for a
 * vendor that gives the secret only once the URL answers.
 */
export async function installKey(
  client: ApiClient,
  draft: SourceDraft,
  secret: string | null,
  { query, onMinted }: InstallOptions = {},
): Promise<WebhookKey> {
  const { profile, connection } = draft;
  const at = placeOf(client, draft);
  const key = await mintKey(client, profile, secret ?? newSecret(profile));
  if (secret === null) key.version = PLACEHOLDER_PREFIX + key.version;
  const subscription = {
    subscription_id: at.subscription_id,
    spec: profile.spec,
    current_key: key,
    notification_url: profile.signsUrl ? urlOf(client, draft) : null,
  };
  const body = checked(WebhookSubscription, subscription, (document) =>
    subscriptionProblem(document, connection, profile),
  );
  onMinted?.(key);
  await client.call('putSubscription', { ...at, query, body });
  return subscription.current_key;
}

/** Makes a routine that publishes every event of a new source to the RUNS stream, and gives its id. */
export async function addStreamRoutine(client: ApiClient, draft: SourceDraft): Promise<string> {
  const { connection_id, subscription_id } = placeOf(client, draft);
  const body = {
    name: draft.connection.name,
    trigger: { type: 'subscription', connection_id, subscription_id },
    target: { type: 'stream' },
  } as const;
  return (await client.call('createRoutine', { body })).routine_id;
}

/** The second step. With `routine`, it also adds the stream routine. */
async function finishSource(
  client: ApiClient,
  draft: SourceDraft,
  { secret, routine }: { secret: string; routine: boolean },
): Promise<AddedSource> {
  const at = placeOf(client, draft);
  const current_key = await installKey(client, draft, secret);
  const routine_id = routine ? await addStreamRoutine(client, draft) : null;
  const verify_token = await verifyTokenOf(draft.profile, secret);
  return { at, url: urlOf(client, draft), secret, current_key, verify_token, routine_id };
}

export interface Addition extends Omit<SourceDraft, 'connection'> {
  connection: object;
  obtainSecret: (draft: SourceDraft, at: InSubscription) => string | Promise<string>;
  routine: boolean;
  /** Told, before a failure is thrown, whether the unfinished connection could be deleted. */
  onRollback?: (connection: Connection, deleted: boolean) => void;
}

/** Both steps, or neither: the connection is deleted if it cannot be finished. */
export async function addSource(client: ApiClient, addition: Addition): Promise<AddedSource> {
  const { profile, publicUrl, obtainSecret, routine, onRollback } = addition;
  const connection = await createSource(client, addition.connection);
  const draft = { profile, connection, publicUrl };
  try {
    return await finishSource(client, draft, { secret: await obtainSecret(draft, placeOf(client, draft)), routine });
  } catch (error) {
    const deletion = client.call('deleteConnection', { connection_id: connection.connection_id });
    const deleted = await deletion.then(Boolean, () => false);
    onRollback?.(connection, deleted);
    throw error;
  }
}
