import { compileSender, isCustom, type Profile, profileOfSource } from '#libs/vendors';
import { type Client, connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandInWorkspace, safe } from '../shared/output.js';
import type { TargetOptions } from '../shared/target.js';
import { profileFor } from './questions.js';
import type { Subscribed } from './subscriptions.js';

export async function ownSenders(client: Client): Promise<Profile[]> {
  return (await client.call('listSenders', {})).profiles.map((sender) => compileSender(sender.provider, sender));
}

/** A built-in vendor, which takes no request, or one of the workspace's own senders. */
export async function vendorNamed(name: string, options: TargetOptions): Promise<Profile> {
  if (!isCustom(name)) return profileFor(name);
  const profile = (await ownSenders(connect(options))).find(({ provider }) => provider === name);
  if (profile) return profile;
  throw new CliError(`This workspace has no sender "${safe(name)}". See: ${commandInWorkspace('senders')}`, EXIT.usage);
}

export function profileOf({ connection }: Subscribed): Profile {
  const profile = profileOfSource(connection);
  if (profile) return profile;
  throw new CliError(`This version of the CLI does not know the vendor ${safe(connection.connector)}.`);
}
