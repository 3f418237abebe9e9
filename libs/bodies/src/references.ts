// The token in a `ce-dataref` URL, which opens one body and no other. It is signed under a body key, because that
// outlives both a change of the KEK and every body that was stored before it.
import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import type { BodyKeys } from './body-keys.js';

const TOKEN = /^(key_[0-9a-v]{22})-([\w-]{43})$/;

export interface BodyName {
  workspaceId: string;
  evidenceId: string;
}

function signatureOf(bodyKey: Buffer, { workspaceId, evidenceId }: BodyName): string {
  const key = Buffer.from(hkdfSync('sha256', bodyKey, '', 'hookwell body reference', 32));
  return createHmac('sha256', key).update(`${workspaceId} ${evidenceId}`).digest('base64url');
}

export async function referenceToken(keys: BodyKeys, body: BodyName): Promise<string> {
  const { id, bytes } = await keys.current();
  return `${id}-${signatureOf(bytes, body)}`;
}

export async function isReferenceToken(keys: BodyKeys, body: BodyName, token: string): Promise<boolean> {
  const [, keyId, signature = ''] = TOKEN.exec(token) ?? [];
  const key = keyId === undefined ? undefined : await keys.find(keyId);
  return key !== undefined && timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(key, body)));
}
