import type { RoutineEntity } from '#libs/config';
import {
  accept,
  compilePointer,
  type Decision,
  isJsonObject,
  type JsonValue,
  matchingData,
  matchingEnvelope,
  readPointer,
  refuse,
  whyIgnored,
} from '#libs/model';
import {
  type IncomingRequest,
  inspect,
  newSigningPair,
  prepareKey,
  sampleDelivery,
  sign,
  type Signed,
} from '#libs/signatures';
import { isInBody, type Place, type Profile } from '#libs/vendors';
import { type Delivery, deliveryOf } from '../admission/delivery.js';
import type { Caller } from '../admission/admitter.js';
import type { Endpoint } from '../subscriptions/endpoints.js';
import { judge, PROFILE } from './judge.js';
import type { RoutineKey } from './keys.js';

/** For the schemes that sign the URL. Nothing is sent to it. */
const NOWHERE = 'https://hookwell.invalid/';

function asReceived({ url, headers, body }: Signed): IncomingRequest {
  const lowered = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { method: 'POST', target: url, headers: Object.fromEntries(lowered), body };
}

/** A key for one test event, where there is no real one that Hookwell could sign with. */
function passingKey(profile: Profile): { version: string; key: RoutineKey['key']; signingSecret: string } {
  const { secret, signingSecret } = newSigningPair(profile);
  return { version: 'test', key: prepareKey(profile, secret)!, signingSecret };
}

/** Signed, then judged as a request to the routine's URL is. */
export function ownTestEvent(
  caller: Caller,
  routine: RoutineEntity,
  real: RoutineKey | undefined,
  nowMs: number,
): Decision<Delivery> {
  const envelope = matchingEnvelope(routine);
  if (!envelope.ok) return envelope;
  const key = real ? { ...real, signingSecret: real.secret.reveal() } : passingKey(PROFILE);
  const unsigned = { url: NOWHERE, body: Buffer.from(envelope.value), nowMs };
  const judged = judge(caller, routine, key, asReceived(sign(PROFILE, key.signingSecret, unsigned)), nowMs);
  if ('cause' in judged) return refuse(judged.status === 413 ? 'too_large' : 'conflict', judged.detail);
  return accept({ ...judged, fact: { ...judged.fact, trust: 'test' } });
}

/** What the filters want at one of the vendor's own places, which a sample would otherwise fill in. */
function wantedAt(data: JsonValue, places: readonly Place[] = []): string | undefined {
  const [place = ''] = places;
  const wanted = isInBody(place) ? readPointer(data, compilePointer(place) ?? []) : undefined;
  return typeof wanted === 'string' ? wanted : undefined;
}

/** A sample in the vendor's shape, for this routine alone. It leaves no marker that a real event could meet. */
export function vendorTestEvent(
  caller: Caller,
  routine: RoutineEntity,
  { profile, connection, maxBodyBytes }: Endpoint,
  nowMs: number,
): Decision<Delivery> {
  const data = matchingData(routine.filters);
  if (!data.ok) return data;
  const listed = routine.trigger.type === 'subscription' ? routine.trigger.event_types : null;
  const inFilters = wantedAt(data.value, Array.isArray(profile.type) ? profile.type : []);
  const key = passingKey(profile);
  const upstreamConnectionId = connection.upstream_connection_id;
  const sample = sampleDelivery(profile, key.signingSecret, {
    url: NOWHERE,
    nowMs,
    deliveryId: wantedAt(data.value, profile.id),
    eventType: routine.event_type ?? inFilters ?? listed?.[0],
    upstreamConnectionId,
    extra: isJsonObject(data.value) ? data.value : {},
  });
  const expectation = { profile, keys: [key], notificationUrl: NOWHERE, upstreamConnectionId, maxBodyBytes };
  const inspection = inspect(expectation, asReceived(sample), nowMs);
  const [event] = inspection.kind === 'events' ? inspection.events : [];
  if (!event || whyIgnored(routine, event)) {
    return refuse('conflict', `no sample of ${profile.title}'s events has this routine's type and filters`);
  }
  const proof = { signature_profile: profile.name, key_version: null, trust: 'test' } as const;
  return accept(deliveryOf(caller, proof, { ...event, identities: [] }, [routine], false));
}
