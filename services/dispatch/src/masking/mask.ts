import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser';
import type { StoredBody } from '#libs/bodies';
import { type Evidence, MASKED, parseJson, type Pointer, rangesAt, stringifyJson } from '#libs/model';
import { readStoredBody } from '#libs/signatures';
import { findProfile } from '#libs/vendors';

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

/** A pointer that starts with a field's name hides all of it. Some vendors put their JSON into a field. */
function maskField(name: string, value: Buffer, pointers: readonly Pointer[]): Buffer {
  if (pointers.some(([first]) => first === name || first === '*')) return MASKED_TEXT;
  const text = Buffer.from(value.toString());
  const shown = parseJson(text).ok ? maskJson(text, pointers) : text;
  return shown.equals(text) ? value : shown;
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
  const { layers } = findProfile(profile ?? '') ?? {};
  if (!layers && parseJson(body).ok) return maskJson(body, pointers);
  const data = readStoredBody(profile, body, contentType);
  // Nothing says where the values are in a body that filters cannot read.
  if (data === undefined || pointers.some(({ length }) => length === 0)) return MASKED_TEXT;
  const type = contentType?.trim().toLowerCase() ?? '';
  if (!layers && type.startsWith('multipart/form-data'))
    return maskMultipart(body, getMultipartBoundary(contentType!)!, pointers);
  if (!layers && type.startsWith('application/x-www-form-urlencoded')) return maskForm(body, pointers);
  // The event is encoded in the body, as in a token, so it is shown decoded. Decoded XML is repeated whole at `/xml`.
  return maskJson(Buffer.from(stringifyJson(data)), [...pointers, ['xml']]);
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
