import { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { hashToken } from '#libs/config';
import { ServiceContext } from '#libs/nest';
import { accountPath, decodeFrame, encodeFrame, type Forwarded, LEAVING, type Wire } from '#libs/relay-protocol';
import { pause, RequestHandler, required } from '#libs/runtime';
import { PROFILES } from '#libs/vendors';
import { NOT_FOUND } from '../admission/answers.js';
import type { Gateway } from '../gateway.js';
import { dial, type Dialling } from './dial.js';
import { Registrar } from './registrar.js';

const REDIAL_MS = 1000;
const LEAVE_PATIENCE_MS = 3000;

/** A request must have one, but a complete request never uses it. */
const NO_SOCKET = new Socket().destroy();

function requestOf({ method, target, headers }: Forwarded, body: Buffer): IncomingMessage {
  const request = Object.assign(new IncomingMessage(NO_SOCKET), { method, url: target, headers, complete: true });
  request.push(body);
  request.push(null);
  return request;
}

/** The gateway's link to its relay. What comes over it takes the same path as a direct request. */
@Injectable()
export class Uplink implements OnApplicationBootstrap {
  constructor(
    @Inject(RequestHandler) private readonly gateway: Gateway,
    private readonly registrar: Registrar,
    private readonly context: ServiceContext,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { settings, lifetime } = this.context;
    if (!settings.relayUrl && !settings.relayToken) return;
    const [url, token] = [required(settings, 'relayUrl'), required(settings, 'relayToken')];
    const maxBodyBytes = Math.max(settings.maxBodyBytes, ...PROFILES.map((profile) => profile.maxBodyBytes ?? 0));
    const receive = (frame: Buffer, wire: Wire): void => this.receive(frame, wire);
    await this.registrar.start(hashToken(`${url} ${token.reveal()}`));
    lifetime.loop('connecting to the relay', async (signal) => {
      try {
        await this.stayLinked({ url, token, maxBodyBytes, signal, receive });
      } finally {
        await pause(REDIAL_MS * Math.random(), signal);
      }
    });
  }

  private async stayLinked(dialling: Dialling): Promise<void> {
    const { logger } = this.context;
    const { account, wire } = await dial(dialling);
    const url = dialling.url + accountPath(account);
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

  private receive(frame: Buffer, wire: Wire): void {
    const { head, body } = decodeFrame<Forwarded>(frame);
    void this.gateway.receive(requestOf(head, body), head.sender).then((reply) => {
      const { status = 503, headers, body: text = '' } = reply ?? {};
      wire.send(encodeFrame({ id: head.id, status, headers, unknown: reply === NOT_FOUND }, Buffer.from(text)));
    });
  }
}
