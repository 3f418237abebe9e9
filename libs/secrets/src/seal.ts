import { base64, hex } from '@scure/base';
import {
  cipherFor,
  type CryptoKey,
  CURVE,
  type Envelope,
  KEK_ID_BYTES,
  NONCE_BYTES,
  packSealed,
  packWrapped,
  wrappingKey,
} from './envelope.js';

/** With its nonce and tag, this fills the 16,384 bytes that a credential's ciphertext may have. */
export const MAX_SECRET_BYTES = 16_356;

/** Below this length, the last four characters would give away too much of a secret. */
const MIN_LENGTH_FOR_HINT = 12;

/** The public half of the key-encryption key. */
export interface PublicKek {
  id: string;
  pem: string;
  key: CryptoKey;
  /** Set by `forOneRequest`. */
  agreement?: () => Promise<Agreement>;
}

/** The public half of a one-time pair, and the wrapping key that it agrees on with the KEK. */
interface Agreement {
  oneTimeKey: Uint8Array<ArrayBuffer>;
  wrapper: CryptoKey;
}

export interface SealedCredential extends Envelope {
  scheme: { type: 'bearer' };
  last4: string;
}

/** The keys in a key file, each as its own PEM. Text that has none is given back whole, to fail as a key. */
export function pemBlocks(text: string): string[] {
  return text.match(/-----BEGIN [A-Z ]+ KEY-----[^-]+-----END [A-Z ]+ KEY-----\s*/g) ?? [text];
}

/** The first, if there are several. */
export async function importPublicKek(text: string): Promise<PublicKek> {
  const [pem = ''] = pemBlocks(text);
  const der = Uint8Array.from(base64.decode(pem.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, '')));
  const key = await crypto.subtle.importKey('spki', der, CURVE, true, []);
  const digest = await crypto.subtle.digest('SHA-256', der);
  return { id: hex.encode(new Uint8Array(digest, 0, KEK_ID_BYTES)), pem, key };
}

/** Uses WebCrypto alone, so the CLI, the browser and the services share it. */
export async function seal(kek: PublicKek, workspaceId: string, secret: string): Promise<Envelope> {
  const { subtle } = crypto;
  const dataKey = await subtle.generateKey({ name: 'AES-GCM', length: 256 }, true, ['encrypt']);
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const ciphertext = await subtle.encrypt(cipherFor(workspaceId, nonce), dataKey, new TextEncoder().encode(secret));
  return {
    ciphertext_b64: packSealed(nonce, new Uint8Array(ciphertext)),
    dek_wrapped_b64: await wrapDataKey(kek, dataKey),
  };
}

async function agree(kek: PublicKek): Promise<Agreement> {
  const { subtle } = crypto;
  const oneTime = await subtle.generateKey(CURVE, true, ['deriveBits']);
  const oneTimeKey = new Uint8Array(await subtle.exportKey('raw', oneTime.publicKey));
  return { oneTimeKey, wrapper: await wrappingKey(oneTime.privateKey, kek.key, oneTimeKey) };
}

/**
 * Seals many secrets with one key agreement, which is most of the cost. Each still has its own data key. Whoever holds
 * the result holds their wrapping key, so drop it with their plaintext.
 */
export function forOneRequest(kek: PublicKek): PublicKek {
  let agreed: Promise<Agreement> | undefined;
  return { ...kek, agreement: () => (agreed ??= agree(kek)) };
}

export async function wrapDataKey(kek: PublicKek, dataKey: CryptoKey): Promise<string> {
  const { oneTimeKey, wrapper } = await (kek.agreement?.() ?? agree(kek));
  return packWrapped(
    kek.id,
    oneTimeKey,
    new Uint8Array(await crypto.subtle.wrapKey('raw', dataKey, wrapper, 'AES-KW')),
  );
}

/** Seals a vendor's secret as the `credential` of a subscription's key. */
export async function sealCredential(kek: PublicKek, workspaceId: string, secret: string): Promise<SealedCredential> {
  const last4 = secret.length < MIN_LENGTH_FOR_HINT ? '' : secret.slice(-4).replace(/[^\x20-\x7e]/g, '?');
  return { scheme: { type: 'bearer' }, ...(await seal(kek, workspaceId, secret)), last4 };
}
