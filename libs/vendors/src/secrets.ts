import type { Profile } from './profile.js';
import { hasSharedSecret, isInQuery, type KeyForm, type Scheme } from './scheme.js';

/** Hashed in front of Meta's app secret, it gives the verify token. See `verifyTokenFor` in the verifier. */
export const VERIFY_TOKEN_LABEL = 'hookwell verify token\n';

interface Shape {
  readonly pattern: RegExp;
  readonly words: string;
}

const TEXT: Shape = { pattern: /^/, words: 'text that is not empty' };

const SHAPES: Partial<Record<KeyForm, Shape>> = {
  standard: { pattern: /^(?:v1,)?(?:wh(?:sec|pk)_)?[\w+/-]+={0,2}$/, words: 'whsec_ or whpk_ followed by base64' },
  basic: { pattern: /:/, words: 'a user name, a colon and a password' },
  hex: { pattern: /^(?:[0-9a-f]{2})+$/i, words: 'an even number of hex characters' },
  base64: { pattern: /^[\w+/-]{2,}={0,2}$/, words: 'base64' },
};

/** DER in base64, with or without PEM's armour, or the whole PEM in base64. Line breaks may have become `\n`. */
const PUBLIC_KEY =
  /^(?:-----BEGIN [A-Z ]+-----(?:\s|\\n)*)?(?:M|LS0t)[\w+/=\s\\]{100,}(?:-----END [A-Z ]+-----(?:\\n)?)?$/;

function shapeOf(scheme: Scheme): Shape {
  if (scheme.account) return scheme.account;
  if (hasSharedSecret(scheme)) return SHAPES[scheme.key ?? 'text'] ?? TEXT;
  if (scheme.algorithm !== 'ed25519') {
    const kind = scheme.algorithm === 'ecdsa-sha256' ? 'an elliptic-curve' : 'an RSA';
    return { pattern: PUBLIC_KEY, words: `${kind} public key, in base64 or PEM` };
  }
  return scheme.key === 'base64'
    ? { pattern: /^[\w+/-]{43}=?$/, words: 'a public key of 44 base64 characters' }
    : { pattern: /^[0-9a-f]{64}$/i, words: 'a public key of 64 hex characters' };
}

/** What the verifier's `prepareKey` needs, for a message to the user. */
export function keyShape({ scheme }: Profile): string {
  return shapeOf(scheme).words;
}

/** Catches the wrong value from a vendor's page. It needs no cryptography, so a browser can ask too. */
export function looksLikeKey({ scheme }: Profile, secret: string): boolean {
  return secret !== '' && shapeOf(scheme).pattern.test(secret.trim());
}

/** What a form or a prompt calls the secret. */
export function secretLabel({ scheme }: Profile): string {
  return scheme.account?.label ?? (hasSharedSecret(scheme) ? 'Secret' : 'Public key');
}

/** A secret for a vendor that lets the user choose one. Some vendors' forms take only 40 plain characters. */
export function newSecret({ scheme }: Profile): string {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const base64 = btoa(String.fromCharCode(...bytes));
  if (scheme.key === 'standard') return `whsec_${base64}`;
  if (scheme.key === 'base64') return base64;
  const hex = Array.from(bytes.subarray(0, 20), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return scheme.key === 'basic' ? `hookwell:${hex}` : hex;
}

/** The URL to give a vendor that can only send the secret in the query. Undefined for any other. */
export function urlWithSecret({ scheme }: Profile, url: string, secret: string): string | undefined {
  const [place] = scheme.signature.at;
  return scheme.algorithm === 'token' && isInQuery(place) ? `${url}${place}=${encodeURIComponent(secret)}` : undefined;
}
