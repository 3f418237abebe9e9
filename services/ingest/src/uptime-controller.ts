import { Controller } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { OnRequest } from '#libs/jetstream';
import { GATEWAY_UPTIME } from '#libs/messages';
import { Uplink } from './relay/uplink.js';

/** Lets dispatch notice that the gateway or its link to the relay was down, so that sources catch up at once. */
@Controller()
export class UptimeController {
  private readonly startedAtMs = performance.now();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly uplink: Uplink,
  ) {}

  @OnRequest(GATEWAY_UPTIME)
  uptimeMs(): number {
    return this.snapshot.current ? performance.now() - Math.max(this.startedAtMs, this.uplink.linkedAtMs) : 0;
  }
}
