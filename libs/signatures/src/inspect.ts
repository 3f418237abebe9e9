import { isInBody, type Profile, signsPart } from '#libs/vendors';
import type { Addressed } from './canonical.js';
import { type Content, inflate, isCompressed, readContent } from './content.js';
import { eventsOf } from './events.js';
import { boundaryOf, FORM_TYPE, isForm } from './forms.js';
import { checkFreshness } from './freshness.js';
import { openHandshake, signedHandshake, successReply } from './handshakes.js';
import { type Expectation, Fault, type IncomingRequest, type Inspection, type Refused } from './inspection.js';
import { bounded, firstText, type Message, nameOf } from './places.js';
import { keptQuery, queryOf } from './query.js';
import { findSigner, signatureItems, timestampText } from './signature.js';

/** JSON is slow to parse, and any stranger can send it. A form is quick to split, whatever its size. */
const MAX_UNVERIFIED_JSON_BYTES = 2 ** 20;

/** Verifies a request's original bytes, and only then reads its events. It never throws. */
export function inspect(expectation: Expectation, request: IncomingRequest, nowMs: number): Inspection {
  const { profile, notificationUrl, maxBodyBytes } = expectation;
  const { method, target, headers, body } = request;
  let message: Message = request;
  let verified = false;
  const refuse = (fault: Fault): Refused => refusal(profile, fault, message, verified);

  const greeting = openHandshake(expectation, request);
  if (greeting) return greeting instanceof Fault ? refuse(greeting) : greeting;
  const compressed = checkEnvelope(expectation, request) ?? isCompressed(profile, request);
  if (compressed instanceof Fault) return refuse(compressed);

  const early = signsFields(profile, request) ? readUnverified(profile, request) : undefined;
  if (early instanceof Fault)
    return refuse(new Fault('signature_missing', `${early.detail}, so it cannot be verified`));
  const url = profile.signsUrl ? (notificationUrl ?? '') + queryOf(target) : '';
  const addressed: Addressed = { method, target, headers, body, url, data: early?.data };
  const items = signatureItems(profile.scheme, addressed);
  const signer = findSigner(expectation, addressed, items);
  if (signer instanceof Fault) return refuse(signer);
  verified = true;

  const plain = compressed ? inflate(body, maxBodyBytes) : body;
  if (plain instanceof Fault) return refuse(plain);
  const content = early ?? readContent(profile, eventCarrier(profile, request, plain));
  message = { headers, data: content instanceof Fault ? undefined : content.data };
  const fault = checkHeaders(profile, message, items, nowMs, content);
  if (fault) return refuse(fault);
  if (content instanceof Fault) return refuse(content);

  const handshake = signedHandshake(profile, content.data, signer.key);
  if (handshake) return handshake instanceof Fault ? refuse(handshake) : handshake;
  const query = keptQuery(target, expectation.keys);
  if (query instanceof Fault) return refuse(query);
  const found = eventsOf(expectation, headers, query, content);
  if (found instanceof Fault) return refuse(found);
  const { events, foreign } = found;
  const reply = successReply(profile, content.data);
  return { kind: 'events', keyVersion: signer.version, trust: profile.trust, events, foreign, reply };
}

function checkEnvelope({ profile, maxBodyBytes }: Expectation, { method, body }: IncomingRequest): Fault | undefined {
  if (!profile.methods.includes(method)) {
    return new Fault('method_not_allowed', `this URL takes signed ${profile.methods.join(', ')} requests`);
  }
  if (body.length <= maxBodyBytes) return undefined;
  return new Fault('body_too_large', `the body is larger than ${maxBodyBytes} bytes`);
}

/** Whether the body has to be parsed in order to verify it. */
function signsFields({ scheme }: Profile, request: IncomingRequest): boolean {
  return isInBody(scheme.signature.at[0]) || (signsPart(scheme, 'twilio-request') && isForm(request));
}

function readUnverified(profile: Profile, request: IncomingRequest): Content | Fault {
  if (request.body.length <= MAX_UNVERIFIED_JSON_BYTES || isForm(request) || boundaryOf(request)) {
    return readContent(profile, request);
  }
  return new Fault('body_too_large', `the body is no form and is larger than ${MAX_UNVERIFIED_JSON_BYTES} bytes`);
}

/** Twilio's GET has its event in the signed query, which would be lost with the URL. */
function eventCarrier(profile: Profile, request: IncomingRequest, body: Buffer): IncomingRequest {
  if (request.method === 'GET' && body.length === 0 && signsPart(profile.scheme, 'twilio-request')) {
    return { ...request, headers: { 'content-type': FORM_TYPE }, body: Buffer.from(queryOf(request.target).slice(1)) };
  }
  return body === request.body ? request : { ...request, body };
}

function checkHeaders(
  { scheme, id, idShape }: Profile,
  message: Message,
  items: string[],
  nowMs: number,
  content: Content | Fault,
): Fault | undefined {
  if (idShape && !idShape.pattern.test(firstText(message, id) ?? '')) {
    return new Fault('header_invalid', `${nameOf(id?.[0] ?? '')} must be ${idShape.words}`);
  }
  const timestamp = timestampText(scheme, message, items);
  // A time inside a body that cannot be read is the body's fault.
  return timestamp === undefined && content instanceof Fault ? content : checkFreshness(scheme, timestamp, nowMs);
}

function refusal(profile: Profile, { status, cause, detail }: Fault, message: Message, verified: boolean): Refused {
  const claimedId = bounded(firstText(message, profile.id));
  const refused: Refused = { kind: 'refused', status, cause, detail, claimedId, verified };
  return profile.bareRefusals ? { ...refused, reply: { status, body: '' } } : refused;
}
