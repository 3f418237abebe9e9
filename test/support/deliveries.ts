import {
  type Expectation,
  Fetcher,
  type IncomingRequest,
  inspect,
  inspectAsync,
  type InspectedEvent,
  type Inspection,
  newSigningPair,
  prepareKey,
  sign,
  type Unsigned,
} from '#libs/signatures';
import { findProfile, type Profile } from '#libs/vendors';

export interface Delivery {
  url: string;
  headers: Record<string, string>;
  body: Buffer;
  method?: string;
}

export function profileNamed(name: string): Profile {
  const profile = findProfile(name);
  if (!profile) throw new Error(`There is no profile ${name}.`);
  return profile;
}

/** The request that Node's server would make of a delivery. */
export function received({ url, headers, body, method = 'POST' }: Delivery): IncomingRequest {
  const lowered = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { method, target: url.replace(/^\w+:\/\/[^/]*/, ''), headers: Object.fromEntries(lowered), body };
}

export function expecting(profile: Profile, secret: string, url: string, more: Partial<Expectation> = {}): Expectation {
  const key = prepareKey(profile, secret);
  if (!key) throw new Error(`The secret does not suit ${profile.name}.`);
  const notificationUrl = url.split('?')[0] ?? null;
  return {
    profile,
    keys: [{ version: 'k1', key }],
    notificationUrl,
    upstreamConnectionId: null,
    maxBodyBytes: 262_144,
    ...more,
  };
}

export function inspectDelivery(
  profile: Profile,
  secret: string,
  delivery: Delivery,
  nowMs: number,
  more: Partial<Expectation> = {},
): Inspection {
  return inspect(expecting(profile, secret, delivery.url, more), received(delivery), nowMs);
}

/** For any profile. It fetches nothing: a test of fetched keys brings a fetcher of its own. */
export function inspectOffline(expectation: Expectation, delivery: Delivery, nowMs: number): Promise<Inspection> {
  return inspectAsync(
    expectation,
    received(delivery),
    nowMs,
    new Fetcher(() => Promise.reject(new Error('offline'))),
    '',
  );
}

export function eventsIn(inspection: Inspection): InspectedEvent[] {
  if (inspection.kind !== 'events') throw new Error(`Expected events, not ${JSON.stringify(inspection)}.`);
  return inspection.events;
}

/** Signs a body as the named vendor and inspects it, both at the same moment. */
export function inspectSigned(
  name: string,
  body: object | string,
  more: Partial<Unsigned & Expectation> = {},
): Inspection {
  const profile = profileNamed(name);
  const { secret, signingSecret } = newSigningPair(profile);
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  const nowMs = Date.now();
  const signed = sign(profile, signingSecret, { url: 'https://hooks.example.com/in', body: bytes, nowMs, ...more });
  return inspectDelivery(profile, secret, signed, nowMs, more);
}
