import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser';
import type { StoredBody } from '#libs/bodies';
import { type Evidence, MASKED, parseJson, type Pointer, rangesAt } from '#libs/model';
import { readStoredBody } from '#libs/signatures';

const MASKED_TEXT = Buffer.from(MASKED);
const MASKED_JSON = Buffer.from(JSON.stringify(MASKED));

/** Every other byte stays as it arrived. */
function maskJson(json: Buffer, pointers: readonly Pointer[]): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (const { start, end } of rangesAt(json, pointers)) {
    parts.push(json.subarray(from, start), MASKED_JSON);
    from = end;
  }
  return Buffer.concat([...parts, json.subarray(from)]);
}

/** A pointer that starts with a field's name hides all of it. Some vendors put their JSON into the field `payload`. */
function maskField(name: string, value: Buffer, pointers: readonly Pointer[]): Buffer {
  if (pointers.some(([first]) => first === name || first === '*')) return MASKED_TEXT;
  if (name !== 'payload') return value;
  return parseJson(value).ok ? maskJson(value, pointers) : MASKED_TEXT;
}

function maskForm(body: Buffer, pointers: readonly Pointer[]): Buffer {
  const pairs = body
    .toString()
    .split('&')
    .map((pair) => {
      // After an `&`, since a leading `?` would be dropped.
      const [[name, text] = ['', '']] = new URLSearchParams(`&${pair}`);
      const value = Buffer.from(text);
      const masked = maskField(name, value, pointers);
      return masked === value ? pair : new URLSearchParams([[name, masked.toString()]]).toString();
    });
  return Buffer.from(pairs.join('&'));
}

/** A part that is changed keeps only its name, since a file's name may be the value to hide. */
function maskMultipart(body: Buffer, boundary: string, pointers: readonly Pointer[]): Buffer {
  const pieces: (Buffer | string)[] = [];
  for (const part of parseMultipart(body, { boundary, maxFileSize: Infinity, maxTotalSize: Infinity })) {
    const value = Buffer.from(part.bytes);
    const masked = maskField(part.name ?? '', value, pointers);
    const isKept = masked === value;
    const filename = isKept && part.filename !== undefined ? `; filename=${JSON.stringify(part.filename)}` : '';
    const type = isKept && part.mediaType ? `\r\nContent-Type: ${part.mediaType}` : '';
    const disposition = `Content-Disposition: form-data; name=${JSON.stringify(part.name ?? '')}${filename}`;
    pieces.push(`--${boundary}\r\n${disposition}${type}\r\n\r\n`, masked, '\r\n');
  }
  return Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece)));
}

function maskBody(profile: string | null, { body, contentType }: StoredBody, pointers: readonly Pointer[]): Buffer {
  if (body.length === 0) return body;
  if (parseJson(body).ok) return maskJson(body, pointers);
  // Nothing says where the values are in a body that filters cannot read.
  if (pointers.some(({ length }) => length === 0) || readStoredBody(profile, body, contentType) === undefined)
    return MASKED_TEXT;
  const boundary = /^\s*multipart\//i.test(contentType ?? '') && getMultipartBoundary(contentType!);
  return boundary ? maskMultipart(body, boundary, pointers) : maskForm(body, pointers);
}

/**
 * A delivery without the values at these pointers. No pointer reaches the query or the headers, and either may repeat
 * such a value, so they keep only their names.
 */
export function masked(
  { signature_profile }: Pick<Evidence, 'signature_profile'>,
  stored: StoredBody,
  pointers: readonly Pointer[],
): StoredBody {
  if (pointers.length === 0) return stored;
  const maskPair = (pair: string): string => pair.slice(0, pair.indexOf('=') + 1) + encodeURIComponent(MASKED);
  return {
    body: maskBody(signature_profile, stored, pointers),
    contentType: stored.contentType,
    headers: Object.fromEntries(Object.keys(stored.headers).map((name) => [name, MASKED])),
    query: stored.query && stored.query.split('&').map(maskPair).join('&'),
  };
}
