import { Injectable } from '@nestjs/common';
import type { SentRequest } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { KEPT_REPLY_BYTES, type Sent } from '#libs/targets/attempts';
import { shownOf } from './sent.js';

/** A target's reply, a worker's words and a transform's result may quote the body, so they are encrypted as bodies are. */
@Injectable()
export class Replies {
  constructor(private readonly bodies: Bodies) {}

  async seal(runId: string, reply: Buffer | undefined): Promise<string | undefined> {
    return reply?.length ? this.encrypt(runId, reply.subarray(0, KEPT_REPLY_BYTES)) : undefined;
  }

  async open(runId: string, sealed: string): Promise<string> {
    const [keyId = '', bytes = ''] = sealed.split('.');
    return (await this.bodies.openBytes(runId, keyId, Buffer.from(bytes, 'base64'))).toString();
  }

  sealSent(runId: string, sent: Sent): Promise<string> {
    return this.encrypt(runId, Buffer.from(JSON.stringify(shownOf(sent))));
  }

  async openSent(runId: string, sealed: string): Promise<SentRequest> {
    return JSON.parse(await this.open(runId, sealed)) as SentRequest;
  }

  private async encrypt(runId: string, bytes: Buffer): Promise<string> {
    const { keyId, parts } = await this.bodies.sealBytes(runId, bytes);
    return `${keyId}.${Buffer.concat(parts).toString('base64')}`;
  }
}
