/** Where a value is found: a JSON Pointer into the parsed body if it starts with a slash, otherwise a header's name. */
export type Place = string;

export function isInBody(place: Place): boolean {
  return place.startsWith('/');
}

export type Algorithm = 'hmac-sha256' | 'hmac-sha1' | 'ecdsa-sha256' | 'ed25519' | 'token';

/** One piece of the signed bytes. A `canonical` piece is a vendor's own rendering of the request, which takes code. */
export type SignedPart =
  | 'body'
  /** The body or, of a form that holds only a `payload`, that field's text. */
  | 'payload'
  | 'timestamp'
  | 'id'
  | 'method'
  | 'url'
  | { readonly text: string }
  | { readonly canonical: 'hubspot-url' | 'contentful-request' | 'twilio-request' };

export interface SignatureRule {
  /** Every place that is present offers signatures, and any of them may match. */
  readonly at: readonly [Place, ...Place[]];
  /** The header's name goes on with 1, 2, 3 and so on: one header for each of the sender's keys. */
  readonly numbered?: true;
  /** Set where one header holds a list. */
  readonly separator?: string;
  /** Where the vendor's own library takes other separators too. */
  readonly splitAt?: RegExp;
  /** What a signature starts with. Other items of a list are skipped. */
  readonly prefix?: string;
  readonly encoding: 'hex' | 'base64' | 'base64url' | 'text';
  /** By default, hex and its prefix may be in either case. */
  readonly lowerCaseOnly?: true;
}

export interface TimestampRule {
  /** Places, or the prefix of an item in the signature's list. */
  readonly at: readonly [Place, ...Place[]] | { readonly item: string };
  readonly unit: 's' | 'ms' | 'rfc3339';
  /** How far it may be from our clock, either way. Null where a retry may carry its first timestamp. */
  readonly windowS: number | null;
}

/** How a sender signs. */
export interface Scheme {
  readonly algorithm: Algorithm;
  /**
   * How a secret becomes an HMAC key. `text`, the default: its UTF-8 bytes. `standard`: it is `whsec_` and base64, or
   * `whpk_` and an Ed25519 key. `either`: the sender may have done one or the other.
   */
  readonly key?: 'text' | 'standard' | 'either';
  readonly signature: SignatureRule;
  readonly timestamp?: TimestampRule;
  /** Where the `id` among the signed bytes is found. */
  readonly signedId?: readonly [Place, ...Place[]];
  readonly signedBytes: readonly SignedPart[];
}

const DOT = { text: '.' } as const;

/** The window that most vendors' own libraries use. Tighter ones fail on ordinary clock drift. */
export const USUAL_WINDOW_S = 300;

/** An HMAC of the body alone. */
export function bodyHmac(
  header: string,
  encoding: 'hex' | 'base64',
  prefix: string = '',
  algorithm: Algorithm = 'hmac-sha256',
): Scheme {
  return { algorithm, signature: { at: [header], prefix, encoding }, signedBytes: ['body'] };
}

/** Stripe's scheme, which others have taken up: `t=<timestamp>,v1=<hex>` over `timestamp.body`. */
export function timedList(header: string, unit: 's' | 'ms' = 's'): Scheme {
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [header], separator: ',', prefix: 'v1=', encoding: 'hex' },
    timestamp: { at: { item: 't=' }, unit, windowS: USUAL_WINDOW_S },
    signedBytes: ['timestamp', DOT, 'body'],
  };
}

/** Slack's scheme: `v0=<hex>` over `v0:timestamp:body`. */
export function versionZero(header: string, timestampHeader: string, windowS: number | null): Scheme {
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [header], prefix: 'v0=', encoding: 'hex' },
    timestamp: { at: [timestampHeader], unit: 's', windowS },
    signedBytes: [{ text: 'v0:' }, 'timestamp', { text: ':' }, 'body'],
  };
}

/** Standard Webhooks, under either family of header names. The first is the one that the sender is known to use. */
export function standardWebhooks(first: 'webhook' | 'svix', key: Scheme['key'] = 'standard'): Scheme {
  const second = first === 'svix' ? 'webhook' : 'svix';
  const named = (name: string): [Place, Place] => [`${first}-${name}`, `${second}-${name}`];
  return {
    algorithm: 'hmac-sha256',
    key,
    signature: { at: named('signature'), separator: ' ', prefix: 'v1,', encoding: 'base64' },
    timestamp: { at: named('timestamp'), unit: 's', windowS: USUAL_WINDOW_S },
    signedId: named('id'),
    signedBytes: ['id', DOT, 'timestamp', DOT, 'body'],
  };
}

/** Whether sender and receiver hold the same secret, so that Hookwell can sign as the vendor does. */
export function hasSharedSecret(scheme: Scheme): boolean {
  return scheme.algorithm !== 'ecdsa-sha256' && scheme.algorithm !== 'ed25519';
}

export function signsPart(scheme: Scheme, canonical: Extract<SignedPart, { canonical: string }>['canonical']): boolean {
  return scheme.signedBytes.some(
    (part) => typeof part === 'object' && 'canonical' in part && part.canonical === canonical,
  );
}
