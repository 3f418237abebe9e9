import { formatInstant, newId } from '#libs/model';
import { CLOCK_ALLOWANCE_MS, MAX_KEY_LIFE_MS } from '../minted-key.js';
import type { EncryptedCredential, WebhookKey } from './subscription.js';

/** A key that lasts as long as a key may, and starts after the one that it replaces. */
export function newKey(credential: EncryptedCredential, nowMs: number, replaces?: { not_before: string }): WebhookKey {
  const startMs = Math.max(nowMs - CLOCK_ALLOWANCE_MS, replaces ? Date.parse(replaces.not_before) + 1 : 0);
  return {
    version: newId('key', nowMs),
    credential,
    not_before: formatInstant(startMs),
    not_after: formatInstant(startMs + MAX_KEY_LIFE_MS),
  };
}
