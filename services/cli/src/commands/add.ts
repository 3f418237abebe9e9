import type { Command } from 'commander';
import type { InSubscription } from '#libs/api';
import { addSource, connectionOf, installKey, type SourceDraft, urlOf } from '#libs/client/sources';
import { newSecret } from '#libs/vendors';
import { type Client, connect } from '../shared/client.js';
import { SECRET_VARIABLE } from '../shared/input.js';
import { jsonOption, note, print, printJson } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { type Added, explainAdded, explainUrl } from '../sources/advice.js';
import { publicUrlFor, upstreamIdFor } from '../sources/drafts.js';
import { keepKey } from '../sources/kept-keys.js';
import { postedOrPipedSecret } from '../sources/posted-secret.js';
import { askForSecret, secretSource } from '../sources/questions.js';
import { vendorNamed } from '../sources/profiles.js';
import { addSourceSettings, givenSettings } from '../sources/settings.js';

interface Options extends TargetOptions {
  name?: string;
  publicUrl?: string;
  ownSecret?: boolean;
  upstreamId?: string;
  connector?: string;
  json?: boolean;
}

/** The URL is shown first, because many vendors give the secret only once they have it. */
async function obtainSecret(client: Client, draft: SourceDraft, at: InSubscription, options: Options): Promise<string> {
  const { profile } = draft;
  const showUrl = (): void => {
    const url = urlOf(client, draft);
    (options.json ? note : print)(`URL:     ${url}`);
    explainUrl(profile, url);
  };
  const from = secretSource(profile, options.ownSecret);
  if (from === 'webhook' || profile.setup.urlFirst) await installKey(client, draft, null);
  if (from !== 'webhook') {
    showUrl();
    return from === 'user' ? newSecret(profile) : (await askForSecret(profile)).reveal();
  }
  return postedOrPipedSecret(client, profile, at, showUrl);
}

async function add(vendor: string, options: Options): Promise<void> {
  const profile = await vendorNamed(vendor, options);
  const client = connect(options);
  const publicUrl = await publicUrlFor(profile, (await client.call('readInfo', {})).gateway_url, options.publicUrl);
  const upstreamId = await upstreamIdFor(profile, options.upstreamId);
  const connection = connectionOf(profile, { ...options, upstreamId, settings: givenSettings(options) });
  const { at, url, secret, current_key, verify_token, routine_id } = await addSource(client, {
    profile,
    publicUrl,
    connection,
    routine: true,
    obtainSecret: (draft, place) => obtainSecret(client, draft, place, options),
    onRollback: ({ connection_id }, deleted) =>
      note(
        deleted
          ? 'Nothing was added, and that URL will not work.'
          : `The unfinished connection ${connection_id} could not be removed.`,
      ),
  });
  keepKey(client.target, { at, subscription: { current_key } }, current_key.credential);
  const added: Added = {
    connection_id: at.connection_id,
    subscription_id: at.subscription_id,
    routine_id: routine_id!,
    url,
    secret: secretSource(profile, options.ownSecret) === 'vendor' ? null : secret,
    verify_token,
    key_expires_at: connection.key_policy === 'renew' ? null : current_key.not_after,
  };
  if (options.json) printJson(added);
  else explainAdded(profile, added, client.target.workspaceId);
}

export function define(command: Command): void {
  command
    .description(
      'Make a source, and a routine that publishes all its events to the RUNS stream. Where the ' +
        `vendor lets you choose the secret, one is made. Otherwise it is read from ${SECRET_VARIABLE}, a hidden prompt or stdin.`,
    )
    .argument('<vendor>', 'such as github, stripe or slack, or custom_NAME for a sender of your own')
    .option('--name <name>', "what to call it (default: the vendor's name)")
    .option('--public-url <url>', 'where the vendor reaches the gateway (default: HOOKWELL_PUBLIC_URL of the server)')
    .option('--own-secret', 'read the secret instead of making one or waiting for it')
    .option('--upstream-id <id>', "for a broker such as Nango: the broker's id for the connection")
    .option('--connector <name>', 'for a broker: the vendor behind it');
  addSourceSettings(command).addOption(workspaceOption()).addOption(jsonOption()).action(add);
}
