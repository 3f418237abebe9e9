import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { hashToken } from '#libs/config';
import { ServiceContext } from '#libs/nest';
import { accountPath, LEAVING, type Wire } from '#libs/relay-protocol';
import { pause, RequestHandler, required } from '#libs/runtime';
import type { Gateway } from '../gateway.js';
import { dial, type Dialling } from './dial.js';
import { Registrar } from './registrar.js';
import { RelayedRequests } from './relayed-requests.js';

const REDIAL_MS = 1000;
const LEAVE_PATIENCE_MS = 3000;

/** The gateway's link to its relay. What comes over it takes the same path as a direct request. */
@Injectable()
export class Uplink implements OnApplicationBootstrap {
  /** When the latest link was made, by the monotonic clock. */
  linkedAtMs = 0;

  constructor(
    @Inject(RequestHandler) private readonly gateway: Gateway,
    private readonly registrar: Registrar,
    private readonly context: ServiceContext,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { settings, lifetime } = this.context;
    if (!settings.relayUrl && !settings.relayToken) return;
    const [url, token] = [required(settings, 'relayUrl'), required(settings, 'relayToken')];
    await this.registrar.start(hashToken(`${url} ${token.reveal()}`));
    lifetime.loop('connecting to the relay', async (signal) => {
      const requests = new RelayedRequests(this.gateway);
      const receive = (frame: Buffer, wire: Wire): void => requests.receive(frame, wire);
      try {
        await this.stayLinked({ url, token, signal, receive });
      } finally {
        requests.abortUnfinished();
        await pause(REDIAL_MS * Math.random(), signal);
      }
    });
  }

  private async stayLinked(dialling: Dialling): Promise<void> {
    const { logger } = this.context;
    const { account, wire } = await dial(dialling);
    const url = dialling.url + accountPath(account);
    this.linkedAtMs = performance.now();
    this.registrar.registered(url);
    logger.info(`signed in to the relay; webhook URLs start with ${url}`);

    const leave = (): void => {
      wire.send(LEAVING);
      wire.endWithin(LEAVE_PATIENCE_MS);
    };
    dialling.signal.addEventListener('abort', leave);
    if (dialling.signal.aborted) leave();
    const reason = await wire.closed;
    dialling.signal.removeEventListener('abort', leave);
    if (!dialling.signal.aborted) logger.warn(`lost the link to the relay: ${reason}`);
  }
}
