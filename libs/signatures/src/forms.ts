import { unescape } from 'node:querystring';
import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser';
import { Fault, type IncomingRequest } from './inspection.js';

export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const MAX_FORM_FIELDS = 1000;
const MAX_PART_HEADER_BYTES = 4096;

/** A repeated name has all its values. There is no prototype, so any name is safe. */
export type FormFields = Record<string, string | string[]>;

type Posted = Pick<IncomingRequest, 'headers' | 'body'>;

const FORM_MEDIA = /^\s*application\/x-www-form-urlencoded\s*(?:;|$)/i;
const MULTIPART_MEDIA = /^\s*multipart\/form-data\s*;/i;
const JSON_START = /^\uFEFF?\s*[[{]/;

/** The content type is unsigned, and curl calls everything a form, so it cannot turn JSON into one. */
export function isForm({ headers, body }: Posted): boolean {
  return FORM_MEDIA.test(headers['content-type'] ?? '') && !JSON_START.test(body.toString('utf8', 0, 64));
}

function addField(fields: FormFields, name: string, value: string): void {
  const earlier = fields[name];
  if (Array.isArray(earlier)) earlier.push(value);
  else fields[name] = earlier === undefined ? value : [earlier, value];
}

/** Splitting and native decoding take a fraction of the time of Node's parsers, which loop over each character. */
export function parseForm(text: string): FormFields | Fault {
  const pairs = text.split('&', MAX_FORM_FIELDS + 1);
  if (pairs.length > MAX_FORM_FIELDS)
    return new Fault('body_invalid', `the form has more than ${MAX_FORM_FIELDS} fields`);
  const fields = Object.create(null) as FormFields;
  for (const pair of pairs) {
    if (pair === '') continue;
    const equals = pair.indexOf('=');
    const name = decodeField(equals < 0 ? pair : pair.slice(0, equals));
    addField(fields, name, equals < 0 ? '' : decodeField(pair.slice(equals + 1)));
  }
  return fields;
}

function decodeField(text: string): string {
  const spaced = text.replaceAll('+', ' ');
  return spaced.includes('%') ? unescape(spaced) : spaced;
}

/** Undefined unless the body is a form with no other field, since nothing would vouch for the rest. */
export function lonePayload(request: Posted): string | undefined {
  const fields = isForm(request) ? parseForm(request.body.toString()) : undefined;
  if (!fields || fields instanceof Fault || Object.keys(fields).length > 1) return undefined;
  return typeof fields.payload === 'string' ? fields.payload : undefined;
}

/** Undefined unless the body is a multipart form. */
export function boundaryOf({ headers }: Posted): string | undefined {
  const contentType = headers['content-type'] ?? '';
  return (MULTIPART_MEDIA.test(contentType) && getMultipartBoundary(contentType)) || undefined;
}

export function parseMultipartForm(body: Buffer, boundary: string): FormFields | Fault {
  const fields = Object.create(null) as FormFields;
  const limits = { maxParts: MAX_FORM_FIELDS, maxHeaderSize: MAX_PART_HEADER_BYTES };
  try {
    for (const part of parseMultipart(body, { boundary, ...limits, maxFileSize: Infinity, maxTotalSize: Infinity })) {
      addField(fields, part.name ?? '', part.filename ?? part.text);
    }
  } catch {
    return new Fault('body_invalid', `the multipart form is malformed, or has more than ${MAX_FORM_FIELDS} fields`);
  }
  return fields;
}

/** Sets plain fields of a form of either kind, and leaves the others' bytes. Undefined if the body is no form. */
export function withFields(request: Posted, fields: Record<string, string>): Buffer | undefined {
  const boundary = boundaryOf(request);
  if (!boundary && !isForm(request)) return undefined;
  const text = request.body.toString('latin1');
  const entries = Object.entries(fields);
  if (!boundary) {
    const kept = text.split('&').filter((pair) => !entries.some(([name]) => pair.startsWith(`${name}=`)));
    return Buffer.from([...kept, new URLSearchParams(fields).toString()].join('&'), 'latin1');
  }
  const delimiter = `\r\n--${boundary}`;
  const [, ...parts] = `\r\n${text}`.split(delimiter);
  const kept = parts.filter(
    (part) => !entries.some(([name]) => part.split('\r\n\r\n', 1)[0]?.includes(` name="${name}"`)),
  );
  const added = entries.map(([name, value]) => `\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}`);
  return Buffer.from(`--${boundary}${[...added, ...kept].join(delimiter)}`, 'latin1');
}
