import type { webcrypto } from 'node:crypto';
import { base64, hex } from '@scure/base';

export type CryptoKey = webcrypto.CryptoKey;

/** A secret sealed under the KEK. Only the data plane can open it, and only for the workspace that it was sealed for. */
export interface Envelope {
  /** The nonce, then the secret under AES-256-GCM with its tag. */
  ciphertext_b64: string;
  /** A version, the KEK's id, a one-time public key, then the data key under AES-KW. */
  dek_wrapped_b64: string;
}

export const CURVE = { name: 'ECDH', namedCurve: 'P-256' } as const;
export const KEK_ID_BYTES = 8;
export const NONCE_BYTES = 12;

const VERSION = 1;
const POINT_AT = 1 + KEK_ID_BYTES;
const WRAPPED_AT = POINT_AT + 65;

export type Bytes = Uint8Array<ArrayBuffer>;

export function packSealed(nonce: Bytes, ciphertext: Bytes): string {
  return base64.encode(Uint8Array.of(...nonce, ...ciphertext));
}

export function unpackSealed(text: string): { nonce: Bytes; ciphertext: Bytes } {
  const sealed = base64.decode(text);
  return { nonce: sealed.slice(0, NONCE_BYTES), ciphertext: sealed.slice(NONCE_BYTES) };
}

export function packWrapped(kekId: string, oneTimeKey: Bytes, wrappedKey: Bytes): string {
  return base64.encode(Uint8Array.of(VERSION, ...hex.decode(kekId), ...oneTimeKey, ...wrappedKey));
}

export function unpackWrapped(text: string): { oneTimeKey: Bytes; wrappedKey: Bytes } {
  const wrapped = base64.decode(text);
  if (wrapped[0] !== VERSION) throw new Error('The envelope has an unknown version.');
  return { oneTimeKey: wrapped.slice(POINT_AT, WRAPPED_AT), wrappedKey: wrapped.slice(WRAPPED_AT) };
}

/** Which KEK a `dek_wrapped_b64` names. Reading it opens nothing. */
export function kekIdOf(wrapped: string): string {
  return hex.encode(base64.decode(wrapped.slice(0, (POINT_AT / 3) * 4)).subarray(1));
}

/** The key that wraps a data key. Sealing and opening reach it from opposite halves of the two key pairs. */
export async function wrappingKey(privateKey: CryptoKey, publicKey: CryptoKey, oneTimeKey: Bytes): Promise<CryptoKey> {
  const shared = await crypto.subtle.deriveBits({ name: 'ECDH', public: publicKey }, privateKey, 256);
  const material = await crypto.subtle.importKey('raw', shared, 'HKDF', false, ['deriveKey']);
  const info = new TextEncoder().encode('hookwell envelope 1');
  return crypto.subtle.deriveKey(
    { name: 'HKDF', hash: 'SHA-256', salt: oneTimeKey, info },
    material,
    { name: 'AES-KW', length: 256 },
    false,
    ['wrapKey', 'unwrapKey'],
  );
}

export function cipherFor(workspaceId: string, nonce: Bytes): { name: string; iv: Bytes; additionalData: Bytes } {
  return { name: 'AES-GCM', iv: nonce, additionalData: new TextEncoder().encode(workspaceId) };
}
