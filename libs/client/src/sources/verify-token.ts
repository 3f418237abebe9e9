import { hex } from '@scure/base';
import { type Profile, VERIFY_TOKEN_LABEL } from '../../../vendors/src/index.js';

/** What Meta's form calls the verify token, and null for any other vendor. The gateway derives it in the same way. */
export async function verifyTokenOf(profile: Profile, secret: string): Promise<string | null> {
  if (profile.handshake !== 'meta') return null;
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(VERIFY_TOKEN_LABEL + secret));
  return hex.encode(new Uint8Array(digest, 0, 16));
}
