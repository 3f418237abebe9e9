import { Secret } from '#libs/model';
import { prepareKey } from '#libs/signatures';
import { findByAnyName, keyShape, type Profile, searchProfiles, secretLabel } from '#libs/vendors';
import { CliError, EXIT } from '../shared/failure.js';
import { readSecret, secretFromEnvironment } from '../shared/input.js';
import { commandName, note, safe } from '../shared/output.js';

export function profileFor(vendor: string): Profile {
  const profile = findByAnyName(vendor);
  if (profile) return profile;
  const found = searchProfiles(vendor);
  const near = found.length > 0 ? found : searchProfiles(vendor.slice(0, 3));
  const choices = near.length > 0 ? ` Choose from: ${near.map(({ provider }) => provider).join(', ')}.` : '';
  throw new CliError(
    `There is no vendor "${safe(vendor)}".${choices} "${commandName()} vendors" lists them all.`,
    EXIT.usage,
  );
}

export function registered(gatewayUrl: string | null): string {
  if (gatewayUrl) return gatewayUrl;
  throw new CliError('The gateway has no URL until it has signed in to its relay. Its log says why it has not.');
}

/** A secret that the user brings is read as a vendor's is. */
export function secretSource(profile: Profile, own: boolean = false): Profile['setup']['secretFrom'] {
  return own || secretFromEnvironment() ? 'vendor' : profile.setup.secretFrom;
}

/** No vendor issues a secret with space around it, and copying often adds some. */
export function tidySecret(profile: Profile, secret: Secret): Secret {
  const text = secret.reveal();
  if (text === text.trim()) return secret;
  if (profile.setup.secretFrom !== 'user') return new Secret(text.trim());
  note('The secret starts or ends with white space, which counts as part of it.');
  return secret;
}

export async function askForSecret(profile: Profile): Promise<Secret> {
  if (!secretFromEnvironment()) {
    note(`${secretLabel(profile)}: ${profile.setup.secret}`);
    if (profile.handshake && !profile.setup.urlFirst)
      note(`${profile.title} tests the URL, which answers only once the secret is entered here.`);
  }
  const secret = tidySecret(profile, await readSecret(secretLabel(profile)));
  if (prepareKey(profile, secret.reveal())) return secret;
  throw new CliError(`That is not a secret of ${profile.title}, which is ${keyShape(profile)}.`, EXIT.usage);
}
