import { randomBytes } from 'node:crypto';
import type { Target } from '#libs/api/documents';
import { newId, Secret } from '#libs/model';
import { type Envelope, type PublicKek, seal } from '#libs/secrets';
import { findProfile, signsPart } from '#libs/vendors';

export interface Minted {
  ref: string;
  plain: Secret;
  envelope: Envelope;
}

export type SecretForm = 'standard' | 'hex';

/** What a command may need. A rule cannot wait, so all of it is made beforehand, and only what is used is stored. */
export interface Supplies {
  routeId: string;
  secret: Minted;
  targetSecret: Record<SecretForm, Minted>;
  /** The headers that came with the request. */
  headers?: Minted;
}

/**
 * A Standard Webhooks secret also suits every SDK that takes its key as text, but for Contentful's, which wants exactly
 * 64 characters. Undefined for a target that is not signed for.
 */
export function secretFormOf(target: Target): SecretForm | undefined {
  if (target.type !== 'http') return undefined;
  const scheme = findProfile(target.sign_as ?? '')?.scheme;
  return scheme && signsPart(scheme, 'contentful-request') ? 'hex' : 'standard';
}

export async function makeSupplies(
  kek: PublicKek,
  workspaceId: string,
  headers?: Record<string, string> | null,
): Promise<Supplies> {
  const mint = async (text: string): Promise<Minted> => ({
    ref: newId('key'),
    plain: new Secret(text),
    envelope: await seal(kek, workspaceId, text),
  });
  return {
    routeId: randomBytes(20).toString('hex'),
    secret: await mint(`whsec_${randomBytes(32).toString('base64url')}`),
    targetSecret: {
      standard: await mint(`whsec_${randomBytes(32).toString('base64')}`),
      hex: await mint(randomBytes(32).toString('hex')),
    },
    headers: headers && Object.keys(headers).length > 0 ? await mint(JSON.stringify(headers)) : undefined,
  };
}

export function envelopesOf({ secret, targetSecret, headers }: Supplies): Record<string, Envelope> {
  const all = [secret, ...Object.values(targetSecret), ...(headers ? [headers] : [])];
  return Object.fromEntries(all.map(({ ref, envelope }) => [ref, envelope]));
}
