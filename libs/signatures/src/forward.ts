import type { Profile } from '#libs/vendors';
import { formatTimestamp } from './freshness.js';
import { withQuery } from './query.js';
import { sign, type Signed, type SigningKey } from './sign.js';

/** A run on its way to a handler. */
export interface Forwarded {
  readonly url: string;
  readonly method?: string;
  /** The sender's query, which is added to `url` before signing. */
  readonly query?: string | null | undefined;
  readonly body: Buffer;
  /** `content-type`, the vendor's event headers, and any others. Of two with one name, the later counts. */
  readonly headers: Readonly<Record<string, string>>;
  readonly runId: string;
  readonly attempt: number;
  readonly deliveryId: string | null;
  readonly eventType: string | null;
}

function merged(...layers: Readonly<Record<string, string>>[]): Record<string, string> {
  const headers: Record<string, string> = {};
  const spellings = new Map<string, string>();
  for (const layer of layers) {
    for (const name in layer) {
      const key = name.toLowerCase();
      if (!spellings.has(key)) spellings.set(key, name);
      headers[spellings.get(key)!] = layer[name]!;
    }
  }
  return headers;
}

/** The request for one attempt, signed afresh if there is a signer. */
export function forward(run: Forwarded, signer?: { profile: Profile; secrets: readonly SigningKey[] }): Signed {
  const { body, headers } = run;
  const url = withQuery(run.url, run.query);
  const own = { 'Hookwell-Run-Id': run.runId, 'Hookwell-Attempt': String(run.attempt) };
  if (!signer) {
    // A handler drops repeats by this id, so it comes even without the signature that it belongs to.
    const stamp = { 'webhook-id': run.runId, 'webhook-timestamp': formatTimestamp('s', Date.now()) };
    return { url, body, headers: merged(headers, own, stamp) };
  }
  const signed = sign(signer.profile, signer.secrets, {
    url,
    method: run.method,
    body,
    nowMs: Date.now(),
    deliveryId: run.deliveryId ?? run.runId,
    eventType: run.eventType ?? undefined,
    contentType: headers['content-type'],
  });
  return { url: signed.url, body: signed.body, headers: merged(headers, own, signed.headers) };
}
