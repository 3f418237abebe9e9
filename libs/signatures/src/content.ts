import { gunzipSync } from 'node:zlib';
import { type JsonValue, type ParsedJson, parseJson, parseJsonText } from '#libs/model';
import type { Profile } from '#libs/vendors';
import { boundaryOf, isForm, parseForm, parseMultipartForm } from './forms.js';
import { Fault, type IncomingRequest } from './inspection.js';

/** A body and what it says. */
export interface Content {
  readonly body: Buffer;
  readonly contentType: string | undefined;
  readonly data: JsonValue | undefined;
}

/** Whether the body must be inflated. A fault where it is encoded in a way that the profile does not provide for. */
export function isCompressed(profile: Profile, request: IncomingRequest): boolean | Fault {
  const encoding = request.headers['content-encoding']?.trim().toLowerCase();
  if (!encoding || encoding === 'identity') return false;
  if (profile.gzip && (encoding === 'gzip' || encoding === 'x-gzip')) return true;
  const takes = profile.gzip ? 'takes only gzip' : 'does not say which bytes of a compressed body are signed';
  return new Fault('unsupported_encoding', `the body has a Content-Encoding, and ${profile.name} ${takes}`);
}

export function inflate(body: Buffer, maxBodyBytes: number): Buffer | Fault {
  try {
    return gunzipSync(body, { maxOutputLength: maxBodyBytes });
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE'
      ? new Fault('body_too_large', `the body inflates to more than ${maxBodyBytes} bytes`)
      : new Fault('body_invalid', 'the body is not valid gzip');
  }
}

export function readContent(profile: Profile, request: IncomingRequest): Content | Fault {
  const { body } = request;
  const contentType = request.headers['content-type'];
  const boundary = profile.multipart && boundaryOf(request);
  if (!boundary && !(profile.form && isForm(request))) return fromJson(profile, parseJson(body), body, contentType);

  const fields = boundary ? parseMultipartForm(body, boundary) : parseForm(body.toString());
  if (fields instanceof Fault)
    return boundary && profile.opaqueBodies ? { body, contentType, data: undefined } : fields;
  if (profile.form !== 'fields' && typeof fields.payload === 'string') {
    return fromJson(profile, parseJsonText(fields.payload), body, contentType);
  }
  if (profile.form === 'payload') return new Fault('body_invalid', 'the form needs exactly one payload field');
  return { body, contentType, data: fields };
}

function fromJson(
  profile: Profile,
  parsed: ParsedJson,
  body: Buffer,
  contentType: string | undefined,
): Content | Fault {
  if (parsed.ok) return { body, contentType, data: parsed.value };
  if (profile.opaqueBodies && parsed.fault !== 'depth') return { body, contentType, data: undefined };
  return new Fault('body_invalid', body.length === 0 ? 'the body is empty' : `the body ${parsed.detail}`);
}
