import { randomUUID } from 'node:crypto';
import { compilePointer, isJsonObject, type JsonObject, stringifyJson } from '#libs/model';
import { isInBody, type Place, type Profile } from '#libs/vendors';
import { FORM_TYPE } from './forms.js';
import { githubSample } from './github.js';
import { firstText } from './places.js';
import { sign, type Signed } from './sign.js';

export interface SampleOptions {
  readonly url: string;
  readonly nowMs: number;
  readonly deliveryId?: string | undefined;
  /** By default the first that the profile lists. */
  readonly eventType?: string | undefined;
  /** The connection that a broker's event names. */
  readonly upstreamConnectionId?: string | null | undefined;
  /** More members for the event. */
  readonly extra?: JsonObject;
}

export interface Sample extends Signed {
  readonly deliveryId: string;
  readonly eventType: string;
}

function put(event: JsonObject, place: Place | undefined, value: string | undefined): void {
  if (place === undefined || value === undefined || !isInBody(place)) return;
  const steps = [...(compilePointer(place) ?? [])];
  const last = steps.pop() ?? '';
  let parent = event;
  for (const step of steps) {
    const child = parent[step];
    parent = parent[step] = isJsonObject(child) ? { ...child } : {};
  }
  parent[last] = value;
}

function sampleEvent(profile: Profile, options: SampleOptions, deliveryId: string, eventType: string): JsonObject {
  const { type = [] } = profile;
  const [identity] = profile.identity;
  const shape = type === 'github-family' ? githubSample(eventType) : {};
  const event: JsonObject = { ...shape, ...profile.sample, hookwell_sample: deliveryId, ...options.extra };
  if (identity?.by === 'fields') for (const place of identity.all) put(event, place, deliveryId);
  if (identity?.by === 'body' && firstText({ headers: {}, data: event }, identity.stamps) === undefined) {
    put(event, identity.stamps[0], new Date(options.nowMs).toISOString());
  }
  put(event, profile.id?.[0], deliveryId);
  put(event, profile.upstreamId?.[0], options.upstreamConnectionId ?? undefined);
  if (type === 'github-family') return event;
  if ('joined' in type) type.joined.forEach((place, index) => put(event, place, eventType.split('.')[index]));
  else put(event, type[0], eventType);
  return event;
}

/** A signed delivery of one new event, with its id and type where the vendor puts them. */
export function sampleDelivery(profile: Profile, secret: string, options: SampleOptions): Sample {
  const { url, nowMs, deliveryId = randomUUID(), eventType = profile.eventTypes[0] } = options;
  const event = sampleEvent(profile, options, deliveryId, eventType);
  let text: string;
  if (profile.sampleAsForm) {
    const fields = Object.entries(event).map(
      ([name, value]) => [name, typeof value === 'string' ? value : stringifyJson(value)] as [string, string],
    );
    text = new URLSearchParams(fields).toString();
  } else if (profile.batch && !profile.batch.updates) {
    text = stringifyJson(profile.batch.key === undefined ? [event] : { [profile.batch.key]: [event] });
  } else {
    text = stringifyJson(event);
  }
  const contentType = profile.sampleAsForm ? FORM_TYPE : undefined;
  const signed = sign(profile, secret, { url, body: Buffer.from(text), nowMs, deliveryId, eventType, contentType });
  for (const rule of profile.identity) if (rule.by === 'header-and-body') signed.headers[rule.header] = deliveryId;
  return { ...signed, deliveryId, eventType };
}
