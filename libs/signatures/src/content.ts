import { gunzipSync } from 'node:zlib';
import { type JsonValue, type ParsedJson, parseJson, parseJsonText } from '#libs/model';
import { type Profile, WHOLE_BODY } from '#libs/vendors';
import { boundaryOf, isForm, parseForm, parseMultipartForm } from './forms.js';
import { Fault, type IncomingRequest } from './inspection.js';
import { decodeLayers } from './layers.js';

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

const JSON_TYPE = 'application/json';

/** What filters see of a body: its outer form, and then whatever is encoded in that. */
export function readContent(
  profile: Profile,
  request: IncomingRequest,
  outer: Content | Fault = readOuter(profile, request),
): Content | Fault {
  if (!profile.layers || outer instanceof Fault) return outer;
  const data = decodeLayers(profile.layers, outer);
  return data instanceof Fault ? data : { ...outer, data };
}

/** The JSON or the form that a body is. */
export function readOuter(profile: Profile, request: IncomingRequest): Content | Fault {
  const { body } = request;
  const contentType = request.headers['content-type'];
  if (profile.layers?.[0]?.at === WHOLE_BODY) return { body, contentType, data: undefined };
  const boundary = profile.multipart && boundaryOf(request);
  if (!boundary && !(profile.form && isForm(request))) {
    const parsed = parseJson(body);
    if (parsed.ok || !profile.jsonLines || body.length === 0) return fromJson(profile, parsed, body, contentType);
    const lines = body
      .toString('latin1')
      .split('\n')
      .filter((line) => /[^ \t\r]/.test(line));
    const array = Buffer.from(`[${lines.join(',')}]`, 'latin1');
    return fromJson(profile, parseJson(array), array, JSON_TYPE);
  }

  const fields = boundary ? parseMultipartForm(body, boundary) : parseForm(body.toString());
  if (fields instanceof Fault)
    return boundary && profile.opaqueBodies ? { body, contentType, data: undefined } : fields;
  const { payloadField = 'payload' } = profile;
  const payload = fields[payloadField];
  if (profile.form !== 'fields' && typeof payload === 'string') {
    // The items of a batch are cut from the JSON, and so are JSON themselves.
    if (profile.batch) return fromJson(profile, parseJsonText(payload), Buffer.from(payload), JSON_TYPE);
    return fromJson(profile, parseJsonText(payload), body, contentType);
  }
  if (profile.form === 'payload') return new Fault('body_invalid', `the form needs exactly one ${payloadField} field`);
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
