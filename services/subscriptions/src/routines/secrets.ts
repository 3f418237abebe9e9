import { randomBytes } from 'node:crypto';
import { newId, Secret } from '#libs/model';
import { type Envelope, type PublicKek, seal } from '#libs/secrets';
import type { SecretValue } from '#libs/targets';

export interface Minted {
  ref: string;
  plain: Secret;
  envelope: () => Promise<Envelope>;
}

export type SecretForm = 'standard' | 'hex';

/**
 * The ids and secrets that a command may need. Deciders are synchronous, so all are made first; unused ones are
 * dropped without being sealed.
 */
export interface NewSecrets {
  routeId: string;
  secret: Minted;
  targetSecret: Record<SecretForm, Minted>;
  /** The target's sealed settings that came with the request, by name. */
  settings: Record<string, Minted>;
}

export function makeNewSecrets(
  kek: PublicKek,
  workspaceId: string,
  given: Record<string, SecretValue | null> = {},
): NewSecrets {
  const mint = (text: string): Minted => ({
    ref: newId('key'),
    plain: new Secret(text),
    envelope: () => seal(kek, workspaceId, text),
  });
  const settings: NewSecrets['settings'] = {};
  for (const [name, value] of Object.entries(given)) {
    if (value !== null) settings[name] = mint(typeof value === 'string' ? value : JSON.stringify(value));
  }
  return {
    routeId: randomBytes(20).toString('hex'),
    secret: mint(`whsec_${randomBytes(32).toString('base64url')}`),
    targetSecret: {
      standard: mint(`whsec_${randomBytes(32).toString('base64')}`),
      hex: mint(randomBytes(32).toString('hex')),
    },
    settings,
  };
}

/** Those among the new secrets that have one of `refs`. */
export function envelopesOf(
  { secret, targetSecret, settings }: NewSecrets,
  refs: readonly string[],
): Record<string, Minted['envelope']> {
  const used = [secret, ...Object.values(targetSecret), ...Object.values(settings)].filter(({ ref }) =>
    refs.includes(ref),
  );
  return Object.fromEntries(used.map(({ ref, envelope }) => [ref, envelope]));
}
