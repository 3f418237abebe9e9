import { createHmac } from 'node:crypto';
import { isInBody, type Scheme } from '#libs/vendors';
import { type Addressed, RENDERERS, spellingsOf } from './canonical.js';
import { lonePayload } from './forms.js';
import { Fault } from './inspection.js';
import type { PreparedKey } from './keys.js';

/** Signed bytes in pieces, so that a body is hashed where it lies. */
export type Pieces = (string | Buffer)[];

/** The signed values that are not part of the request line or the body. */
export interface Stamp {
  readonly id: string;
  readonly timestamp: string;
}

const NOT_ASCII = /[\u0080-\uffff]/;

/** Node reads a header as Latin-1, and the sender signed its bytes. A body's text is UTF-8. */
function stampBytes({ signature }: Scheme, text: string): string | Buffer {
  return NOT_ASCII.test(text) && !isInBody(signature.at[0]) ? Buffer.from(text, 'latin1') : text;
}

/** What the sender signed: one reading, or several where a vendor's rendering varies. */
export function signedBytesOf(scheme: Scheme, request: Addressed, stamp: Stamp): Pieces[] | Fault {
  let readings: Pieces[] = [[]];
  for (const part of scheme.signedBytes) {
    if (part === 'url' || (typeof part === 'object' && 'canonical' in part)) {
      const renderings = part === 'url' ? spellingsOf(request.url) : RENDERERS[part.canonical](request);
      if (renderings instanceof Fault) return renderings;
      readings = readings.flatMap((pieces) => renderings.map((rendering) => [...pieces, rendering]));
      continue;
    }
    let piece: string | Buffer;
    if (typeof part === 'object') piece = part.text;
    else if (part === 'payload') piece = lonePayload(request) ?? request.body;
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

/** The signature that the holder of a shared secret sends, without its prefix. */
export function sharedSignature({ signature }: Scheme, key: PreparedKey, pieces: Pieces): string {
  if (signature.encoding === 'text') return key.material.export().toString('latin1');
  const hmac = createHmac(key.algorithm.slice('hmac-'.length), key.material);
  for (const piece of pieces) hmac.update(piece);
  return hmac.digest(signature.encoding);
}
