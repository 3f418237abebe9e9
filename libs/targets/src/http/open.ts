import isEqual from 'fast-deep-equal';
import { DEFAULT_RETRY_DELAYS_S, type HttpTarget } from '#libs/api/documents';
import { SECOND_MS } from '#libs/model';
import { prepareKey } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { type OpenTarget, unsent } from '../attempt.js';
import type { Opening } from '../opening.js';
import { type Destination, send } from './request.js';

function attemptOf(target: HttpTarget, { secrets, signing, poster }: Opening): OpenTarget['attempt'] {
  const profile = findProfile(target.sign_as ?? 'standard_webhooks');
  if (!profile) return () => unsent('sign_as names a profile that this version lacks');
  // A secret that is no key of this scheme stays text, for the signer to say what is wrong with it.
  const keys = signing.map(({ secret }) => prepareKey(profile, secret.reveal()) ?? secret.reveal());
  const destination: Destination = {
    url: new URL(target.url),
    method: 'POST',
    headers: JSON.parse(secrets.headers?.reveal() ?? '{}') as Record<string, string>,
    timeoutMs: target.timeout_s * SECOND_MS,
    signer: {
      profile,
      asVendor: target.sign_as !== null,
      keys: () => keys.filter((_, index) => (signing[index]!.notAfterMs ?? Infinity) > Date.now()),
    },
  };
  return (run) => send(poster, destination, run);
}

export function openHttp(target: HttpTarget, opening: Opening): OpenTarget {
  const retryDelaysS = isEqual(target.retry_delays_s, DEFAULT_RETRY_DELAYS_S) ? null : target.retry_delays_s;
  return { ratePerS: target.rate_per_s, retryDelaysS, attempt: attemptOf(target, opening) };
}
