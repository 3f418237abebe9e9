import { verify } from 'node:crypto';
import type { Algorithm, Profile, Scheme } from '#libs/vendors';
import { batchItems, MAX_BATCH_ITEMS } from './batches.js';
import type { Addressed } from './canonical.js';
import { sameDigest, sameSecret } from './compare.js';
import { type ActiveKey, type Expectation, Fault } from './inspection.js';
import type { PreparedKey } from './keys.js';
import { firstText, type Message, nameOf, textAt } from './places.js';
import { digestOf, joined, type Pieces, sharedSignature, signedBytesOf } from './signed-bytes.js';

const MAX_ITEMS = 100;
/** Each try with a public key costs a stranger nothing and us a tenth of a millisecond. */
const MAX_PUBLIC_KEY_TRIES = 4;

/** The items of every signature header or field that is present. */
export function signatureItems({ signature }: Scheme, message: Message): string[] {
  const items: string[] = [];
  for (const place of signature.at) {
    for (let number = 1; number <= (signature.numbered ? MAX_ITEMS : 1); number++) {
      const text = textAt(message, signature.numbered ? place + number : place);
      if (text === undefined) continue;
      if (signature.separator === undefined) items.push(text);
      // Node joins repeated header lines with a comma and a space.
      else
        for (const item of text
          .replaceAll(', ', signature.separator)
          .split(signature.splitAt ?? signature.separator, MAX_ITEMS))
          items.push(item.trim());
    }
  }
  return items;
}

export function timestampText({ timestamp }: Scheme, message: Message, items: string[]): string | undefined {
  if (!timestamp) return undefined;
  const { at } = timestamp;
  return 'item' in at ? items.find((item) => item.startsWith(at.item))?.slice(at.item.length) : firstText(message, at);
}

export function timestampName({ timestamp, signature }: Scheme): string {
  const at = timestamp?.at ?? signature.at;
  return 'item' in at ? `the ${at.item} item of ${nameOf(signature.at[0])}` : nameOf(at[0]);
}

export function signatureMissing({ spec }: Profile): Fault {
  return new Fault('signature_missing', `${nameOf(spec.header)} is missing`);
}

export function signatureMismatch({ spec, signsUrl, scheme }: Profile): Fault {
  const secret = scheme.account ? `the ${scheme.account.label}` : 'the secret';
  const check = signsUrl ? `${secret}, and that notification_url is the vendor's URL exactly` : secret;
  return new Fault('signature_mismatch', `${nameOf(spec.header)} matches no active key; check ${check}`);
}

/** The items that have the prefix, without it, and spelled as Hookwell would write them. */
export function offeredIn({ signature }: Scheme, items: string[], prefix: string = signature.prefix ?? ''): string[] {
  const isHex = signature.encoding === 'hex' && !signature.lowerCaseOnly;
  // HTTP lets the name of an authorization scheme be in either case.
  const anyCase = isHex || signature.at[0] === 'Authorization';
  const offered: string[] = [];
  for (const item of items) {
    const [start, rest] = [item.slice(0, prefix.length), item.slice(prefix.length)];
    if (start !== prefix && !(anyCase && start.toLowerCase() === prefix.toLowerCase())) continue;
    if (signature.encoding === 'base64url') offered.push(rest.replace(/==?$/, ''));
    else offered.push(isHex ? rest.toLowerCase() : rest);
  }
  return offered;
}

/** The key that signed the request or, where each item of a batch is signed, the last of them. */
export function findSigner(expectation: Expectation, request: Addressed, items: string[]): ActiveKey | Fault {
  const { profile } = expectation;
  if (!profile.scheme.perItem) return signerOf(expectation, request, items);
  let signer: ActiveKey | Fault = signatureMissing(profile);
  // A longer batch is refused when it is split.
  for (const data of batchItems(profile.batch, request.data)?.slice(0, MAX_BATCH_ITEMS) ?? []) {
    const item = { ...request, data };
    signer = signerOf(expectation, item, signatureItems(profile.scheme, item));
    if (signer instanceof Fault) break;
  }
  return signer;
}

function signerOf({ profile, keys }: Expectation, request: Addressed, items: string[]): ActiveKey | Fault {
  const { scheme } = profile;
  if (items.length === 0) return signatureMissing(profile);

  const timestamp = scheme.signedBytes.includes('timestamp') ? timestampText(scheme, request, items) : '';
  if (timestamp === undefined) return new Fault('header_invalid', `${timestampName(scheme)} is missing`);
  const id = scheme.signedId ? firstText(request, scheme.signedId) : '';
  if (id === undefined) return new Fault('header_invalid', `${nameOf(scheme.signedId?.[0] ?? '')} is missing`);

  for (const active of keys) {
    const { key } = active;
    const readings = signedBytesOf(scheme, request, { id, timestamp, account: key.account?.().account });
    if (readings instanceof Fault) return readings;
    const offered = offeredIn(scheme, items, key.prefix);
    if (offered.length === 0) continue;
    for (const pieces of readings) {
      if (anyMatches(scheme, scheme.algorithm, key, pieces, offered)) return active;
      if (scheme.otherAlgorithm && anyMatches(scheme, scheme.otherAlgorithm, key, pieces, offered)) return active;
    }
  }
  return signatureMismatch(profile);
}

function anyMatches(
  scheme: Scheme,
  algorithm: Algorithm,
  key: PreparedKey,
  pieces: Pieces,
  offered: string[],
): boolean {
  if (key.material.type === 'secret') {
    const expected = sharedSignature(scheme, algorithm, key, pieces);
    const same = algorithm === 'token' ? sameSecret : sameDigest;
    if (offered.some((signature) => same(signature, expected))) return true;
    return key.alternate !== undefined && anyMatches(scheme, algorithm, key.alternate, pieces, offered);
  }
  const signed = joined(pieces);
  const encoding = scheme.signature.encoding === 'hex' ? 'hex' : 'base64';
  return offered.slice(0, MAX_PUBLIC_KEY_TRIES).some((signature) => {
    const bytes = Buffer.from(signature, encoding);
    // Node's decoders skip what they cannot read.
    if (bytes.toString(encoding) !== signature) return false;
    return verify(digestOf(algorithm, key), signed, key.material, bytes);
  });
}
