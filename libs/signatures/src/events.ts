import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject } from '#libs/model';
import { isInBody, type Place, type Profile, signedPlaces, signsPart } from '#libs/vendors';
import { splitBatch } from './batches.js';
import { contentfulSignedHeaders } from './canonical.js';
import type { Content } from './content.js';
import { type EventType, githubEventType } from './github.js';
import { identitiesOf } from './identity.js';
import { type Expectation, Fault, type InspectedEvent } from './inspection.js';
import { withoutSecret } from './members.js';
import { bounded, firstText, MAX_LABEL_LENGTH, type Message, textAt } from './places.js';
import { holdsSecret } from './query.js';
import { copyTraceContext } from './trace.js';

/** With the longest query, it leaves a message on RUNS room for its own headers. */
const MAX_KEPT_HEADER_BYTES = 12 * 1024;

const UNTYPED: EventType = { eventType: undefined, typeSigned: false };

function isSigned(profile: Profile, place: Place, headers: IncomingHttpHeaders): boolean {
  if (isInBody(place)) return profile.signsBody || signedPlaces(profile.scheme).includes(place);
  return (
    signsPart(profile.scheme, 'contentful-request') && contentfulSignedHeaders(headers).includes(place.toLowerCase())
  );
}

function typeOf(profile: Profile, message: Message): EventType | Fault {
  const { type = [] } = profile;
  if (type === 'github-family') return githubEventType(message.data, textAt(message, 'X-GitHub-Event'));
  if ('joined' in type) {
    const parts = type.joined.map((place) => textAt(message, place));
    if (parts.includes(undefined)) return UNTYPED;
    const eventType = parts.join('.');
    return { eventType: type.upperCase ? eventType.toUpperCase() : eventType, typeSigned: profile.signsBody };
  }
  if ('memberBeside' in type) {
    const names = isJsonObject(message.data) ? Object.keys(message.data) : [];
    return { eventType: names.find((name) => name !== type.memberBeside), typeSigned: profile.signsBody };
  }
  for (const place of type) {
    const eventType = textAt(message, place);
    if (eventType !== undefined) return { eventType, typeSigned: isSigned(profile, place, message.headers) };
  }
  const implied = profile.impliedTypes?.find(({ at, is }) => {
    const text = at === undefined ? '' : textAt(message, at);
    return is === undefined ? text !== undefined : text === is;
  });
  return implied ? { eventType: implied.name, typeSigned: profile.signsBody } : UNTYPED;
}

function eventHeadersOf({ profile, keepHeaders, keys }: Expectation, message: Message): Record<string, string> | Fault {
  const headers: Record<string, string> = {};
  for (const name of profile.eventHeaders) {
    const value = textAt(message, name);
    if (value !== undefined) headers[name] = value.slice(0, MAX_LABEL_LENGTH);
  }
  let keptBytes = 0;
  for (const name of keepHeaders ?? []) {
    const value = message.headers[name.toLowerCase()];
    if (typeof value !== 'string' || holdsSecret(value, keys)) continue;
    // On RUNS, a byte that is not ASCII becomes six.
    keptBytes += value.replace(/[^ -~]/g, '%XX%XX').length;
    // One entry for each header, under the vendor's spelling where it is also an event header.
    headers[profile.eventHeaders.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name] = value;
  }
  if (keptBytes > MAX_KEPT_HEADER_BYTES) {
    return new Fault(
      'body_too_large',
      `the headers in keep_headers have more than ${MAX_KEPT_HEADER_BYTES} bytes in all`,
    );
  }
  copyTraceContext(message.headers, headers);
  return headers;
}

export function eventsOf(
  expectation: Expectation,
  requestHeaders: IncomingHttpHeaders,
  query: string | undefined,
  content: Content,
): { events: InspectedEvent[]; foreign: number } | Fault {
  const { profile, upstreamConnectionId } = expectation;
  const items = splitBatch(profile.batch, content);
  if (items instanceof Fault) return items;
  const headers = eventHeadersOf(expectation, { headers: requestHeaders });
  if (headers instanceof Fault) return headers;
  const events: InspectedEvent[] = [];
  for (const item of items) {
    const { body, contentType, data } = withoutSecret(profile, item);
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
      identities: identitiesOf(profile, message, { id, eventType: type.eventType, bodySha256 }),
      headers,
      query,
      data,
    });
  }
  return { events, foreign: items.length - events.length };
}
