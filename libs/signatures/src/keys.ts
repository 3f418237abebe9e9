import { createHash, createPublicKey, createSecretKey, type KeyObject } from 'node:crypto';
import { type Algorithm, type Profile, VERIFY_TOKEN_LABEL } from '#libs/vendors';

/** A key ready for use. A `KeyObject` prints and serialises without its bytes. */
export interface PreparedKey {
  /** The configured key picks the algorithm; a request never does. */
  readonly algorithm: Algorithm;
  readonly material: KeyObject;
  /** Replaces the scheme's signature prefix. */
  readonly prefix?: string;
  /** Another reading of the same secret. */
  readonly alternate?: PreparedKey | undefined;
}

const BASE64 = /^[A-Za-z0-9+/_-]+={0,2}$/;
const ED25519_HEX = /^[0-9a-f]{64}$/i;

/** Undefined when the secret cannot be a key of this profile's scheme. */
export function prepareKey({ scheme }: Profile, secret: string): PreparedKey | undefined {
  if (secret === '') return undefined;
  const { algorithm } = scheme;
  try {
    if (scheme.key === 'standard') return standardKey(secret.trim());
    if (algorithm === 'ecdsa-sha256') return ecdsaKey(secret);
    if (algorithm === 'ed25519') {
      return ED25519_HEX.test(secret.trim()) ? ed25519Key(Buffer.from(secret.trim(), 'hex')) : undefined;
    }
    const alternate = scheme.key === 'either' && secret.startsWith('whsec_') ? standardKey(secret) : undefined;
    return { algorithm, material: createSecretKey(secret, 'utf8'), alternate };
  } catch {
    return undefined;
  }
}

/**
 * The second secret of Meta's handshake. It is derived from the app secret, so there is nothing more to store, and by
 * a plain hash, so it is no signature.
 */
export function verifyTokenFor(key: PreparedKey): string {
  return createHash('sha256').update(VERIFY_TOKEN_LABEL).update(key.material.export()).digest('hex').slice(0, 32);
}

function standardKey(secret: string): PreparedKey | undefined {
  const encoded = secret.replace(/^wh(?:sec|pk)_/, '');
  const bytes = Buffer.from(encoded, 'base64');
  if (!BASE64.test(encoded) || bytes.length === 0) return undefined;
  if (secret.startsWith('whpk_')) return { ...ed25519Key(bytes), prefix: 'v1a,' };
  return { algorithm: 'hmac-sha256', material: createSecretKey(bytes) };
}

function ed25519Key(bytes: Buffer): PreparedKey {
  const key = { kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') };
  return { algorithm: 'ed25519', material: createPublicKey({ key, format: 'jwk' }) };
}

function ecdsaKey(secret: string): PreparedKey | undefined {
  const key = Buffer.from(secret.replace(/-----[A-Z ]+-----/g, ''), 'base64');
  const material = createPublicKey({ key, format: 'der', type: 'spki' });
  return material.asymmetricKeyType === 'ec' ? { algorithm: 'ecdsa-sha256', material } : undefined;
}
