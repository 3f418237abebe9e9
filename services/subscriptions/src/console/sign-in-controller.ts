import { createCipheriv, hash, randomBytes } from 'node:crypto';
import { Controller, Headers } from '@nestjs/common';
import type { Repository } from 'typeorm';
import type { Answer } from '#libs/api';
import { SignIn } from '#libs/api/documents';
import { hashToken } from '#libs/config';
import { HOUR_MS, refuse } from '#libs/model';
import { Database } from '#libs/postgres';
import { bearerToken, type Caller, Document, Operation, Refused, Who } from '#libs/rest';
import { SignInCodeRow } from './sign-in-code.entity.js';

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
  private readonly codes: Repository<SignInCodeRow>;

  constructor(database: Database) {
    this.codes = database.orm.getRepository(SignInCodeRow);
  }

  @Operation('createSignInCode')
  async create(
    @Who() { actor }: Caller,
    @Headers('authorization') header: string,
  ): Promise<Answer<'createSignInCode'>> {
    const code = randomBytes(32).toString('base64url');
    const expiresAt = new Date(Date.now() + LIFE_MS);
    const encrypted_token = underCode(code, Buffer.from(bearerToken(header)!));
    await this.codes.upsert(
      { token_id: actor.token_id, code_hash: hashToken(code), encrypted_token, expires_at: expiresAt },
      ['token_id'],
    );
    return { code, expires_at: expiresAt.toISOString() };
  }

  @Operation('signIn')
  async use(@Document(SignIn) { code }: SignIn): Promise<Answer<'signIn'>> {
    const code_hash = hashToken(code);
    const row = await this.codes.findOneBy({ code_hash });
    // Of two requests that race with one code, only one deletes it.
    const { affected } = await this.codes.delete({ code_hash });
    if (!row || !affected || row.expires_at.getTime() < Date.now()) {
      throw new Refused(refuse('unauthenticated', 'this sign-in link has been used or has expired'));
    }
    return { token: underCode(code, row.encrypted_token).toString() };
  }
}
