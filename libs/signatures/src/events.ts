import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { itemRanges, readPointer } from '#libs/model';
import { isInBody, type Place, type Profile, signsPart } from '#libs/vendors';
import { contentfulSignedHeaders } from './canonical.js';
import type { Content } from './content.js';
import { type EventType, githubEventType } from './github.js';
import { identitiesOf } from './identity.js';
import { type Expectation, Fault, type InspectedEvent } from './inspection.js';
import { bounded, firstText, MAX_LABEL_LENGTH, type Message, textAt } from './places.js';
import { copyTraceContext } from './trace.js';

export const MAX_BATCH_ITEMS = 10_000;

const UNTYPED: EventType = { eventType: undefined, typeSigned: false };

function isSigned(profile: Profile, place: Place, headers: IncomingHttpHeaders): boolean {
  if (isInBody(place)) return profile.signsBody;
  return (
    signsPart(profile.scheme, 'contentful-request') && contentfulSignedHeaders(headers).includes(place.toLowerCase())
  );
}

function typeOf(profile: Profile, message: Message): EventType | Fault {
  const { type = [] } = profile;
  if (type === 'github-family') return githubEventType(message.data, textAt(message, 'X-GitHub-Event'));
  if ('joined' in type) {
    const parts = type.joined.map((place) => textAt(message, place));
    return parts.includes(undefined) ? UNTYPED : { eventType: parts.join('.').toUpperCase(), typeSigned: true };
  }
  for (const place of type) {
    const eventType = textAt(message, place);
    if (eventType !== undefined) return { eventType, typeSigned: isSigned(profile, place, message.headers) };
  }
  return UNTYPED;
}

function eventHeadersOf(profile: Profile, message: Message): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name of profile.eventHeaders) {
    const value = textAt(message, name);
    if (value !== undefined) headers[name] = value.slice(0, MAX_LABEL_LENGTH);
  }
  copyTraceContext(message.headers, headers);
  return headers;
}

/** A batch's items, each with its own bytes. Anything else is one event. */
function split({ batch }: Profile, content: Content): Content[] | Fault {
  const items = batch && readPointer(content.data, batch.key === undefined ? [] : [batch.key]);
  if (!Array.isArray(items)) return [content];
  if (items.length > MAX_BATCH_ITEMS)
    return new Fault('body_too_large', `the batch has more than ${MAX_BATCH_ITEMS} items`);
  return itemRanges(content.body, batch?.key).map(({ start, end }, index) => ({
    body: content.body.subarray(start, end),
    contentType: content.contentType,
    data: items[index],
  }));
}

export function eventsOf(
  { profile, upstreamConnectionId }: Expectation,
  requestHeaders: IncomingHttpHeaders,
  query: string | undefined,
  content: Content,
): { events: InspectedEvent[]; foreign: number } | Fault {
  const items = split(profile, content);
  if (items instanceof Fault) return items;
  const headers = eventHeadersOf(profile, { headers: requestHeaders });
  const events: InspectedEvent[] = [];
  for (const { body, contentType, data } of items) {
    const message = { headers: requestHeaders, data };
    const scoped = profile.broker && upstreamConnectionId !== null;
    if (scoped && firstText(message, profile.upstreamId) !== upstreamConnectionId) continue;
    const type = typeOf(profile, message);
    if (type instanceof Fault) return type;
    const id = firstText(message, profile.id);
    const bodySha256 = hash('sha256', body);
    events.push({
      body,
      bodySha256,
      contentType: bounded(contentType),
      deliveryId: bounded(id),
      eventType: bounded(type.eventType),
      typeSigned: type.typeSigned,
      identities: identitiesOf(profile, message, id, bodySha256),
      headers,
      query,
      data,
    });
  }
  return { events, foreign: items.length - events.length };
}
