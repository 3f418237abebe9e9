import { Injectable } from '@nestjs/common';
import type { RoutineEntity } from '#libs/config';
import type { Secret } from '#libs/model';
import { Keyring } from '#libs/secrets/keyring';
import { type PreparedKey, prepareKey } from '#libs/signatures';
import { PROFILE } from './judge.js';

export interface RoutineKey {
  version: string;
  key: PreparedKey;
  secret: Secret;
}

/** Opens a routine's secret once for each change of the routine. */
@Injectable()
export class RoutineKeys {
  private readonly opened = new WeakMap<RoutineEntity, Promise<RoutineKey | undefined>>();

  constructor(private readonly keyring: Keyring) {}

  /** Undefined if it has none, or the envelope cannot be opened. */
  of(workspaceId: string, routine: RoutineEntity): Promise<RoutineKey | undefined> {
    let key = this.opened.get(routine);
    if (!key) this.opened.set(routine, (key = this.open(workspaceId, routine)));
    return key;
  }

  private async open(workspaceId: string, { secret_ref, sealed }: RoutineEntity): Promise<RoutineKey | undefined> {
    const envelope = secret_ref === null ? undefined : sealed?.[secret_ref];
    const secret = envelope && (await this.keyring.open(workspaceId, envelope));
    const key = secret && prepareKey(PROFILE, secret.reveal());
    return key && { version: secret_ref!, key, secret };
  }
}
