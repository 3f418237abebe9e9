import type { Profile } from './profile.js';

/** Hashed in front of Meta's app secret, it gives the verify token. See `verifyTokenFor` in the verifier. */
export const VERIFY_TOKEN_LABEL = 'hookwell verify token\n';

/** A secret for a vendor that lets the user choose one. Some vendors' forms take only 40 plain characters. */
export function newSecret(profile: Profile): string {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  if (profile.scheme.key === 'standard') return `whsec_${btoa(String.fromCharCode(...bytes))}`;
  return Array.from(bytes.subarray(0, 20), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** What the verifier's `prepareKey` needs, for a message to the user. */
export function keyShape({ scheme }: Profile): string {
  if (scheme.key === 'standard') return 'whsec_ or whpk_ followed by base64';
  if (scheme.algorithm === 'ecdsa-sha256') return 'an elliptic-curve public key, in base64 or PEM';
  return scheme.algorithm === 'ed25519' ? 'a public key of 64 hex characters' : 'text that is not empty';
}
