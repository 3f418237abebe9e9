/**
 * Where a value is found: a JSON Pointer into the parsed body if it starts with a slash, a query parameter if it starts
 * with a question mark, and otherwise a header's name.
 */
export type Place = string;

/** The place of a body that is one value, such as a token. */
export const WHOLE_BODY: Place = '/';

export function isInBody(place: Place): boolean {
  return place.startsWith('/');
}

export function isInQuery(place: Place): boolean {
  return place.startsWith('?');
}

export function isInHeader(place: Place): boolean {
  return !isInBody(place) && !isInQuery(place);
}

/** `hash` is a plain digest of the signed bytes and then the secret. With `token`, the secret itself is sent. */
export type Algorithm =
  | `hmac-${'sha256' | 'sha1' | 'sha512' | 'md5'}`
  | `hash-${'sha256' | 'sha1'}`
  | `rsa-${'sha256' | 'sha1'}`
  | 'ecdsa-sha256'
  | 'ed25519'
  | 'token';

/** A rendering of the request that takes code. */
export type Canonical =
  | 'hubspot-url'
  | 'contentful-request'
  | 'twilio-request'
  | 'plivo-request'
  | 'sorted-form'
  | 'body-crc32'
  | 'hook0-headers';

/** The value at a place. Where there is none, `before` and `after` are left out too. */
export interface SignedValue {
  readonly at: Place;
  readonly before?: string;
  readonly after?: string;
  /** Another spelling of the value that the sender may have signed. */
  readonly or?: 'lower-case' | 'line-feed-added';
  /** Where line feeds part the values, one with a line feed could hide those that were really signed, and is refused. */
  readonly oneLine?: boolean;
}

/** One piece of the signed bytes. */
export type SignedPart =
  | 'body'
  /** The body or, of a form that holds only a `payload`, that field's text. */
  | 'payload'
  | 'timestamp'
  | 'id'
  | 'method'
  | 'url'
  /** The receiver's account with the vendor. See `AccountRule`. */
  | 'account'
  | { readonly text: string }
  | SignedValue
  | { readonly canonical: Canonical };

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
  /** The sender writes hex in upper case, and so does Hookwell when it signs. */
  readonly upperCase?: true;
}

export interface TimestampRule {
  /** Places, or the prefix of an item in the signature's list. The empty prefix means the first item. */
  readonly at: readonly [Place, ...Place[]] | { readonly item: string };
  /** `utc` is RFC 3339 whose zone may be left out. */
  readonly unit: 's' | 'ms' | 'rfc3339' | 'utc' | 'http-date';
  /** How far it may be from our clock, either way. Null where a retry may carry its first timestamp. */
  readonly windowS: number | null;
}

/** For a signature that is a JSON Web Token. Without `bodyDigest`, a token outside the body says nothing of it. */
export interface JwtRule {
  /** The only ones that are accepted, whatever the token's header says. The first is the one that Hookwell signs with. */
  readonly algorithms: readonly [string, ...string[]];
  readonly issuers?: readonly [string, ...string[]];
  /** The claim that holds the body's SHA-256. */
  readonly bodyDigest?: { readonly claim: string; readonly encoding: 'hex' | 'base64' | 'base64url' };
  /** The claim that holds the URL, or its SHA-256 in hex. */
  readonly url?: { readonly claim: string; readonly digest?: true };
  /** The claim that must be there and limits the token's life. `exp` and `nbf` are obeyed wherever they are present. */
  readonly life?: 'exp' | 'iat';
  /** Claims that must have these values. */
  readonly claims?: Readonly<Record<string, string | boolean>>;
}

/** Where a public key comes from, if the user does not give it. */
export type KeySource =
  /** The request names a certificate at `at`. It is fetched only if `urls` matches. */
  | { readonly from: 'certificate'; readonly at: Place; readonly urls: RegExp }
  | { readonly from: 'jwks'; readonly url: string }
  /** An API gives the key for a token's `kid`. `{environment}` and the credentials come from the source's secret. */
  | { readonly from: 'key-api'; readonly url: string }
  /** The token's `x5c` is a leaf, an intermediate and the pinned root. The OIDs are hex DER. */
  | { readonly from: 'chain'; readonly rootSha256: string; readonly leafOid: string; readonly intermediateOid: string };

/** For a vendor whose one key signs for all its customers. The source's secret then says which customer it is. */
export interface AccountRule {
  /** What a form calls the secret. */
  readonly label: string;
  /**
   * The secret's shape. Its groups are `account`, and where they apply `audience`, `environment`, `password` and
   * `key`, a public key. `account` may be a list with commas. A secret without one admits nothing.
   */
  readonly pattern: RegExp;
  readonly words: string;
  readonly example: string;
  /** Where a request names the account: in a token's claims if it has one, or else in the body. */
  readonly at?: readonly [Place, ...Place[]];
  /** Marks the vendor's test of the URL, which comes before the account is known. Rightly signed, it gets an empty 200. */
  readonly testHeader?: string;
  /** The same for the environment, with the one that is meant where the secret names none. */
  readonly environment?: { readonly at: readonly Place[]; readonly usual: string };
}

/**
 * How a secret becomes a key.
 * - `text`, the default: its UTF-8 bytes. `nfkd`: the same, once normalised. `basic`: the same, of `user:password`.
 * - `hex`, `base64`: it is decoded. `sha1`: the key is its digest.
 * - `standard`: it is `whsec_` and base64, or `whpk_` and an Ed25519 key. `either`: that, or text.
 * - `text-or-pem`: text, unless it is a public key in PEM.
 */
export type KeyForm = 'text' | 'nfkd' | 'basic' | 'hex' | 'base64' | 'sha1' | 'standard' | 'either' | 'text-or-pem';

/** How a sender signs. */
export interface Scheme {
  readonly algorithm: Algorithm;
  /** The sender can be set to use this one instead, with the same key. */
  readonly otherAlgorithm?: Algorithm;
  readonly key?: KeyForm;
  readonly keySource?: KeySource;
  readonly account?: AccountRule;
  readonly signature: SignatureRule;
  readonly jwt?: JwtRule;
  readonly timestamp?: TimestampRule;
  /** Where the `id` among the signed bytes is found. */
  readonly signedId?: readonly [Place, ...Place[]];
  readonly signedBytes: readonly SignedPart[];
  /** The signed values are the whole event, so that it is trusted as if the body were signed. */
  readonly coversEvent?: true;
  /** Each item of the batch has a signature, and all must be right. Places in the body then start at the item. */
  readonly perItem?: true;
  /** A signed value, and the place in the unsigned body that must not contradict it. */
  readonly repeated?: { readonly signed: Place; readonly inBody: Place };
}

/** The window that most vendors' own libraries use. Tighter ones fail on ordinary clock drift. */
export const USUAL_WINDOW_S = 300;

/** Whether sender and receiver hold the same secret, so that Hookwell can sign as the vendor does. */
export function hasSharedSecret({ algorithm }: Scheme): boolean {
  return algorithm === 'token' || algorithm.startsWith('hmac-') || algorithm.startsWith('hash-');
}

export function signsPart(scheme: Scheme, canonical: Canonical): boolean {
  return scheme.signedBytes.some(
    (part) => typeof part === 'object' && 'canonical' in part && part.canonical === canonical,
  );
}

/** The places whose values are signed one by one. */
export function signedPlaces({ signedBytes }: Scheme): Place[] {
  return signedBytes.flatMap((part) => (typeof part === 'object' && 'at' in part ? part.at : []));
}

/** How long a signature is good for. Null where it is good for ever. */
export function windowOf({ timestamp, jwt }: Scheme): number | null {
  return jwt?.life ? USUAL_WINDOW_S : (timestamp?.windowS ?? null);
}
