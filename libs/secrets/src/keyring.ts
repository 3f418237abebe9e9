import { createPrivateKey, createPublicKey, generateKeyPairSync } from 'node:crypto';
import { type Secret, SetupError } from '#libs/model';
import { readKeyFile, type Settings } from '#libs/runtime';
import { type CryptoKey, CURVE, type Envelope, kekIdOf } from './envelope.js';
import { open, unwrap } from './open.js';
import { importPublicKek, pemBlocks, type PublicKek, wrapDataKey } from './seal.js';

interface Kek {
  publicKek: PublicKek;
  privateKey: CryptoKey;
}

export function generateKek(): { publicPem: string; privatePem: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: CURVE.namedCurve,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  return { publicPem: publicKey, privatePem: privateKey };
}

async function importKek(pem: string): Promise<Kek> {
  const key = createPrivateKey(pem);
  const publicKek = await importPublicKek(createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString());
  const der = key.export({ type: 'pkcs8', format: 'der' });
  return { publicKek, privateKey: await crypto.subtle.importKey('pkcs8', der, CURVE, false, ['deriveBits']) };
}

function importKeks(pem: string): Promise<Kek[]> {
  return Promise.all(pemBlocks(pem).map(importKek));
}

/**
 * The private half of the key-encryption key. Only the data plane has one. While the KEK is being replaced, its file
 * holds the new key and then the old one.
 */
export class Keyring {
  private constructor(
    private keks: Kek[],
    private readonly read: () => Promise<Kek[]>,
  ) {}

  static async fromPem(this: void, pem: string): Promise<Keyring> {
    const keks = await importKeks(pem);
    return new Keyring(keks, () => Promise.resolve(keks));
  }

  static async load(this: void, settings: Settings): Promise<Keyring> {
    const read = (): Promise<Kek[]> => readKeyFile(settings, 'kekPrivateFile', importKeks);
    return new Keyring(await read(), read);
  }

  /** What to seal under. */
  get publicKek(): PublicKek {
    return this.keks[0]!.publicKek;
  }

  get publicKeks(): PublicKek[] {
    return this.keks.map(({ publicKek }) => publicKek);
  }

  async reload(): Promise<string[]> {
    this.keks = await this.read();
    return this.publicKeks.map(({ id }) => id);
  }

  /** Stops a service from starting with another KEK than the one that sealed what is stored. */
  assertHolds(kekId: string): void {
    if (this.find(kekId)) return;
    throw new SetupError(
      `Wrong KEK: the stored secrets are sealed under key ${kekId}, but HOOKWELL_KEK_PRIVATE_FILE holds ` +
        `${this.publicKek.id}. Restore the original key files.`,
    );
  }

  /** Gives undefined if the envelope is damaged, or was sealed for another workspace or under another KEK. */
  open(workspaceId: string, envelope: Envelope): Promise<Secret | undefined> {
    return this.keyFor(envelope.dek_wrapped_b64).then(
      (privateKey) => open(privateKey, workspaceId, envelope),
      () => undefined,
    );
  }

  /** An envelope's `dek_wrapped_b64` under the first KEK, or undefined likewise. Its secret is not decrypted. */
  rewrap(wrapped: string): Promise<string | undefined> {
    return this.keyFor(wrapped)
      .then(async (privateKey) => wrapDataKey(this.publicKek, await unwrap(privateKey, wrapped)))
      .catch(() => undefined);
  }

  private find(kekId: string): Kek | undefined {
    return this.keks.find(({ publicKek }) => publicKek.id === kekId);
  }

  private async keyFor(wrapped: string): Promise<CryptoKey> {
    const kekId = kekIdOf(wrapped);
    // This replica may have missed the start of a replacement.
    if (!this.find(kekId)) await this.reload();
    const kek = this.find(kekId);
    if (!kek) throw new Error('it is sealed under another KEK');
    return kek.privateKey;
  }
}
