import { createPublicKey, hash, type JsonWebKey, type KeyObject, X509Certificate } from 'node:crypto';
import { type JsonObject, MINUTE_MS } from '#libs/model';
import type { KeySource } from '#libs/vendors';
import type { Fetcher } from './fetcher.js';
import { Fault } from './inspection.js';
import type { Account } from './keys.js';
import { partOfJwt } from './layers.js';
import { type Message, nameOf, textAt } from './places.js';

const KEY_ID = /^[\w.-]{1,128}$/;
const UNKNOWN_KEY = new Fault('signature_mismatch', "the token's kid names none of the vendor's current keys");
const BAD_CHAIN = new Fault('signature_mismatch', "the token's certificates do not lead to the vendor's root");

type Found = KeyObject | Fault;
type From<Name> = Extract<KeySource, { from: Name }>;

/** One request's search for its key. */
export interface KeySearch {
  readonly fetcher: Fetcher;
  /** The request's address. */
  readonly askedBy: string;
  readonly request: Message;
  /** Empty unless the signature is a JSON Web Token. */
  readonly token: string;
  readonly account: Account;
  readonly nowMs: number;
}

function isValidAt({ validFrom, validTo }: X509Certificate, atMs: number): boolean {
  return Date.parse(validFrom) - MINUTE_MS <= atMs && atMs <= Date.parse(validTo) + MINUTE_MS;
}

function keyIdOf(token: string): string | undefined {
  const kid = partOfJwt(token, 0)?.kid;
  return typeof kid === 'string' && KEY_ID.test(kid) ? kid : undefined;
}

function fromJwk(key: JsonWebKey): KeyObject {
  return createPublicKey({ key, format: 'jwk' });
}

/** HTTPS to the vendor's own host is what vouches for the certificate. */
async function fromCertificate(
  { at, urls }: From<'certificate'>,
  { fetcher, askedBy, request, nowMs }: KeySearch,
): Promise<Found> {
  const url = textAt(request, at) ?? '';
  if (!urls.test(url))
    return new Fault('header_invalid', `${nameOf(at)} is not the URL of a certificate on the vendor's own host`);
  const certificate = await fetcher.get({ url, askedBy, read: (text) => new X509Certificate(text) }, nowMs);
  if (certificate instanceof Fault) return certificate;
  if (isValidAt(certificate, nowMs) && certificate.publicKey.asymmetricKeyType === 'rsa') return certificate.publicKey;
  return new Fault('signature_mismatch', `${nameOf(at)} names a certificate that has expired or has no RSA key`);
}

async function fromJwks({ url }: From<'jwks'>, { fetcher, askedBy, token, nowMs }: KeySearch): Promise<Found> {
  const kid = keyIdOf(token);
  if (kid === undefined) return UNKNOWN_KEY;
  const read = (text: string): Map<unknown, KeyObject> =>
    new Map((JSON.parse(text) as { keys: JsonWebKey[] }).keys.map((key) => [key.kid, fromJwk(key)]));
  const keys = await fetcher.get({ url, askedBy, read, isEnough: (known) => known.has(kid) }, nowMs);
  return keys instanceof Fault ? keys : (keys.get(kid) ?? UNKNOWN_KEY);
}

async function fromKeyApi(
  source: From<'key-api'>,
  { fetcher, askedBy, token, account, nowMs }: KeySearch,
): Promise<Found> {
  const kid = keyIdOf(token);
  if (kid === undefined) return UNKNOWN_KEY;
  const url = source.url.replace('{environment}', account.environment ?? 'production');
  const json = JSON.stringify({ client_id: account.account, secret: account.password, key_id: kid });
  const read = (text: string): Found => {
    const { key } = JSON.parse(text) as { key: JsonWebKey };
    return key.expired_at ? UNKNOWN_KEY : fromJwk(key);
  };
  return fetcher.get({ url, askedBy, json, read }, nowMs);
}

/** Nothing is fetched: the root is known by its digest. Dates are judged at the time of signing, as a retry keeps it. */
function fromChain(source: From<'chain'>, token: string): Found {
  const { x5c }: JsonObject = partOfJwt(token, 0) ?? {};
  if (!Array.isArray(x5c) || x5c.length !== 3) return BAD_CHAIN;
  try {
    const encoded = x5c.map((text) => Buffer.from(text as string, 'base64'));
    if (hash('sha256', encoded[2]!) !== source.rootSha256) return BAD_CHAIN;
    const chain = encoded.map((der) => new X509Certificate(der));
    const [leaf, intermediate, root] = chain as [X509Certificate, X509Certificate, X509Certificate];
    const signedAtMs = Number(partOfJwt(token, 1)?.signedDate);
    const isSound =
      intermediate.ca &&
      intermediate.raw.includes(source.intermediateOid, 0, 'hex') &&
      leaf.raw.includes(source.leafOid, 0, 'hex') &&
      intermediate.verify(root.publicKey) &&
      leaf.verify(intermediate.publicKey) &&
      chain.every((certificate) => isValidAt(certificate, signedAtMs));
    return isSound ? leaf.publicKey : BAD_CHAIN;
  } catch {
    return BAD_CHAIN;
  }
}

/** The vendor's public key that a request says it is signed with. */
export async function findVendorKey(source: KeySource, search: KeySearch): Promise<Found> {
  switch (source.from) {
    case 'certificate':
      return fromCertificate(source, search);
    case 'jwks':
      return fromJwks(source, search);
    case 'key-api':
      return fromKeyApi(source, search);
    case 'chain':
      return fromChain(source, search.token);
  }
}
