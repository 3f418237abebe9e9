import { createPrivateKey, generateKeyPairSync, hash, randomBytes, randomUUID, sign as signBytes } from 'node:crypto';
import {
  isJsonObject,
  type JsonObject,
  type JsonValue,
  parseJson,
  SECOND_MS,
  SetupError,
  stringifyJson,
} from '#libs/model';
import {
  hasSharedSecret,
  isInBody,
  isInHeader,
  isInQuery,
  type JwtRule,
  keyShape,
  newSecret,
  type Place,
  type Profile,
  signedPlaces,
  signsPart,
  USUAL_WINDOW_S,
  WHOLE_BODY,
} from '#libs/vendors';
import { batchItems } from './batches.js';
import { type Addressed, CONTENTFUL_LIST } from './canonical.js';
import { readOuter } from './content.js';
import { FORM_TYPE, isForm, parseForm, withFields } from './forms.js';
import { formatTimestamp } from './freshness.js';
import { Fault } from './inspection.js';
import { type PreparedKey, prepareKey } from './keys.js';
import { withMember } from './members.js';
import { put, queryOf, textAt } from './places.js';
import { digestOf, joined, type Pieces, sharedSignature, signedBytesOf, type Stamp } from './signed-bytes.js';
import { urlClaim } from './tokens.js';

export interface Unsigned {
  readonly url: string;
  /** By default POST. */
  readonly method?: string | undefined;
  readonly body: Buffer;
  readonly nowMs: number;
  /** These two go into headers where the vendor puts them there. An id is made up where none is given. */
  readonly deliveryId?: string | undefined;
  readonly eventType?: string | undefined;
  /** By default JSON. */
  readonly contentType?: string | undefined;
}

/** The body differs from the one given only where the scheme keeps its time or signature inside it. */
export interface Signed {
  readonly url: string;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

/** Whoever signs often prepares a shared secret once. */
export type SigningKey = string | PreparedKey;

/** The secret that a subscription stores and the one that signs. They differ only for a public-key scheme. */
export function newSigningPair(profile: Profile): { secret: string; signingSecret: string } {
  if (hasSharedSecret(profile.scheme)) {
    const secret = newSecret(profile);
    return { secret, signingSecret: secret };
  }
  const { algorithm, key, keySource, account } = profile.scheme;
  const edwards = algorithm === 'ed25519';
  const pair = edwards
    ? generateKeyPairSync('ed25519')
    : algorithm === 'ecdsa-sha256'
      ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
      : generateKeyPairSync('rsa', { modulusLength: 2048 });
  const der = pair.publicKey.export({ format: 'der', type: 'spki' });
  const publicKey = edwards ? der.subarray(-32).toString(key === 'base64' ? key : 'hex') : der.toString('base64');
  return {
    secret: keySource ? account!.example : account ? `${account.example} ${publicKey}` : publicKey,
    signingSecret: pair.privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(),
  };
}

/**
 * Signs as the vendor does. A public-key scheme takes the private key, in PEM. Of several secrets, all sign where the
 * scheme has a list of signatures, and otherwise the first.
 */
export function sign(profile: Profile, secrets: string | readonly SigningKey[], given: Unsigned): Signed {
  const unsigned = asFormIfNeeded(profile, given);
  const { scheme } = profile;
  const { signature, timestamp } = scheme;
  const [place] = signature.at;
  const stamp: Stamp = {
    id: isInBody(place) ? randomBytes(25).toString('hex') : headerText(unsigned.deliveryId ?? randomUUID()),
    timestamp: timestamp ? formatTimestamp(timestamp.unit, unsigned.nowMs) : '',
  };
  const headers = unsignedHeaders(profile, unsigned, stamp);
  const request = addressed(profile, unsigned, headers, stamp);
  const signers = typeof secrets === 'string' ? [secrets] : secrets.slice(0, signature.separator ? undefined : 1);
  const valueFor = (subject: Addressed): string => {
    const prefix = signature.prefix ?? '';
    if (scheme.jwt) return prefix + tokenOf(profile, signers[0]!, claimsOf(scheme.jwt, subject, place, unsigned.nowMs));
    const readings = signedBytesOf(scheme, subject, stamp);
    if (readings instanceof Fault) throw new SetupError(`Cannot sign as ${profile.name}: ${readings.detail}.`);
    return signers.map((secret) => prefix + signatureOf(profile, secret, readings[0] ?? [])).join(signature.separator);
  };
  const { url, body } = request;
  if (isInBody(place)) return { url, headers, body: signInBody(profile, request, stamp, valueFor) };
  if (isInQuery(place)) return { url: withParameter(url, place, valueFor(request)), headers, body };

  const timeItem = timestamp && 'item' in timestamp.at ? timestamp.at.item + stamp.timestamp + signature.separator : '';
  headers[profile.spec.header] = timeItem + valueFor(request);
  return { url, headers, body };
}

/** Where only a form can be signed, any other body becomes a form's one field. An item of a batch becomes a batch again. */
function asFormIfNeeded({ scheme, batch, payloadField = 'payload' }: Profile, unsigned: Unsigned): Unsigned {
  if (!signsPart(scheme, 'sorted-form') && !signsPart(scheme, 'plivo-request')) return unsigned;
  if (isForm({ headers: { 'content-type': unsigned.contentType }, body: unsigned.body })) return unsigned;
  const text = unsigned.body.toString();
  const form = new URLSearchParams({ [payloadField]: batch && !text.trimStart().startsWith('[') ? `[${text}]` : text });
  return { ...unsigned, body: Buffer.from(form.toString()), contentType: FORM_TYPE };
}

function signatureOf(profile: Profile, secret: SigningKey, pieces: Pieces): string {
  const { scheme } = profile;
  const { encoding, upperCase } = scheme.signature;
  if (typeof secret === 'string' && !hasSharedSecret(scheme)) {
    const key = createPrivateKey(secret);
    const dsaEncoding = scheme.jwt ? 'ieee-p1363' : 'der';
    const bytes = signBytes(digestOf(scheme.algorithm, { material: key }), joined(pieces), { key, dsaEncoding });
    return bytes.toString(encoding === 'text' ? 'base64' : encoding);
  }
  const key = typeof secret === 'string' ? prepareKey(profile, secret) : secret;
  if (key?.material.type !== 'secret') {
    throw new SetupError(`Signing as ${profile.name} takes a shared secret: ${keyShape(profile)}, and no public key.`);
  }
  const signature = sharedSignature(scheme, scheme.algorithm, key, pieces);
  return upperCase ? signature.toUpperCase() : signature;
}

/** A token that lies in the body is the event, so its claims are the body that was given. */
function claimsOf(rule: JwtRule, { url, body }: Addressed, place: Place, nowMs: number): JsonValue {
  if (isInBody(place)) {
    const parsed = parseJson(body);
    return parsed.ok ? parsed.value : {};
  }
  const iat = Math.floor(nowMs / SECOND_MS);
  return {
    ...rule.claims,
    ...(rule.issuers && { iss: rule.issuers[0] }),
    ...(rule.life === 'exp' && { nbf: iat, exp: iat + USUAL_WINDOW_S }),
    ...(rule.url && { [rule.url.claim]: urlClaim(rule.url, url) }),
    ...(rule.bodyDigest && { [rule.bodyDigest.claim]: hash('sha256', body, rule.bodyDigest.encoding) }),
    iat,
    jti: randomUUID(),
  };
}

/** Not by `jose`, which signs only asynchronously. */
function tokenOf(profile: Profile, secret: SigningKey, claims: JsonValue): string {
  const parts = [{ alg: profile.scheme.jwt!.algorithms[0], typ: 'JWT' }, claims];
  const signed = parts.map((part) => Buffer.from(stringifyJson(part)).toString('base64url')).join('.');
  return `${signed}.${signatureOf(profile, secret, [signed])}`;
}

function withParameter(url: string, place: Place, value: string): string {
  return `${url}${queryOf(url) ? '&' : '?'}${place.slice(1)}=${encodeURIComponent(value)}`;
}

/** Ids and types may hold any character, and a header may not. */
function headerText(text: string): string {
  return text.replace(/[^ -~]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&')).trim();
}

function unsignedHeaders(profile: Profile, { eventType, contentType }: Unsigned, stamp: Stamp): Record<string, string> {
  const { scheme, type = [] } = profile;
  const headers: Record<string, string> = { 'Content-Type': contentType ?? 'application/json' };
  const set = ([place]: readonly Place[] = [], value: string | undefined): void => {
    if (place !== undefined && isInHeader(place) && value) headers[place] = value;
  };
  set(scheme.signedId ?? profile.id, stamp.id);
  for (const place of signedPlaces(scheme)) set([place], stamp.id);
  if (scheme.timestamp && !('item' in scheme.timestamp.at)) set(scheme.timestamp.at, stamp.timestamp);
  if (type === 'github-family' || Array.isArray(type)) {
    set(type === 'github-family' ? ['X-GitHub-Event'] : type, eventType && headerText(eventType));
  }
  if (signsPart(scheme, 'contentful-request')) {
    const names = [...Object.keys(headers), CONTENTFUL_LIST].map((name) => name.toLowerCase());
    headers[CONTENTFUL_LIST] = names.sort().join(',');
  }
  return headers;
}

function addressed(profile: Profile, unsigned: Unsigned, named: Record<string, string>, stamp: Stamp): Addressed {
  const { scheme } = profile;
  const headers: Record<string, string> = {};
  for (const name in named) headers[name.toLowerCase()] = named[name]!;
  let { url, body } = unsigned;
  let data: Addressed['data'];
  const timeAt = scheme.timestamp && !('item' in scheme.timestamp.at) ? scheme.timestamp.at[0] : '';
  if (isInBody(timeAt) && scheme.signedBytes.includes('body'))
    body = withMember(body, timeAt.slice(1), stamp.timestamp);
  if (signsPart(scheme, 'twilio-request')) {
    const fields = isForm({ headers, body }) ? parseForm(body.toString()) : undefined;
    if (fields && !(fields instanceof Fault)) data = fields;
    else url = withParameter(url, '?bodySHA256', hash('sha256', body));
  }
  if (profile.signsFields && !isInBody(scheme.signature.at[0])) {
    const content = readOuter(profile, { method: 'POST', target: url, headers, body });
    if (!(content instanceof Fault)) data = content.data;
  }
  if (scheme.repeated && textAt({ headers, target: url }, scheme.repeated.signed) === undefined) {
    const parsed = parseJson(body);
    const value = parsed.ok ? textAt({ headers, data: parsed.value }, scheme.repeated.inBody) : undefined;
    if (value !== undefined) url = withParameter(url, scheme.repeated.signed, value);
  }
  return { method: unsigned.method ?? 'POST', target: url, url, headers, body, data };
}

/** The body with its signature in it. One that has no place for a signature stays as it is. */
function signInBody(
  profile: Profile,
  request: Addressed,
  stamp: Stamp,
  valueFor: (subject: Addressed) => string,
): Buffer {
  const { scheme, batch, payloadField = 'payload' } = profile;
  const [place] = scheme.signature.at;
  if (place === WHOLE_BODY) return Buffer.from(valueFor(request));
  if (scheme.jwt) return Buffer.from(stringifyJson({ [place.slice(1)]: valueFor(request) }));
  if (scheme.signedId) {
    // Mailgun's three values, as a member of a JSON body or as fields of a form.
    const fields = { timestamp: stamp.timestamp, token: stamp.id, signature: valueFor(request) };
    return withFields(request, fields) ?? withMember(request.body, 'signature', JSON.stringify(fields));
  }
  const content = readOuter(profile, request);
  if (content instanceof Fault || !isJsonObject(content.data)) return request.body;
  const { data } = content;
  const asFields =
    profile.form === 'fields' && withFields(request, { [place.slice(1)]: valueFor({ ...request, data }) });
  if (asFields) return asFields;
  const subjects: JsonObject[] = scheme.perItem ? (batchItems(batch, data) ?? []).filter(isJsonObject) : [data];
  for (const subject of subjects) put(subject, place, valueFor({ ...request, data: subject }));
  const json = stringifyJson(data);
  return (profile.form && withFields(request, { [payloadField]: json })) ?? Buffer.from(json);
}
