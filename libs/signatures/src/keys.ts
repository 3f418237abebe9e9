import { createHash, createPublicKey, createSecretKey, hash, type KeyObject } from 'node:crypto';
import { hasSharedSecret, looksLikeKey, type Profile, type Scheme, VERIFY_TOKEN_LABEL } from '#libs/vendors';

/** The groups of an `AccountRule`'s pattern. */
export type Account = Partial<Record<'account' | 'audience' | 'environment' | 'password' | 'key', string>>;

/** A key ready for use. A `KeyObject` prints and serialises without its bytes. */
export interface PreparedKey {
  /** Its kind and the scheme pick the algorithm; a request never does. */
  readonly material: KeyObject;
  /** Replaces the scheme's signature prefix. */
  readonly prefix?: string;
  /** Another reading of the same secret. */
  readonly alternate?: PreparedKey | undefined;
  /** A function, so that a password in it is never printed. */
  readonly account?: () => Account;
}

/** Undefined when the secret cannot be a key of this profile's scheme. */
export function prepareKey(profile: Profile, secret: string): PreparedKey | undefined {
  if (!looksLikeKey(profile, secret)) return undefined;
  const { scheme } = profile;
  try {
    if (!scheme.account) return hasSharedSecret(scheme) ? sharedKey(scheme, secret) : publicKey(scheme, secret.trim());
    const account: Account = { ...scheme.account.pattern.exec(secret.trim())?.groups };
    const key = account.key ? publicKey(scheme, account.key) : secretKey(Buffer.from(secret));
    return key && { ...key, account: () => account };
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

function secretKey(bytes: Buffer): PreparedKey | undefined {
  return bytes.length > 0 ? { material: createSecretKey(bytes) } : undefined;
}

function sharedKey({ key: form }: Scheme, secret: string): PreparedKey | undefined {
  if (form === 'standard') return standardKey(secret.trim());
  if (form === 'hex' || form === 'base64') return secretKey(Buffer.from(secret.trim(), form));
  if (form === 'sha1') return secretKey(hash('sha1', secret, 'buffer'));
  if (form === 'text-or-pem' && secret.includes('-----BEGIN ')) return { material: readPublicKey(secret) };
  const alternate = form === 'either' && secret.startsWith('whsec_') ? standardKey(secret) : undefined;
  return { material: createSecretKey(form === 'nfkd' ? secret.normalize('NFKD') : secret, 'utf8'), alternate };
}

function standardKey(secret: string): PreparedKey | undefined {
  const bytes = Buffer.from(secret.replace(/^(?:v1,)?wh(?:sec|pk)_/, ''), 'base64');
  return secret.startsWith('whpk_') ? { material: ed25519Key(bytes), prefix: 'v1a,' } : secretKey(bytes);
}

function ed25519Key(bytes: Buffer): KeyObject {
  return createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') }, format: 'jwk' });
}

/** PEM however its lines are broken, its base64 alone, or the whole PEM in base64. */
function readPublicKey(text: string): KeyObject {
  const pem = text.startsWith('LS0t') ? atob(text) : text;
  const key = Buffer.from(pem.replace(/-----[A-Z ]+-----|\\n/g, ''), 'base64');
  return createPublicKey({ key, format: 'der', type: pem.includes('BEGIN RSA') ? 'pkcs1' : 'spki' });
}

function publicKey({ algorithm, key: form }: Scheme, text: string): PreparedKey | undefined {
  if (algorithm === 'ed25519') return { material: ed25519Key(Buffer.from(text, form === 'base64' ? form : 'hex')) };
  const material = readPublicKey(text);
  return material.asymmetricKeyType === (algorithm === 'ecdsa-sha256' ? 'ec' : 'rsa') ? { material } : undefined;
}
