import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { BodyKeys } from '#libs/bodies';
import { OnRequest } from '#libs/jetstream';
import { KEK_REWRAP_BODY_KEYS, KEK_REWRAP_SECRETS, type Rewrapping } from '#libs/messages';
import { Keyring } from '#libs/secrets/keyring';

/** The data plane's part in replacing the KEK. It wraps only for a key whose private half it holds, so a caller learns nothing. */
@Controller()
export class KekController {
  constructor(
    private readonly keyring: Keyring,
    private readonly bodyKeys: BodyKeys,
  ) {}

  @OnRequest(KEK_REWRAP_SECRETS)
  secrets(@Payload() { kek_id, wrapped }: Rewrapping): Promise<(string | undefined)[]> {
    this.assertFirst(kek_id);
    return Promise.all(wrapped.map((each) => this.keyring.rewrap(each)));
  }

  @OnRequest(KEK_REWRAP_BODY_KEYS)
  bodies(@Payload() { kek_id }: Pick<Rewrapping, 'kek_id'>): Promise<number> {
    this.assertFirst(kek_id);
    return this.bodyKeys.rewrapSome();
  }

  private assertFirst(kekId: string): void {
    if (this.keyring.publicKek.id !== kekId) throw new Error(`the KEK ${kekId} is not the first in the key file`);
  }
}
