import { verify } from 'node:crypto';
import type { Scheme } from '#libs/vendors';
import type { Addressed } from './canonical.js';
import { sameDigest, sameSecret } from './compare.js';
import { type Expectation, Fault } from './inspection.js';
import type { PreparedKey } from './keys.js';
import { firstText, type Message, nameOf, textAt } from './places.js';
import { joined, type Pieces, sharedSignature, signedBytesOf } from './signed-bytes.js';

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

/** The key that signed the request. */
export function findSigner(
  { profile, keys }: Expectation,
  request: Addressed,
  items: string[],
): Expectation['keys'][number] | Fault {
  const { scheme } = profile;
  if (items.length === 0) return new Fault('signature_missing', `${nameOf(profile.spec.header)} is missing`);

  const timestamp = scheme.signedBytes.includes('timestamp') ? timestampText(scheme, request, items) : '';
  if (timestamp === undefined) return new Fault('header_invalid', `${timestampName(scheme)} is missing`);
  const id = scheme.signedId ? firstText(request, scheme.signedId) : '';
  if (id === undefined) return new Fault('header_invalid', `${nameOf(scheme.signedId?.[0] ?? '')} is missing`);
  const readings = signedBytesOf(scheme, request, { id, timestamp });
  if (readings instanceof Fault) return readings;

  const anyCase = scheme.signature.encoding === 'hex' && !scheme.signature.lowerCaseOnly;
  const spelled = anyCase ? items.map((item) => item.toLowerCase()) : items;
  for (const active of keys) {
    const { key } = active;
    const prefix = key.prefix ?? scheme.signature.prefix ?? '';
    const offered = spelled.filter((item) => item.startsWith(prefix)).map((item) => item.slice(prefix.length));
    if (offered.length > 0 && readings.some((pieces) => anyMatches(scheme, key, pieces, offered))) return active;
  }
  const check = profile.signsUrl ? "the secret, and that notification_url is the vendor's URL exactly" : 'the secret';
  return new Fault('signature_mismatch', `${nameOf(profile.spec.header)} matches no active key; check ${check}`);
}

function anyMatches(scheme: Scheme, key: PreparedKey, pieces: Pieces, offered: string[]): boolean {
  if (key.material.type === 'secret') {
    const expected = sharedSignature(scheme, key, pieces);
    const same = key.algorithm === 'token' ? sameSecret : sameDigest;
    if (offered.some((signature) => same(signature, expected))) return true;
    return key.alternate !== undefined && anyMatches(scheme, key.alternate, pieces, offered);
  }
  const signed = joined(pieces);
  const encoding = scheme.signature.encoding === 'hex' ? 'hex' : 'base64';
  return offered.slice(0, MAX_PUBLIC_KEY_TRIES).some((signature) => {
    const bytes = Buffer.from(signature, encoding);
    // Node's decoders skip what they cannot read.
    if (bytes.toString(encoding) !== signature) return false;
    return verify(key.algorithm === 'ed25519' ? null : 'sha256', signed, key.material, bytes);
  });
}
