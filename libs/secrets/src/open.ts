import { Secret } from '#libs/model';
import {
  cipherFor,
  type CryptoKey,
  CURVE,
  type Envelope,
  unpackSealed,
  unpackWrapped,
  wrappingKey,
} from './envelope.js';

/** The data key in an envelope's `dek_wrapped_b64`. */
export async function unwrap(privateKey: CryptoKey, wrapped: string): Promise<CryptoKey> {
  const { oneTimeKey, wrappedKey } = unpackWrapped(wrapped);
  const publicKey = await crypto.subtle.importKey('raw', oneTimeKey, CURVE, false, []);
  const wrapper = await wrappingKey(privateKey, publicKey, oneTimeKey);
  return crypto.subtle.unwrapKey('raw', wrappedKey, wrapper, 'AES-KW', 'AES-GCM', true, ['decrypt']);
}

/**
 * Gives undefined if the envelope is damaged, or was sealed for another workspace or to another key.
 * It uses WebCrypto alone, so that a browser can open what was sealed to a key of its own.
 */
export async function open(
  privateKey: CryptoKey,
  workspaceId: string,
  envelope: Envelope,
): Promise<Secret | undefined> {
  try {
    const { nonce, ciphertext } = unpackSealed(envelope.ciphertext_b64);
    const dataKey = await unwrap(privateKey, envelope.dek_wrapped_b64);
    const plaintext = await crypto.subtle.decrypt(cipherFor(workspaceId, nonce), dataKey, ciphertext);
    return new Secret(new TextDecoder('utf-8', { ignoreBOM: true }).decode(plaintext));
  } catch {
    return undefined;
  }
}
