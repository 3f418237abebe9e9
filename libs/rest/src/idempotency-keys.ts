import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { Database } from '#libs/postgres';

const KEPT = `interval '24 hours'`;
/** No request takes this long, so one that has had no answer since then died with its replica. */
const ABANDONED_AFTER = `interval '2 minutes'`;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** For a migration of each service that has an idempotent route. */
export function idempotencyTable(schema: string): string {
  return `
    CREATE TABLE ${schema}.idempotency_keys (
      id bytea PRIMARY KEY,
      request_digest bytea NOT NULL,
      created_at timestamptz NOT NULL DEFAULT now(),
      failed boolean NOT NULL DEFAULT false,
      sealed_answer bytea
    );
    CREATE INDEX ON ${schema}.idempotency_keys (created_at)`;
}

/** What became of the first request with a key. `claimed` means that this one is the first. */
export type Claim =
  { state: 'claimed' | 'running' | 'interrupted' | 'other_request' } | { state: 'answered'; answer: string };

interface Row {
  request_digest: Buffer;
  sealed_answer: Buffer | null;
  interrupted: boolean;
}

/**
 * One caller's idempotency key, as a row that all replicas share. An answer may hold a secret, and a request a person's
 * name. So the row's id, digest and encryption all derive from the caller's token, of which only a hash is stored.
 */
export class IdempotencyKey {
  private readonly table: string;
  private readonly id: Buffer;
  private readonly answerKey: Buffer;
  private readonly requestDigest: Buffer;

  constructor(
    private readonly database: Database,
    { token, key, request }: { token: string; key: string; request: Buffer },
  ) {
    const derive = (use: string): Buffer =>
      Buffer.from(hkdfSync('sha256', token, key, `hookwell idempotency ${use}`, 32));
    this.table = `${(database.orm.options as { schema: string }).schema}.idempotency_keys`;
    this.id = derive('id');
    this.answerKey = derive('answer');
    this.requestDigest = createHmac('sha256', derive('request')).update(request).digest();
  }

  async claim(): Promise<Claim> {
    const { database, table, id, requestDigest } = this;
    // Each new key removes some expired ones, so the table needs no sweep.
    const claimed = await database.query(
      `WITH expired AS (
         DELETE FROM ${table} WHERE id = ANY (ARRAY(
           SELECT id FROM ${table} WHERE created_at < now() - ${KEPT} AND id <> $1 LIMIT 100 FOR UPDATE SKIP LOCKED))
       )
       INSERT INTO ${table} AS stored (id, request_digest) VALUES ($1, $2)
       ON CONFLICT (id) DO UPDATE SET request_digest = $2, created_at = now(), failed = false, sealed_answer = NULL
         WHERE stored.created_at < now() - ${KEPT}
       RETURNING 1`,
      [id, requestDigest],
    );
    if (claimed.length > 0) return { state: 'claimed' };
    const [first] = await database.query<Row>(
      `SELECT request_digest, sealed_answer, failed OR created_at < now() - ${ABANDONED_AFTER} AS interrupted
       FROM ${table} WHERE id = $1`,
      [id],
    );
    // It was released just now, so the next claim can have it.
    if (!first) return { state: 'running' };
    if (!first.request_digest.equals(requestDigest)) return { state: 'other_request' };
    if (first.sealed_answer) return { state: 'answered', answer: this.open(first.sealed_answer) };
    return { state: first.interrupted ? 'interrupted' : 'running' };
  }

  async storeAnswer(answer: string): Promise<void> {
    await this.database.query(`UPDATE ${this.table} SET sealed_answer = $2 WHERE id = $1`, [
      this.id,
      this.seal(answer),
    ]);
  }

  /** After a request that may have had part of its effect. */
  async markFailed(): Promise<void> {
    await this.database.query(`UPDATE ${this.table} SET failed = true WHERE id = $1`, [this.id]);
  }

  /** After a request that changed nothing. */
  async release(): Promise<void> {
    await this.database.query(`DELETE FROM ${this.table} WHERE id = $1`, [this.id]);
  }

  private seal(answer: string): Buffer {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.answerKey, iv);
    return Buffer.concat([iv, cipher.update(answer), cipher.final(), cipher.getAuthTag()]);
  }

  private open(sealed: Buffer): string {
    const decipher = createDecipheriv('aes-256-gcm', this.answerKey, sealed.subarray(0, IV_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }
}
