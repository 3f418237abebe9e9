import { Injectable } from '@nestjs/common';
import { Not, type Repository } from 'typeorm';
import { DAY_MS, newId } from '#libs/model';
import { Database } from '#libs/postgres';
import { seal } from '#libs/secrets';
import { Keyring } from '#libs/secrets/keyring';
import { BodyKeyRow } from './body-key.entity.js';
import { DamagedError, newDataKey } from './cipher.js';

/** Stands where a workspace id does for a vendor's secret. No workspace has this id, so neither can pass for the other. */
const SCOPE = 'bodies';

/** How long a key goes on encrypting after it was made. */
export const KEY_IN_USE_MS = DAY_MS;

export interface BodyKey {
  id: string;
  bytes: Buffer;
}

/** The keys that encrypt bodies. Each is stored sealed under the KEK. */
@Injectable()
export class BodyKeys {
  private readonly stored: Repository<BodyKeyRow>;
  private readonly opened = new Map<string, Buffer>();
  private inUse?: BodyKey & { madeAtMs: number };
  private making?: Promise<BodyKey>;

  constructor(
    database: Database,
    private readonly keyring: Keyring,
  ) {
    this.stored = database.orm.getRepository(BodyKeyRow);
  }

  /** Refuses to go on with a KEK that cannot open what is stored. */
  async assertReadable(): Promise<void> {
    const kekId = await this.latestKekId();
    if (kekId) this.keyring.assertHolds(kekId);
  }

  /** A new key for each process and day, which stays far below the number of random nonces that one key can take. */
  async current(): Promise<BodyKey> {
    if (this.inUse && Math.abs(Date.now() - this.inUse.madeAtMs) < KEY_IN_USE_MS) return this.inUse;
    return (this.making ??= this.make().finally(() => (this.making = undefined)));
  }

  private async make(): Promise<BodyKey> {
    // A replica that missed a replacement would otherwise go on sealing under a KEK that has been erased.
    if ((await this.latestKekId()) !== this.keyring.publicKek.id) await this.keyring.reload();
    const key = { id: newId('key'), bytes: newDataKey(), madeAtMs: Date.now() };
    const { publicKek } = this.keyring;
    const envelope = await seal(publicKek, SCOPE, key.bytes.toString('base64'));
    await this.stored.insert({ key_id: key.id, kek_id: publicKek.id, envelope });
    return (this.inUse = key);
  }

  /** Moves some keys to the keyring's first KEK, and says how many. The bodies stay as they are. */
  async rewrapSome(): Promise<number> {
    const { id: kekId } = this.keyring.publicKek;
    const rows = await this.stored.find({ where: { kek_id: Not(kekId) }, take: 20 });
    for (const { key_id, envelope } of rows) {
      const dek_wrapped_b64 = await this.keyring.rewrap(envelope.dek_wrapped_b64);
      if (!dek_wrapped_b64) throw new Error(`the body key ${key_id} cannot be opened with these KEKs`);
      await this.stored.update({ key_id }, { kek_id: kekId, envelope: { ...envelope, dek_wrapped_b64 } });
    }
    return rows.length;
  }

  async byId(keyId: string): Promise<Buffer> {
    const bytes = await this.find(keyId);
    // A body that bears a time from a clock that was ahead can outlast its key.
    if (!bytes) throw new DamagedError(`the body key ${keyId} is not stored`);
    return bytes;
  }

  async find(keyId: string): Promise<Buffer | undefined> {
    const known = this.opened.get(keyId);
    if (known) return known;
    const row = await this.stored.findOneBy({ key_id: keyId });
    if (!row) return undefined;
    const secret = await this.keyring.open(SCOPE, row.envelope);
    if (!secret) throw new Error(`the body key ${keyId} cannot be opened with this KEK`);
    const bytes = Buffer.from(secret.reveal(), 'base64');
    this.opened.set(keyId, bytes);
    return bytes;
  }

  private async latestKekId(): Promise<string | undefined> {
    const [latest] = await this.stored.find({ order: { key_id: 'DESC' }, take: 1 });
    return latest?.kek_id;
  }
}
