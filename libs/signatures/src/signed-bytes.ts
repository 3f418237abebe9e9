import { createHash, createHmac } from 'node:crypto';
import { type Algorithm, isInBody, isInHeader, type Scheme, type SignedPart, type SignedValue } from '#libs/vendors';
import { type Addressed, RENDERERS, spellingsOf } from './canonical.js';
import { lonePayload } from './forms.js';
import { Fault } from './inspection.js';
import type { PreparedKey } from './keys.js';
import { nameOf, textAt, valueAt } from './places.js';

/** Signed bytes in pieces, so that a body is hashed where it lies. */
export type Pieces = (string | Buffer)[];

/** The signed values that are not part of the request line or the body. */
export interface Stamp {
  readonly id: string;
  readonly timestamp: string;
  readonly account?: string | undefined;
}

const NOT_ASCII = /[\u0080-\uffff]/;

/** Node reads a header as Latin-1, and the sender signed its bytes. A body's text is UTF-8. */
function stampBytes({ signature }: Scheme, text: string): string | Buffer {
  return NOT_ASCII.test(text) && !isInBody(signature.at[0]) ? Buffer.from(text, 'latin1') : text;
}

function spellingsOfValue(request: Addressed, value: SignedValue): string[] | Fault {
  const { at, before = '', after = '', or, oneLine } = value;
  const text = textAt(request, at);
  // An object or a boolean would count as absent, and so pass unsigned.
  if (text === undefined)
    return valueAt(request, at) ? new Fault('signature_mismatch', `${nameOf(at)} is not text`) : [''];
  if (oneLine && text.includes('\n')) return new Fault('signature_mismatch', `${nameOf(at)} has a line feed`);
  const other = or && (or === 'lower-case' ? text.toLowerCase() : `${text}\n`);
  return (other && other !== text ? [text, other] : [text]).map((each) => before + each + after);
}

/** Undefined for a part that has just one reading. */
function renderingsOf(part: SignedPart, request: Addressed): string[] | Fault | undefined {
  if (typeof part === 'string') return part === 'url' ? spellingsOf(request.url) : undefined;
  if ('canonical' in part) return RENDERERS[part.canonical](request);
  return 'at' in part ? spellingsOfValue(request, part) : undefined;
}

/** What the sender signed: one reading, or several where a vendor's rendering varies. */
export function signedBytesOf(scheme: Scheme, request: Addressed, stamp: Stamp): Pieces[] | Fault {
  let readings: Pieces[] = [[]];
  for (const part of scheme.signedBytes) {
    const renderings = renderingsOf(part, request);
    if (renderings instanceof Fault) return renderings;
    if (renderings) {
      readings = readings.flatMap((pieces) => renderings.map((rendering) => [...pieces, rendering]));
      continue;
    }
    let piece: string | Buffer;
    if (typeof part === 'object') piece = 'text' in part ? part.text : '';
    else if (part === 'payload') piece = lonePayload(request) ?? request.body;
    else if (part === 'account') piece = stamp.account ?? '';
    else piece = part === 'id' || part === 'timestamp' ? stampBytes(scheme, stamp[part]) : request[part];
    for (const pieces of readings) append(pieces, piece);
  }
  return readings;
}

/** Each piece costs a native call, so neighbouring text is joined. */
function append(pieces: Pieces, piece: string | Buffer): void {
  const last = pieces.at(-1);
  if (typeof piece === 'string' && typeof last === 'string') pieces[pieces.length - 1] = last + piece;
  else pieces.push(piece);
}

export function joined(pieces: Pieces): Buffer {
  return Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)));
}

/** The `sha256` of `hmac-sha256`. Null for Ed25519, which has its own. */
export function digestOf(algorithm: Algorithm, key: PreparedKey): string | null {
  return key.material.asymmetricKeyType === 'ed25519' ? null : algorithm.slice(algorithm.indexOf('-') + 1);
}

/** The signature that the holder of a shared secret sends, without its prefix. */
export function sharedSignature({ signature }: Scheme, algorithm: Algorithm, key: PreparedKey, pieces: Pieces): string {
  const { encoding, at } = signature;
  if (encoding === 'text') return key.material.export().toString(isInHeader(at[0]) ? 'latin1' : 'utf8');
  if (algorithm === 'token') return key.material.export().toString(encoding);
  const digest = digestOf(algorithm, key)!;
  if (algorithm.startsWith('hash-'))
    return createHash(digest).update(joined(pieces)).update(key.material.export()).digest(encoding);
  const hmac = createHmac(digest, key.material);
  for (const piece of pieces) hmac.update(piece);
  return hmac.digest(encoding);
}
