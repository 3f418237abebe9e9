import { Injectable } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { ServiceContext } from '#libs/nest';
import { gatewayUrlOf } from './rules.js';

/** Where senders reach the gateway. Every URL that the API shows starts with it. */
@Injectable()
export class GatewayUrl {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly context: ServiceContext,
  ) {}

  get current(): string | null {
    return gatewayUrlOf(this.context.settings, this.snapshot.current?.relay);
  }
}
