import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { Controller, Headers } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { SignIn } from '#libs/api/documents';
import { hashToken } from '#libs/config';
import { HOUR_MS, refuse } from '#libs/model';
import { Database } from '#libs/postgres';
import { bearerToken, type Caller, Document, Operation, Refused, Who } from '#libs/rest';

const LIFE_MS = HOUR_MS;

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
@Controller()
export class SignInController {
  constructor(private readonly database: Database) {}

  @Operation('createSignInCode')
  async create(
    @Who() { actor }: Caller,
    @Headers('authorization') header: string,
  ): Promise<Answer<'createSignInCode'>> {
    const code = randomBytes(32).toString('base64url');
    const expiresAt = new Date(Date.now() + LIFE_MS);
    await this.database.query(
      `INSERT INTO subscriptions.sign_in_codes VALUES ($1, $2, $3, $4) ON CONFLICT (token_id) DO UPDATE
       SET code_hash = excluded.code_hash, encrypted_token = excluded.encrypted_token, expires_at = excluded.expires_at`,
      [actor.token_id, hashToken(code), underCode(code, Buffer.from(bearerToken(header)!)), expiresAt],
    );
    return { code, expires_at: expiresAt.toISOString() };
  }

  @Operation('signIn')
  async use(@Document(SignIn) { code }: SignIn): Promise<Answer<'signIn'>> {
    const [row] = await this.database.query<{ encrypted_token: Buffer; expires_at: Date }>(
      'DELETE FROM subscriptions.sign_in_codes WHERE code_hash = $1 RETURNING encrypted_token, expires_at',
      [hashToken(code)],
    );
    if (!row || row.expires_at.getTime() < Date.now()) {
      throw new Refused(refuse('unauthenticated', 'this sign-in link has been used or has expired'));
    }
    return { token: underCode(code, row.encrypted_token).toString() };
  }
}
