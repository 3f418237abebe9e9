import { isDeepStrictEqual } from 'node:util';
import {
  type BatchWrite,
  type Info,
  type InSubscription,
  isMintedKey,
  type Routine,
  type Source,
  sourceSettingsOf,
  subscriptionUrl,
} from '#libs/api';
import { newKey, windowOf } from '#libs/api/documents';
import { firstSubscriptionId, verifyTokenOf } from '#libs/client/sources';
import { conditionsOf, Secret } from '#libs/model';
import { sealCredential } from '#libs/secrets';
import { prepareKey } from '#libs/signatures';
import { keyShape, newSecret, profileOfSource } from '#libs/vendors';
import { secretFromEnvironment } from '../shared/input.js';
import { keepKey } from '../sources/kept-keys.js';
import { tidySecret } from '../sources/questions.js';
import { planCatchUp } from './catch-up.js';
import { publicUrlOf } from './export.js';
import type { Change, Step } from './steps.js';
import type { WantedSource } from './wanted.js';
import type { YamlFile } from './yaml-file.js';

/** A source that triggers can name. */
export interface Known {
  name: string;
  /** As the file or the workspace has it. */
  ids: (string | undefined)[];
  /** For a new one, the `ref` that stands for its id in the batch. */
  connectionId: string;
  isNew?: boolean;
  subscriptionIds: string[];
}

/** These fields decide which signatures a URL takes, so they are fixed when a source is made. */
function assertSameSender(
  file: YamlFile,
  { path, connection, publicUrl, profile }: WantedSource,
  present: Source,
): void {
  const signedUrl = profile.signsUrl ? publicUrlOf(present) : undefined;
  const fields = {
    vendor: [profile.provider, present.broker ?? present.connector],
    connector: [connection.connector, present.connector],
    upstream_connection_id: [connection.upstream_connection_id, present.upstream_connection_id],
    public_url: [signedUrl && (publicUrl ?? signedUrl), signedUrl],
  };
  for (const [field, [wanted, has]] of Object.entries(fields)) {
    if (wanted === has) continue;
    file.fail(
      [...path, field],
      `${field} is ${JSON.stringify(has)} in the workspace, and cannot be changed; add another source under a new name, which gets a new URL`,
    );
  }
}

/**
 * A setting that the file leaves out goes back to its default. But only a file that says `renew` lifts a window that a
 * caller of the API stated, or revives an expired key.
 */
function differences(
  { name, connection, statesKeyPolicy }: WantedSource,
  present: Source,
): NonNullable<Change['fields']> {
  const wanted = { name, ...sourceSettingsOf(connection) };
  const keys = present.subscriptions.map(({ current_key }) => windowOf(current_key));
  if (!statesKeyPolicy && !keys.every((key) => isMintedKey(key) && key.not_after_ms > Date.now()))
    wanted.key_policy = present.key_policy;
  const stored: Record<string, unknown> = { name: present.name, ...sourceSettingsOf(present) };
  // Through JSON, which drops the classes of nested settings.
  const fields = Object.entries(JSON.parse(JSON.stringify(wanted)) as object).map(
    ([field, to]: [string, unknown]) => [field, { from: stored[field], to }] as const,
  );
  return Object.fromEntries(fields.filter(([, { from, to }]) => !isDeepStrictEqual(from, to)));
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

/** Gives the part of a step that makes a source's first subscription. */
function planKey(file: YamlFile, info: Info, wanted: WantedSource, connectionId: string): Step['prepare'] {
  const { path, profile } = wanted;
  const publicUrl = wanted.publicUrl ?? info.gateway_url;
  if (!publicUrl || (profile.signsUrl && !publicUrl.startsWith('https:'))) {
    return file.fail(path, `${profile.title} needs public_url: the gateway's public https:// address`);
  }
  const secret = secretOf(file, wanted).reveal();
  return async ({ target }, kek) => {
    const subscription_id = firstSubscriptionId(profile);
    const at = (connection_id = connectionId): InSubscription => ({
      workspace_id: target.workspaceId,
      connection_id,
      subscription_id,
    });
    const current_key = newKey(await sealCredential(kek, target.workspaceId, secret), Date.now());
    const notification_url = profile.signsUrl ? subscriptionUrl(publicUrl, at()) : null;
    const body = { subscription_id, spec: profile.spec, current_key, notification_url };
    const verify_token = (await verifyTokenOf(profile, secret)) ?? undefined;
    return {
      writes: [{ operation: 'putSubscription', connection_id: connectionId, body }],
      made: ({ id }) => ({
        id,
        url: subscriptionUrl(publicUrl, at(id)),
        secret: wanted.secretVariable ? undefined : secret,
        verify_token,
      }),
      afterwards: ({ id }) => keepKey(target, { at: at(id), subscription: { current_key } }, current_key.credential),
    };
  };
}

function missingFrom(names: readonly string[]): (header: string) => boolean {
  return (header) => !names.some((each) => each.toLowerCase() === header.toLowerCase());
}

function keepHeadersStep({ path, name }: WantedSource, id: string, from: string[], to: string[]): Step {
  return {
    path,
    change: { action: 'update', kind: 'source', name, id, fields: { keep_headers: { from, to } } },
    prepare: () => ({ writes: [{ operation: 'changeConnection', connection_id: id, body: { keep_headers: to } }] }),
  };
}

/**
 * A header must be kept while any routine filters on it. So this leaves only the added headers among `fields`, and gives
 * the step that drops the others once the routines have changed.
 */
function deferDroppedHeaders(
  wanted: WantedSource,
  present: Source,
  fields: NonNullable<Change['fields']>,
): Step | undefined {
  const { connection_id, keep_headers: before } = present;
  const after = (fields.keep_headers?.to ?? before) as string[];
  if (!before.some(missingFrom(after))) return undefined;
  const both = [...before, ...after.filter(missingFrom(before))];
  if (both.length > before.length) fields.keep_headers = { from: before, to: both };
  else delete fields.keep_headers;
  return keepHeadersStep(wanted, connection_id, both, after);
}

/**
 * A sender of the workspace's own may stop passing on a header that routines filter on until they have changed too. So
 * this step, before the sender's, has the source keep it. `planSource` drops it last, given the source that comes back.
 */
export function keepFilteredHeaders(
  wanted: WantedSource,
  present: Source | undefined,
  routines: readonly Routine[],
): { source: Source | undefined; firstStep?: Step } {
  if (!present?.sender) return { source: present };
  const { connection_id, keep_headers: from } = present;
  const filtered = routines
    .filter(({ trigger }) => trigger.type === 'subscription' && trigger.connection_id === connection_id)
    .flatMap(({ filters }) => conditionsOf(filters))
    .flatMap((condition) => ('header' in condition ? condition.header : []));
  const lost = profileOfSource(present)!.eventHeaders.filter(
    (header) => missingFrom([...wanted.profile.eventHeaders, ...from])(header) && !missingFrom(filtered)(header),
  );
  if (lost.length === 0) return { source: present };
  const to = [...new Set([...from, ...lost])];
  return { source: { ...present, keep_headers: to }, firstStep: keepHeadersStep(wanted, connection_id, from, to) };
}

/** Makes the source, or changes it in place. The secret of one that has a key is left to `rotate`. */
export function planSource(
  file: YamlFile,
  info: Info,
  wanted: WantedSource,
  present: Source | undefined,
  resendSecrets: boolean,
): { known: Known; step?: Step; lastStep?: Step } {
  const { path, name } = wanted;
  const id = present?.connection_id;
  const subscriptionIds = present?.subscriptions.map(({ subscription_id }) => subscription_id) ?? [];
  const connectionId = id ?? `new_${path.at(-1)}`;
  const known = { name, ids: [wanted.id, id], connectionId, isNew: !present, subscriptionIds };
  if (present) assertSameSender(file, wanted, present);
  const fields = present && differences(wanted, present);
  const lastStep = present && fields && deferDroppedHeaders(wanted, present, fields);
  const changes = Object.entries(fields ?? {}).map(([field, { to }]) => [field, to]);
  const catchUp = planCatchUp(file, wanted, present, resendSecrets);
  if (fields && catchUp) fields.catch_up = catchUp.field;
  const needsKey = !present || (subscriptionIds.length === 0 && wanted.secretVariable !== undefined);
  if (!needsKey && changes.length === 0 && !catchUp) return { known, lastStep };
  const prepareKeyWrite = needsKey ? planKey(file, info, wanted, connectionId) : undefined;
  if (needsKey) subscriptionIds.push(firstSubscriptionId(wanted.profile));

  const prepare: Step['prepare'] = async (client, kek) => {
    const catch_up = await catchUp?.seal(client);
    if (catchUp) changes.push(['catch_up', catch_up]);
    const writes: BatchWrite[] = [];
    if (!id)
      writes.push({
        operation: 'createConnection',
        ref: connectionId,
        body: Object.assign({}, wanted.connection, { catch_up }),
      });
    else if (changes.length > 0)
      writes.push({ operation: 'changeConnection', connection_id: id, body: Object.fromEntries(changes) });
    const key = await prepareKeyWrite?.(client, kek);
    return { ...key, writes: [...writes, ...(key?.writes ?? [])] };
  };
  return {
    known,
    lastStep,
    step: { path, prepare, change: { action: present ? 'update' : 'create', kind: 'source', name, id, fields } },
  };
}
