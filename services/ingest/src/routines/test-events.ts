import type { RoutineEntity } from '#libs/config';
import { type Delivery, deliveryOf } from '#libs/messages';
import {
  accept,
  compilePointer,
  type Decision,
  eventData,
  type Example,
  exampleOf,
  exampleType,
  envelopeOf,
  isJsonObject,
  type JsonValue,
  NEEDS_BODY,
  parseJsonText,
  readPointer,
  reasonInWords,
  type Refusal,
  refuse,
  type RoutedEvent,
  type Source,
  whyIgnored,
} from '#libs/model';
import {
  type IncomingRequest,
  inspectOwnSample,
  newSigningPair,
  prepareKey,
  sampleDelivery,
  sign,
  type Signed,
} from '#libs/signatures';
import { isInBody, type Place, type Profile, sampleMethod } from '#libs/vendors';
import type { Caller } from '../admission/admitter.js';
import type { Endpoint } from '../subscriptions/endpoints.js';
import { judge, PROFILE } from './judge.js';
import type { RoutineKey } from './keys.js';

/** For the schemes that sign the URL. Nothing is sent to it. */
const NOWHERE = 'https://hookwell.invalid/';

function urlWith({ query }: Example): string {
  return query === undefined ? NOWHERE : `${NOWHERE}?${query}`;
}

function asReceived({ url, headers, body }: Signed, example: Example, method: string = 'POST'): IncomingRequest {
  const lowered = Object.entries({ ...example.headers, ...headers }).map(([name, value]) => [
    name.toLowerCase(),
    value,
  ]);
  return { method, target: url, headers: Object.fromEntries(lowered) as Record<string, string>, body };
}

/** With the user's body, only its headers and query are made up, as far as the filters ask for any. */
function exampleFor(source: Source, { filters, trigger }: RoutineEntity, body: string | undefined): Decision<Example> {
  const parsed = body === undefined ? undefined : parseJsonText(body);
  if (parsed && !parsed.ok) return refuse('invalid', `body ${parsed.detail}`);
  const data = parsed && eventData(source, parsed.value);
  const example = exampleOf(filters, data);
  // A schedule ignores its filters, and the user's body is refused later, by the filter that it fails.
  if (example || parsed || trigger.type === 'schedule') return accept(example ?? { data: data ?? {}, headers: {} });
  return refuse('conflict', NEEDS_BODY);
}

/** Judges the event as it came out of the verifier, whether or not the routine is paused. */
function mismatch(routine: RoutineEntity, event: RoutedEvent, body: string | undefined): Refusal | undefined {
  const skip = whyIgnored(routine, event);
  return skip && refuse('conflict', body === undefined ? NEEDS_BODY : `body would be ignored: ${reasonInWords(skip)}`);
}

/** Making an RSA key blocks the gateway for a moment, so each profile gets one pair. */
const PAIRS = new WeakMap<Profile, ReturnType<typeof newSigningPair>>();

/** A key for test events, where there is no real one that Hookwell could sign with. Nothing else trusts it. */
function passingKey(profile: Profile): { version: string; key: RoutineKey['key']; signingSecret: string } {
  if (!PAIRS.has(profile)) PAIRS.set(profile, newSigningPair(profile));
  const { secret, signingSecret } = PAIRS.get(profile)!;
  return { version: 'test', key: prepareKey(profile, secret)!, signingSecret };
}

/** Signed, then judged as a request to the routine's URL is. */
export function ownTestEvent(
  caller: Caller,
  routine: RoutineEntity,
  real: RoutineKey | undefined,
  body: string | undefined,
  nowMs: number,
): Decision<Delivery> {
  const made = exampleFor(caller.source, routine, body);
  if (!made.ok) return made;
  const example = made.value;
  const key = real ? { ...real, signingSecret: real.secret.reveal() } : passingKey(PROFILE);
  const unsigned = { url: urlWith(example), body: Buffer.from(body ?? envelopeOf(routine, example.data)), nowMs };
  const judged = judge(caller, routine, key, asReceived(sign(PROFILE, key.signingSecret, unsigned), example), nowMs);
  if ('cause' in judged) return refuse(judged.status === 413 ? 'too_large' : 'invalid', judged.detail);
  const { event_type: eventType, headers, query } = judged.fact;
  return (
    mismatch(routine, { eventType, data: example.data, body: judged.body, headers, query }, body) ??
    accept({ ...judged, fact: { ...judged.fact, trust: 'test' } })
  );
}

/** What the filters want at one of the vendor's own places, which a sample would otherwise fill in. */
function wantedAt({ data, headers }: Example, [place = '']: readonly Place[] = []): string | undefined {
  const wanted: JsonValue | undefined = isInBody(place)
    ? readPointer(data, compilePointer(place) ?? [])
    : Object.entries(headers).find(([name]) => name.toLowerCase() === place.toLowerCase())?.[1];
  return typeof wanted === 'string' ? wanted : undefined;
}

/** The type that the filters ask for, then one that the routine names in full, then a well-known one that fits. */
function vendorType(routine: RoutineEntity, { type = [], eventTypes }: Profile, example: Example): string | undefined {
  const places = type === 'github-family' ? ['X-GitHub-Event'] : 'joined' in type || 'memberBeside' in type ? [] : type;
  const listed = (routine.trigger.type === 'subscription' && routine.trigger.event_types) || [];
  const named = listed.filter((pattern) => !pattern.includes('*'));
  return exampleType(routine, [wantedAt(example, places) ?? [], named, eventTypes].flat());
}

/**
 * The user's body, or a sample in the vendor's shape, for this routine alone. It leaves no marker that a real event
 * could meet.
 */
export function vendorTestEvent(
  caller: Caller,
  routine: RoutineEntity,
  { profile, connection, maxBodyBytes }: Endpoint,
  body: string | undefined,
  nowMs: number,
): Decision<Delivery> {
  const made = exampleFor(caller.source, routine, body);
  if (!made.ok) return made;
  const example = made.value;
  const key = passingKey(profile);
  const { upstream_connection_id: upstreamConnectionId, keep_headers: keepHeaders } = connection;
  const options = {
    method: sampleMethod(profile),
    url: urlWith(example),
    nowMs,
    deliveryId: wantedAt(example, profile.id),
    eventType: vendorType(routine, profile, example),
    upstreamConnectionId,
    extra: isJsonObject(example.data) ? example.data : {},
  };
  const signed =
    body === undefined
      ? sampleDelivery(profile, key.signingSecret, options)
      : sign(profile, key.signingSecret, { ...options, body: Buffer.from(body) });
  const expectation = {
    profile,
    keys: [key],
    notificationUrl: NOWHERE,
    upstreamConnectionId,
    maxBodyBytes,
    keepHeaders,
  };
  const inspection = inspectOwnSample(expectation, asReceived(signed, example, options.method), nowMs);
  const [event] = inspection.kind === 'events' ? inspection.events : [];
  if (!event) {
    const why = inspection.kind === 'refused' ? `: ${inspection.detail}` : '';
    return refuse('conflict', body === undefined ? NEEDS_BODY : `body is not an event from ${profile.title}${why}`);
  }
  const proof = { signature_profile: profile.name, key_version: null, trust: 'test' } as const;
  return (
    mismatch(routine, event, body) ?? accept(deliveryOf(caller, proof, { ...event, identities: [] }, [routine], false))
  );
}
