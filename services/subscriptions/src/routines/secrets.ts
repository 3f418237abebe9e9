import { randomBytes } from 'node:crypto';
import { newId, Secret } from '#libs/model';
import { type Envelope, type PublicKek, seal } from '#libs/secrets';
import type { SecretValue } from '#libs/targets';

export interface Minted {
  ref: string;
  plain: Secret;
  envelope: Envelope;
}

export type SecretForm = 'standard' | 'hex';

/**
 * The ids and secrets that a command may need. Deciders are synchronous, so all are made first; unused ones are
 * dropped.
 */
export interface NewSecrets {
  routeId: string;
  secret: Minted;
  targetSecret: Record<SecretForm, Minted>;
  /** The target's sealed settings that came with the request, by name. */
  settings: Record<string, Minted>;
}

export async function makeNewSecrets(
  kek: PublicKek,
  workspaceId: string,
  given: Record<string, SecretValue | null> = {},
): Promise<NewSecrets> {
  const mint = async (text: string): Promise<Minted> => ({
    ref: newId('key'),
    plain: new Secret(text),
    envelope: await seal(kek, workspaceId, text),
  });
  const settings: NewSecrets['settings'] = {};
  for (const [name, value] of Object.entries(given)) {
    if (value !== null) settings[name] = await mint(typeof value === 'string' ? value : JSON.stringify(value));
  }
  return {
    routeId: randomBytes(20).toString('hex'),
    secret: await mint(`whsec_${randomBytes(32).toString('base64url')}`),
    targetSecret: {
      standard: await mint(`whsec_${randomBytes(32).toString('base64')}`),
      hex: await mint(randomBytes(32).toString('hex')),
    },
    settings,
  };
}

export function envelopesOf({ secret, targetSecret, settings }: NewSecrets): Record<string, Envelope> {
  const all = [secret, ...Object.values(targetSecret), ...Object.values(settings)];
  return Object.fromEntries(all.map(({ ref, envelope }) => [ref, envelope]));
}
