import { type Info, type Source, subscriptionUrl } from '#libs/api';
import { Secret } from '#libs/model';
import { prepareKey, verifyTokenFor } from '#libs/signatures';
import { keyShape, newSecret } from '#libs/vendors';
import type { Client } from '../shared/client.js';
import { secretFromEnvironment } from '../shared/input.js';
import { install } from '../sources/install.js';
import { keepKey } from '../sources/kept-keys.js';
import { tidySecret } from '../sources/questions.js';
import { publicUrlOf } from './export.js';
import type { Made, Step } from './steps.js';
import type { WantedSource } from './wanted.js';
import type { YamlFile } from './yaml-file.js';

/** A source that triggers can name. One that is yet to be made gets its `connectionId` when its step has run. */
export interface Known {
  name: string;
  /** As the file or the workspace has it. */
  ids: (string | undefined)[];
  connectionId?: string;
  subscriptionIds: string[];
}

function assertUnchanged(
  file: YamlFile,
  { path, connection, publicUrl, profile }: WantedSource,
  present: Source,
): void {
  const signedUrl = profile.signsUrl ? publicUrlOf(present) : undefined;
  const fields = {
    name: [connection.name, present.name],
    vendor: [profile.provider, present.broker ?? present.connector],
    connector: [connection.connector, present.connector],
    upstream_connection_id: [connection.upstream_connection_id, present.upstream_connection_id],
    keep_bodies: [connection.keep_bodies, present.keep_bodies],
    public_url: [signedUrl && (publicUrl ?? signedUrl), signedUrl],
  };
  for (const [field, [wanted, has]] of Object.entries(fields)) {
    if (wanted === has) continue;
    file.fail(
      [...path, field],
      `${field} is ${JSON.stringify(has)} in the workspace, and a source cannot be changed; add another under a new name, which gets a new URL`,
    );
  }
}

function secretOf(file: YamlFile, { path, profile, secretVariable }: WantedSource): Secret {
  const at = [...path, 'secret'];
  if (secretVariable === undefined) {
    if (profile.setup.secretFrom === 'user') return new Secret(newSecret(profile));
    return file.fail(
      at,
      `${profile.title} issues the secret, so add "secret: { env: NAME }". If it wants the URL first, use "hookwell add"`,
    );
  }
  const given =
    secretFromEnvironment(secretVariable) ?? file.fail(at, 'the environment variable named here is not set');
  const secret = tidySecret(profile, given);
  if (prepareKey(profile, secret.reveal())) return secret;
  return file.fail(at, `${secretVariable} is not a secret of ${profile.title}, which is ${keyShape(profile)}`);
}

/** Makes the source, or the subscription that it lacks. The secret of one that has a key is left to `rotate`. */
export function planSource(
  file: YamlFile,
  info: Info,
  wanted: WantedSource,
  present: Source | undefined,
): { known: Known; step?: Step } {
  const { path, name, profile } = wanted;
  const subscriptionIds = present?.subscriptions.map(({ subscription_id }) => subscription_id) ?? [];
  const known = {
    name,
    ids: [wanted.id, present?.connection_id],
    connectionId: present?.connection_id,
    subscriptionIds,
  };
  if (present) assertUnchanged(file, wanted, present);
  if (present && (subscriptionIds.length > 0 || !wanted.secretVariable)) return { known };

  const publicUrl = wanted.publicUrl ?? info.gateway_url;
  if (!publicUrl || (profile.signsUrl && !publicUrl.startsWith('https:'))) {
    return file.fail(path, `${profile.title} needs public_url: the gateway's public https:// address`);
  }
  const secret = secretOf(file, wanted);
  const subscription_id = `wsub_${profile.provider}`;
  subscriptionIds.push(subscription_id);

  const run = async (client: Client): Promise<Made> => {
    const connection = present ?? (await client.call('createConnection', { body: wanted.connection }));
    const at = { workspace_id: client.target.workspaceId, connection_id: connection.connection_id, subscription_id };
    const draft = { profile, connection, publicUrl, kekPem: info.kek_public_key };
    const current_key = await install(client, draft, at, secret).catch(async (error: unknown) => {
      if (!present) await client.call('deleteConnection', at).catch(() => {});
      throw error;
    });
    keepKey(client.target, { at, subscription: { current_key } }, current_key.credential);
    known.connectionId = at.connection_id;
    const key = profile.handshake === 'meta' && prepareKey(profile, secret.reveal());
    return {
      id: at.connection_id,
      url: subscriptionUrl(publicUrl, at),
      secret: wanted.secretVariable ? undefined : secret.reveal(),
      verify_token: key ? verifyTokenFor(key) : undefined,
    };
  };
  return { known, step: { path, run, change: { action: present ? 'update' : 'create', kind: 'source', name } } };
}
