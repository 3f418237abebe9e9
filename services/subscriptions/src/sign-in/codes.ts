import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LessThan, type Repository } from 'typeorm';
import type { Answer } from '#libs/api';
import { hashToken } from '#libs/config';
import { Database } from '#libs/postgres';
import { SignInCodeRow } from './sign-in-code.entity.js';

/**
 * AES-CTR, which both encrypts and decrypts. Each code is the key of one message only, so the counter can start at
 * zero.
 */
function underCode(code: string, bytes: Buffer): Buffer {
  return createCipheriv('aes-256-ctr', hash('sha256', `key ${code}`, 'buffer'), Buffer.alloc(16)).update(bytes);
}

/**
 * A link ends up in a terminal's log and a browser's history, so it carries a code that works once, not the token.
 * The token waits encrypted under the code, of which only a hash is stored.
 */
@Injectable()
export class SignInCodes {
  private readonly rows: Repository<SignInCodeRow>;

  constructor(database: Database) {
    this.rows = database.orm.getRepository(SignInCodeRow);
  }

  /** Replaces the token's earlier code. */
  async make(token_id: string, token: string, lifeMs: number): Promise<Answer<'createSignInCode'>> {
    const code = randomBytes(32).toString('base64url');
    const expires_at = new Date(Date.now() + lifeMs);
    const encrypted_token = underCode(code, Buffer.from(token));
    await this.rows.delete({ expires_at: LessThan(new Date()) });
    await this.rows.upsert({ token_id, code_hash: hashToken(code), encrypted_token, expires_at }, ['token_id']);
    return { code, expires_at: expires_at.toISOString() };
  }

  /** Gives the code's token, unless the code has been used or has expired. */
  async use(code: string): Promise<string | undefined> {
    const code_hash = hashToken(code);
    const row = await this.rows.findOneBy({ code_hash });
    // Of two requests that race with one code, only one deletes it.
    const { affected } = await this.rows.delete({ code_hash });
    if (!row || !affected || row.expires_at.getTime() < Date.now()) return undefined;
    return underCode(code, row.encrypted_token).toString();
  }
}
