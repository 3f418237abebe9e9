import type { Command } from 'commander';
import { type InSubscription, subscriptionUrl } from '#libs/api';
import { Secret } from '#libs/model';
import { prepareKey, verifyTokenFor } from '#libs/signatures';
import { newSecret } from '#libs/vendors';
import { type Client, connect } from '../shared/client.js';
import { SECRET_VARIABLE } from '../shared/input.js';
import { jsonOption, note, print, printJson } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { type Added, explainAdded, explainUrl } from '../sources/advice.js';
import { checkConnection, publicUrlFor, upstreamIdFor } from '../sources/drafts.js';
import { type Draft, install } from '../sources/install.js';
import { keepKey } from '../sources/kept-keys.js';
import { awaitPostedSecret } from '../sources/posted-secret.js';
import { askForSecret, profileFor, secretSource } from '../sources/questions.js';

interface Options extends TargetOptions {
  name?: string;
  publicUrl?: string;
  ownSecret?: boolean;
  upstreamId?: string;
  connector?: string;
  json?: boolean;
}

/** The URL is shown first, because many vendors give the secret only once they have it. */
async function obtainSecret(client: Client, draft: Draft, at: InSubscription, options: Options): Promise<Secret> {
  const { profile } = draft;
  const showUrl = (): void => {
    const url = subscriptionUrl(draft.publicUrl, at);
    (options.json ? note : print)(`URL:     ${url}`);
    explainUrl(profile, url);
  };
  const from = secretSource(profile, options.ownSecret);
  if (from !== 'webhook') {
    showUrl();
    return from === 'user' ? new Secret(newSecret(profile)) : askForSecret(profile);
  }
  // The URL has to answer before its key exists, so it starts with one that nobody knows.
  await install(client, draft, at, new Secret(newSecret(profile)));
  return awaitPostedSecret(client, profile, at, showUrl);
}

async function subscribe(client: Client, draft: Draft, options: Options): Promise<Added> {
  const { profile, connection } = draft;
  const ids = { connection_id: connection.connection_id, subscription_id: `wsub_${profile.provider}` };
  const at = { workspace_id: client.target.workspaceId, ...ids };
  const secret = await obtainSecret(client, draft, at, options);
  const current_key = await install(client, draft, at, secret);
  const { routine_id } = await client.call('createRoutine', {
    body: { name: connection.name, trigger: { type: 'subscription', ...ids }, target: { type: 'stream' } },
  });
  keepKey(client.target, { at, subscription: { current_key } }, current_key.credential);
  const key = profile.handshake === 'meta' && prepareKey(profile, secret.reveal());
  return {
    ...ids,
    routine_id,
    url: subscriptionUrl(draft.publicUrl, at),
    secret: secretSource(profile, options.ownSecret) === 'vendor' ? null : secret.reveal(),
    verify_token: key ? verifyTokenFor(key) : null,
    key_expires_at: current_key.not_after,
  };
}

async function add(vendor: string, options: Options): Promise<void> {
  const profile = profileFor(vendor);
  const client = connect(options);
  const info = await client.call('readInfo', {});
  const publicUrl = await publicUrlFor(profile, info.gateway_url, options.publicUrl);
  const body = checkConnection({
    connector: (profile.broker && options.connector) || profile.provider,
    name: options.name ?? profile.title,
    broker: profile.broker ? profile.provider : undefined,
    upstream_connection_id: await upstreamIdFor(profile, options.upstreamId),
  });
  const connection = await client.call('createConnection', { body });

  const draft = { profile, connection, publicUrl, kekPem: info.kek_public_key };
  const added = await subscribe(client, draft, options).catch(async (error: unknown) => {
    await client.call('deleteConnection', { connection_id: connection.connection_id }).then(
      () => note('Nothing was added, and that URL will not work.'),
      () => note(`The unfinished connection ${connection.connection_id} could not be removed.`),
    );
    throw error;
  });
  if (options.json) printJson(added);
  else explainAdded(profile, added, client.target.workspaceId);
}

export function define(command: Command): void {
  command
    .description(
      'Make a connection, a subscription, and a routine that publishes all its events to the RUNS stream. Where the ' +
        `vendor lets you choose the secret, one is made. Otherwise it is read from ${SECRET_VARIABLE}, a hidden prompt or stdin.`,
    )
    .argument('<vendor>', 'such as github, stripe or slack')
    .option('--name <name>', "what to call it (default: the vendor's name)")
    .option('--public-url <url>', 'where the vendor reaches the gateway (default: HOOKWELL_PUBLIC_URL of the server)')
    .option('--own-secret', 'read the secret instead of making one or waiting for it')
    .option('--upstream-id <id>', "for a broker such as Nango: the broker's id for the connection")
    .option('--connector <name>', 'for a broker: the vendor behind it')
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(add);
}
