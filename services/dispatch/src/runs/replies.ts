import { Injectable } from '@nestjs/common';
import { Bodies } from '#libs/bodies';
import { KEPT_REPLY_BYTES } from '#libs/targets/attempts';

/** A target's reply or a worker's words may quote the body, so they are encrypted as bodies are. */
@Injectable()
export class Replies {
  constructor(private readonly bodies: Bodies) {}

  async seal(runId: string, reply: Buffer | undefined): Promise<string | undefined> {
    if (!reply?.length) return undefined;
    const { keyId, parts } = await this.bodies.sealBytes(runId, reply.subarray(0, KEPT_REPLY_BYTES));
    return `${keyId}.${Buffer.concat(parts).toString('base64')}`;
  }

  async open(runId: string, sealed: string): Promise<string> {
    const [keyId = '', bytes = ''] = sealed.split('.');
    return (await this.bodies.openBytes(runId, keyId, Buffer.from(bytes, 'base64'))).toString();
  }
}
