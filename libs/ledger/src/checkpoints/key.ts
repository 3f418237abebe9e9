import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { SetupError } from '#libs/model';
import { type Settings, SETTINGS } from '#libs/runtime';
import { type Claim, signStatement } from './statement.js';

export function generateLedgerKey(): string {
  return generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** The public half, from a PEM of either half. */
export function importLedgerKey(pem: string): KeyObject {
  const key = createPublicKey(pem);
  if (key.asymmetricKeyType !== 'ed25519') throw new Error('it is not an Ed25519 key');
  return key;
}

/** Signs checkpoints. It is a file of its own, so the database never has it and a new KEK does not change it. */
export class LedgerKey {
  readonly publicKey: KeyObject;
  private readonly privateKey: KeyObject;

  constructor(pem: string) {
    this.publicKey = importLedgerKey(pem);
    this.privateKey = createPrivateKey(pem);
  }

  static async load(this: void, { ledgerKeyFile }: Settings): Promise<LedgerKey> {
    try {
      return new LedgerKey(await readFile(ledgerKeyFile, 'utf8'));
    } catch (cause) {
      throw new SetupError(
        `${ledgerKeyFile} is missing, unreadable or not an Ed25519 private key. Restore it, or point ` +
          `${SETTINGS.ledgerKeyFile.name} at it. A new installation makes one with: openssl genpkey -algorithm ed25519`,
        { cause },
      );
    }
  }

  get publicPem(): string {
    return this.publicKey.export({ type: 'spki', format: 'pem' }).toString();
  }

  sign(claim: Omit<Claim, 'signed_at'>): string {
    return signStatement(this.privateKey, { ...claim, signed_at: new Date(Date.now()).toISOString() });
  }
}
