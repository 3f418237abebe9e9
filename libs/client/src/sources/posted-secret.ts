import { base64 } from '@scure/base';
import { CURVE } from '../../../secrets/src/index.js';
import { open } from '../../../secrets/src/open.js';
import type { ApiClient } from '../client.js';

const ASK_EVERY_MS = 250;

/**
 * Waits, until `signal` aborts, for a vendor that posts its secret to the URL. The gateway listens only while this
 * asks, and seals the secret to a key pair that never leaves this call, so the control plane passes it on unread.
 * `onListening` is called once, when the vendor can be given the URL.
 */
export async function awaitPostedSecret(
  client: ApiClient,
  at: { connection_id: string; subscription_id: string },
  { signal, onListening }: { signal: AbortSignal; onListening: () => void },
): Promise<string> {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(CURVE, false, ['deriveBits']);
  const der = base64.encode(new Uint8Array(await crypto.subtle.exportKey('spki', publicKey)));
  const body = { public_key: `-----BEGIN PUBLIC KEY-----\n${der}\n-----END PUBLIC KEY-----\n` };
  for (let asked = 0; ; asked++) {
    const { sealed_secret } = await client.call('captureSecret', { ...at, body, signal });
    const secret = sealed_secret && (await open(privateKey, client.options.workspaceId, sealed_secret));
    if (secret) return secret.reveal();
    if (asked === 0) onListening();
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
  }
}
