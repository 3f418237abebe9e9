import { createPrivateKey, generateKeyPairSync, hash, randomBytes, randomUUID, sign as signBytes } from 'node:crypto';
import { SetupError } from '#libs/model';
import { hasSharedSecret, isInBody, keyShape, newSecret, type Place, type Profile, signsPart } from '#libs/vendors';
import { type Addressed, CONTENTFUL_LIST } from './canonical.js';
import { queryOf } from './query.js';
import { isForm, parseForm, withFields } from './forms.js';
import { formatTimestamp } from './freshness.js';
import { Fault } from './inspection.js';
import { type PreparedKey, prepareKey } from './keys.js';
import { withMember } from './members.js';
import { joined, type Pieces, sharedSignature, signedBytesOf, type Stamp } from './signed-bytes.js';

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
  const edwards = profile.scheme.algorithm === 'ed25519';
  const pair = edwards ? generateKeyPairSync('ed25519') : generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const der = pair.publicKey.export({ format: 'der', type: 'spki' });
  return {
    secret: edwards ? der.subarray(-32).toString('hex') : der.toString('base64'),
    signingSecret: pair.privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(),
  };
}

/**
 * Signs as the vendor does. A public-key scheme takes the private key, in PEM. Of several secrets, all sign where the
 * scheme has a list of signatures, and otherwise the first.
 */
export function sign(profile: Profile, secrets: string | readonly SigningKey[], unsigned: Unsigned): Signed {
  const { scheme } = profile;
  const { signature, timestamp } = scheme;
  const inBody = isInBody(signature.at[0]);
  const stamp: Stamp = {
    id: inBody ? randomBytes(25).toString('hex') : headerText(unsigned.deliveryId ?? randomUUID()),
    timestamp: timestamp ? formatTimestamp(timestamp.unit, unsigned.nowMs) : '',
  };
  const headers = unsignedHeaders(profile, unsigned, stamp);
  const request = addressed(profile, unsigned, headers, stamp);
  const readings = signedBytesOf(scheme, request, stamp);
  if (readings instanceof Fault) throw new SetupError(`Cannot sign as ${profile.name}: ${readings.detail}.`);
  const value = (typeof secrets === 'string' ? [secrets] : secrets.slice(0, signature.separator ? undefined : 1))
    .map((secret) => (signature.prefix ?? '') + signatureOf(profile, secret, readings[0] ?? []))
    .join(signature.separator);
  if (inBody) return { url: request.url, headers, body: withSignatureFields(request, stamp, value) };

  const timeItem = timestamp && 'item' in timestamp.at ? timestamp.at.item + stamp.timestamp + signature.separator : '';
  headers[profile.spec.header] = timeItem + value;
  return { url: request.url, headers, body: request.body };
}

function signatureOf(profile: Profile, secret: SigningKey, pieces: Pieces): string {
  const { scheme } = profile;
  if (typeof secret === 'string' && !hasSharedSecret(scheme)) {
    const bytes = signBytes(scheme.algorithm === 'ed25519' ? null : 'sha256', joined(pieces), createPrivateKey(secret));
    return bytes.toString(scheme.signature.encoding === 'hex' ? 'hex' : 'base64');
  }
  const key = typeof secret === 'string' ? prepareKey(profile, secret) : secret;
  if (key?.material.type === 'secret') return sharedSignature(scheme, key, pieces);
  throw new SetupError(`Signing as ${profile.name} takes a shared secret: ${keyShape(profile)}, and no public key.`);
}

/** Ids and types may hold any character, and a header may not. */
function headerText(text: string): string {
  return text.replace(/[^ -~]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&')).trim();
}

function unsignedHeaders(profile: Profile, { eventType, contentType }: Unsigned, stamp: Stamp): Record<string, string> {
  const { scheme, type = [] } = profile;
  const headers: Record<string, string> = { 'Content-Type': contentType ?? 'application/json' };
  const put = ([place]: readonly Place[] = [], value: string | undefined): void => {
    if (place !== undefined && !isInBody(place) && value) headers[place] = value;
  };
  put(scheme.signedId ?? profile.id, stamp.id);
  if (scheme.timestamp && !('item' in scheme.timestamp.at)) put(scheme.timestamp.at, stamp.timestamp);
  if (type === 'github-family' || !('joined' in type)) {
    put(type === 'github-family' ? ['X-GitHub-Event'] : type, eventType && headerText(eventType));
  }
  if (signsPart(scheme, 'contentful-request')) {
    const names = [...Object.keys(headers), CONTENTFUL_LIST].map((name) => name.toLowerCase());
    headers[CONTENTFUL_LIST] = names.sort().join(',');
  }
  return headers;
}

function addressed({ scheme }: Profile, unsigned: Unsigned, named: Record<string, string>, stamp: Stamp): Addressed {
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
    else url += `${queryOf(url) ? '&' : '?'}bodySHA256=${hash('sha256', body)}`;
  }
  return { method: unsigned.method ?? 'POST', target: url, url, headers, body, data };
}

/** Mailgun's three values, as a member of a JSON body or as fields of a form. */
function withSignatureFields(request: Addressed, { id, timestamp }: Stamp, signature: string): Buffer {
  const fields = { timestamp, token: id, signature };
  return withFields(request, fields) ?? withMember(request.body, 'signature', JSON.stringify(fields));
}
