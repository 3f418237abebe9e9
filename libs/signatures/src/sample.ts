import { randomUUID } from 'node:crypto';
import { type JsonObject, type JsonValue, stringifyJson } from '#libs/model';
import type { Profile } from '#libs/vendors';
import { FORM_TYPE } from './forms.js';
import { githubSample } from './github.js';
import { encodeLayers } from './layers.js';
import { firstText, put } from './places.js';
import { sign, type Signed } from './sign.js';

export interface SampleOptions {
  readonly url: string;
  readonly nowMs: number;
  /** By default POST. */
  readonly method?: string | undefined;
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

function sampleEvent(profile: Profile, options: SampleOptions, deliveryId: string, eventType: string): JsonObject {
  const { type = [] } = profile;
  const [identity] = profile.identity;
  const shape = type === 'github-family' ? githubSample(eventType) : 'memberBeside' in type ? { [eventType]: {} } : {};
  const event: JsonObject = { ...shape, ...profile.sample, hookwell_sample: deliveryId, ...options.extra };
  if (identity?.by === 'fields') for (const place of identity.all) put(event, place, deliveryId);
  if (identity?.by === 'body' && firstText({ headers: {}, data: event }, identity.stamps) === undefined) {
    put(event, identity.stamps[0], new Date(options.nowMs).toISOString());
  }
  put(event, profile.id?.[0], deliveryId);
  put(event, profile.upstreamId?.[0], options.upstreamConnectionId ?? undefined);
  if (type === 'github-family' || 'memberBeside' in type) return event;
  if ('joined' in type) {
    const parts = eventType.split('.');
    // The first value takes any dots that are left over.
    const first = parts.splice(0, Math.max(1, parts.length - type.joined.length + 1)).join('.');
    type.joined.forEach((place, index) => put(event, place, [first, ...parts][index]));
  } else put(event, type[0], eventType);
  return event;
}

function sampleText({ layers = [], batch, sampleAsForm, payloadField }: Profile, event: JsonObject): string {
  let data: JsonValue = encodeLayers(layers, event);
  if (batch && !batch.updates) {
    data = (batch.key?.split('/') ?? []).reduceRight<JsonValue>((inner, key) => ({ [key]: inner }), [data]);
  }
  if (!sampleAsForm) return stringifyJson(data);
  const fields = Object.entries(payloadField ? { [payloadField]: data } : (data as JsonObject));
  return new URLSearchParams(
    fields.map(([name, value]): [string, string] => [name, typeof value === 'string' ? value : stringifyJson(value)]),
  ).toString();
}

/** A signed delivery of one new event, with its id and type where the vendor puts them. */
export function sampleDelivery(profile: Profile, secret: string, options: SampleOptions): Sample {
  const { url, method, nowMs, deliveryId = randomUUID(), eventType = profile.eventTypes[0] } = options;
  const text = sampleText(profile, sampleEvent(profile, options, deliveryId, eventType));
  const contentType = profile.sampleAsForm ? FORM_TYPE : undefined;
  const signed = sign(profile, secret, {
    url,
    method,
    body: Buffer.from(text),
    nowMs,
    deliveryId,
    eventType,
    contentType,
  });
  for (const rule of profile.identity) if (rule.by === 'header-and-body') signed.headers[rule.header] = deliveryId;
  return { ...signed, deliveryId, eventType };
}
