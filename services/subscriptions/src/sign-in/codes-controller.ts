import { Controller, Headers } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { SignIn } from '#libs/api/documents';
import { HOUR_MS, refuse } from '#libs/model';
import { bearerToken, type Caller, Document, Operation, Refused, Who } from '#libs/rest';
import { SignInCodes } from './codes.js';

@Controller()
export class SignInCodesController {
  constructor(private readonly codes: SignInCodes) {}

  @Operation('createSignInCode')
  create(@Who() { actor }: Caller, @Headers('authorization') header: string): Promise<Answer<'createSignInCode'>> {
    return this.codes.make(actor.token_id, bearerToken(header)!, HOUR_MS);
  }

  @Operation('signIn')
  async use(@Document(SignIn) { code }: SignIn): Promise<Answer<'signIn'>> {
    const token = await this.codes.use(code);
    if (!token) throw new Refused(refuse('unauthenticated', 'this sign-in link has been used or has expired'));
    return { token };
  }
}
