import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { BodyKeys } from './body-keys.js';

const TOKEN = /^(key_[0-9a-v]{22})-([\w-]{43})$/;

function signatureOf(bodyKey: Buffer, workspaceId: string, evidenceId: string): Buffer {
  const key = Buffer.from(hkdfSync('sha256', bodyKey, '', 'hookwell body reference', 32));
  return Buffer.from(createHmac('sha256', key).update(`${workspaceId} ${evidenceId}`).digest('base64url'));
}

/**
 * Makes and checks the token in a `ce-dataref` URL, which opens one body and no other. It is signed under a body key,
 * because that outlives both a change of the KEK and every body that was stored before it.
 */
@Injectable()
export class BodyReferences {
  constructor(private readonly keys: BodyKeys) {}

  async tokenFor(workspaceId: string, evidenceId: string): Promise<string> {
    const { id, bytes } = await this.keys.current();
    return `${id}-${signatureOf(bytes, workspaceId, evidenceId).toString()}`;
  }

  async opens(token: string, workspaceId: string, evidenceId: string): Promise<boolean> {
    const [, keyId, signature = ''] = TOKEN.exec(token) ?? [];
    const key = keyId === undefined ? undefined : await this.keys.find(keyId);
    return key !== undefined && timingSafeEqual(Buffer.from(signature), signatureOf(key, workspaceId, evidenceId));
  }
}
