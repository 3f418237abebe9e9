import { type Profile, signsPart } from '#libs/vendors';
import { keysOfAccount } from './accounts.js';
import type { Addressed } from './canonical.js';
import { claimedIdOf } from './claimed-id.js';
import { type Content, inflate, isCompressed, readContent, readOuter } from './content.js';
import { eventsOf } from './events.js';
import type { Fetcher } from './fetcher.js';
import { boundaryOf, FORM_TYPE, isForm } from './forms.js';
import { checkFreshness } from './freshness.js';
import { EMPTY, openHandshake, signedHandshake, successReply } from './handshakes.js';
import {
  type ActiveKey,
  type Expectation,
  Fault,
  type IncomingRequest,
  type Inspection,
  type Refused,
} from './inspection.js';
import { partOfJwt } from './layers.js';
import { firstText, type Message, nameOf, queryOf, textAt } from './places.js';
import { keptQuery } from './query.js';
import { findSigner, offeredIn, signatureItems, signatureMissing, timestampText } from './signature.js';
import { findTokenSigner } from './tokens.js';
import { findVendorKey } from './vendor-keys.js';

/** JSON is slow to parse, and any stranger can send it. A form is quick to split, whatever its size. */
const MAX_UNVERIFIED_JSON_BYTES = 2 ** 20;

/** A request whose signature is still to be checked. */
interface Unverified {
  readonly kind: 'unverified';
  readonly request: Addressed;
  /** The signatures that it offers. */
  readonly items: string[];
  readonly compressed: boolean;
  /** Set where the scheme signs fields of the body. */
  readonly outer: Content | undefined;
}

/** Whether a profile needs `inspectAsync`: it verifies a JSON Web Token, or finds its key at the vendor. */
export function isAsync({ scheme }: Profile): boolean {
  return scheme.jwt !== undefined || scheme.keySource !== undefined;
}

/** Verifies a request's original bytes, and only then reads its events. No request makes it throw. */
export function inspect(expectation: Expectation, request: IncomingRequest, nowMs: number): Inspection {
  const { profile } = expectation;
  if (isAsync(profile)) throw new Error(`${profile.name} needs inspectAsync`);
  let fromVariant: Inspection | undefined;
  for (const variant of profile.variants) {
    if (signatureItems(variant.scheme, request).length === 0) continue;
    fromVariant = inspect({ ...expectation, profile: variant }, request, nowMs);
    if (fromVariant.kind !== 'refused' || fromVariant.verified) return fromVariant;
  }
  const opened = open(expectation, request);
  const inspection =
    opened.kind === 'unverified'
      ? read(expectation, opened, findSigner(expectation, opened.request, opened.items), nowMs)
      : opened;
  const lacksParts = inspection.kind === 'refused' && !inspection.verified && inspection.cause !== 'signature_mismatch';
  return fromVariant && lacksParts ? fromVariant : inspection;
}

/** As `inspect`, for any profile. `fetcher` belongs to the source, and `askedBy` names the request's address. */
export async function inspectAsync(
  expectation: Expectation,
  request: IncomingRequest,
  nowMs: number,
  fetcher: Fetcher,
  askedBy: string,
): Promise<Inspection> {
  const { profile } = expectation;
  if (!isAsync(profile)) return inspect(expectation, request, nowMs);
  const opened = open(expectation, request);
  if (opened.kind !== 'unverified') return opened;
  const signer = await awaitSigner(expectation, opened, nowMs, fetcher, askedBy);
  const inspection = read(expectation, opened, signer, nowMs);
  const { handshake } = profile;
  if (inspection.kind !== 'events' || typeof handshake !== 'object' || !('visit' in handshake)) return inspection;
  if (textAt(opened.request, handshake.when.at) !== handshake.when.is) return inspection;

  const url = textAt(opened.request, handshake.visit) ?? '';
  const visited = handshake.urls.test(url)
    ? await fetcher.get({ url, read: () => EMPTY }, nowMs)
    : new Fault('handshake_refused', `${nameOf(handshake.visit)} is not on the vendor's own host`);
  return visited instanceof Fault ? refusal(profile, visited, opened.request, true) : visited;
}

/** Reads a sample that Hookwell has just made itself, without asking who signed it or for which account. */
export function inspectOwnSample(expectation: Expectation, sample: IncomingRequest, nowMs: number): Inspection {
  const { profile, keys } = expectation;
  const opened = open(expectation, sample);
  const forAnyAccount = { ...expectation, profile: { ...profile, scheme: { ...profile.scheme, account: undefined } } };
  return opened.kind === 'unverified' ? read(forAnyAccount, opened, keys[0]!, nowMs) : opened;
}

/** Everything that comes before the signature. */
function open(expectation: Expectation, request: IncomingRequest): Unverified | Inspection {
  const { profile, notificationUrl } = expectation;
  const { method, target, headers, body } = request;
  const greeting = openHandshake(expectation, request);
  if (greeting) return greeting instanceof Fault ? refusal(profile, greeting, request, false) : greeting;
  const compressed = checkEnvelope(expectation, request) ?? isCompressed(profile, request);
  if (compressed instanceof Fault) return refusal(profile, compressed, request, false);

  const parseFirst = profile.signsFields || (signsPart(profile.scheme, 'twilio-request') && isForm(request));
  const outer = parseFirst ? readUnverified(profile, request) : undefined;
  if (outer instanceof Fault) {
    return refusal(
      profile,
      new Fault('signature_missing', `${outer.detail}, so it cannot be verified`),
      request,
      false,
    );
  }
  const url = profile.signsUrl ? (notificationUrl ?? '') + queryOf(target) : '';
  const addressed: Addressed = { method, target, headers, body, url, data: outer?.data };
  return {
    kind: 'unverified',
    request: addressed,
    items: signatureItems(profile.scheme, addressed),
    compressed,
    outer,
  };
}

/** The account is compared first, so that a request for somebody else's fetches nothing. */
async function awaitSigner(
  expectation: Expectation,
  { request, items }: Unverified,
  nowMs: number,
  fetcher: Fetcher,
  askedBy: string,
): Promise<ActiveKey | Fault> {
  const { profile } = expectation;
  const { scheme } = profile;
  const [offered] = offeredIn(scheme, items);
  if (offered === undefined) return signatureMissing(profile);
  const token = scheme.jwt ? offered : '';
  const own = keysOfAccount(scheme, expectation.keys, token ? { headers: {}, data: partOfJwt(token, 1) } : request);
  if (own instanceof Fault) return own;

  let keys = own;
  if (scheme.keySource && own[0]) {
    const material = await findVendorKey(scheme.keySource, {
      fetcher,
      askedBy,
      request,
      token,
      account: own[0].key.account!(),
      nowMs,
    });
    if (material instanceof Fault) return material;
    keys = own.map(({ version, key }) => ({ version, key: { ...key, material } }));
  }
  return scheme.jwt
    ? findTokenSigner({ ...expectation, keys }, request, token, nowMs)
    : findSigner({ ...expectation, keys }, request, items);
}

/** Everything that comes after the signature. */
function read(expectation: Expectation, unverified: Unverified, signer: ActiveKey | Fault, nowMs: number): Inspection {
  const { profile, maxBodyBytes } = expectation;
  const { request, items, compressed, outer } = unverified;
  const { target, headers, body } = request;
  let message: Message = { headers, body };
  if (signer instanceof Fault) return refusal(profile, signer, message, false);
  const refuse = (fault: Fault): Refused => refusal(profile, fault, message, true);

  const plain = compressed ? inflate(body, maxBodyBytes) : body;
  if (plain instanceof Fault) return refuse(plain);
  const content = readContent(profile, eventCarrier(profile, request, plain), outer);
  message = { headers, target, data: content instanceof Fault ? undefined : content.data };
  const fault = checkHeaders(profile, message, items, nowMs, content);
  if (fault) return refuse(fault);
  if (content instanceof Fault) return refuse(content);
  const contradiction = checkBody(expectation, message);
  const { testHeader } = profile.scheme.account ?? {};
  if (contradiction) return testHeader && textAt(message, testHeader) === 'true' ? EMPTY : refuse(contradiction);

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

/** What a right signature leaves open. Where the key is fetched, the account has been compared already. */
function checkBody({ profile: { scheme }, keys }: Expectation, message: Message): Fault | undefined {
  const own = scheme.keySource ? keys : keysOfAccount(scheme, keys, message);
  if (own instanceof Fault) return own;
  if (!scheme.repeated) return undefined;
  const { signed, inBody } = scheme.repeated;
  const value = textAt(message, signed)?.toLowerCase();
  if (value === undefined || value === (textAt(message, inBody)?.toLowerCase() ?? value)) return undefined;
  return new Fault('signature_mismatch', `${nameOf(inBody)} is not the value of ${nameOf(signed)}, which is signed`);
}

function checkEnvelope({ profile, maxBodyBytes }: Expectation, { method, body }: IncomingRequest): Fault | undefined {
  if (!profile.methods.includes(method)) {
    return new Fault('method_not_allowed', `this URL takes signed ${profile.methods.join(', ')} requests`);
  }
  if (body.length <= maxBodyBytes) return undefined;
  return new Fault('body_too_large', `the body is larger than ${maxBodyBytes} bytes`);
}

function readUnverified(profile: Profile, request: IncomingRequest): Content | Fault {
  if (request.body.length <= MAX_UNVERIFIED_JSON_BYTES || isForm(request) || boundaryOf(request)) {
    return readOuter(profile, request);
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
  const claimedId = claimedIdOf(profile, message);
  const refused: Refused = {
    kind: 'refused',
    status: profile.refusalStatuses?.[status] ?? status,
    cause,
    detail,
    claimedId,
    verified,
  };
  return profile.bareRefusals ? { ...refused, reply: { status, body: '' } } : refused;
}
