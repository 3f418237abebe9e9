import { type Evidence, SetupError } from '#libs/model';
import { forward, type PreparedKey } from '#libs/signatures';
import type { Profile } from '#libs/vendors';
import { type Attempt, type Run, unsent } from '../attempt.js';
import type { Poster } from './poster.js';
import { withPath } from './sent.js';

/** Where and how runs are sent: an HTTP target, or the URL that `hookwell listen` forwards to. */
export interface Destination {
  url: URL;
  method: string;
  /** They win over the event's own. */
  headers?: Record<string, string>;
  timeoutMs: number;
  signer?: {
    profile: Profile;
    /** Whether the signed id is the vendor's delivery id. Otherwise it is the run's. */
    asVendor: boolean;
    keys(): (PreparedKey | string)[];
  };
}

type SentRun = Omit<Run, 'evidence'> & { evidence: Pick<Evidence, 'delivery_id' | 'event_type'> };

/** Makes one attempt's request, signs it and sends it. */
export function send(poster: Poster, destination: Destination, run: SentRun): Attempt {
  const { method, signer } = destination;
  const { runId, attempt, evidence, message } = run;
  const url = withPath(destination.url, message.path);
  try {
    const signed = forward(
      {
        url: url.href,
        method,
        query: message.query,
        body: message.body,
        headers: Object.assign({ 'user-agent': 'Hookwell' }, message.headers, destination.headers),
        runId,
        attempt,
        deliveryId: signer?.asVendor ? evidence.delivery_id : runId,
        eventType: evidence.event_type,
      },
      signer && { profile: signer.profile, secrets: signer.keys() },
    );
    const to = signed.url === url.href ? url : new URL(signed.url);
    return poster.post({ url: to, method, headers: signed.headers, body: signed.body }, destination.timeoutMs);
  } catch (error) {
    // Some schemes cannot sign every body, and that must fail only this run.
    return unsent(error instanceof SetupError ? error.message : 'the request could not be made');
  }
}
