import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const ALGORITHM = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function newDataKey(): Buffer {
  return randomBytes(32);
}

/** Each call for random bytes costs about as much as encrypting a small reply, so nonces are drawn many at a time. */
let nonces = Buffer.alloc(0);

function newNonce(): Buffer {
  if (nonces.length === 0) nonces = randomBytes(256 * NONCE_BYTES);
  const nonce = nonces.subarray(0, NONCE_BYTES);
  nonces = nonces.subarray(NONCE_BYTES);
  return nonce;
}

/** The nonce, the ciphertext and the tag, as parts to be joined. The id binds them to their row. */
export function encrypt(key: Buffer, id: string, plaintext: Uint8Array): Buffer[] {
  const nonce = newNonce();
  const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(id));
  return [nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()];
}

/** The stored bytes are not those that were encrypted. */
export class DamagedError extends Error {}

export function decrypt(key: Buffer, id: string, sealed: Buffer): Buffer {
  try {
    const decipher = createDecipheriv(ALGORITHM, key, sealed.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(id)).setAuthTag(sealed.subarray(-TAG_BYTES));
    const plaintext = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
    decipher.final();
    return plaintext;
  } catch (cause) {
    throw new DamagedError(`what is stored as ${id} is damaged`, { cause });
  }
}
