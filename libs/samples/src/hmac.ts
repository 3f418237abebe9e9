import { base64, base64urlnopad, hex } from '@scure/base';
import { HMAC_DEFAULTS, type HmacVerification, type SenderDefinition, type SenderTimestamp } from '#libs/vendors';
import { headerOf, itemsOf, type SampleRequest, valueAt } from './request.js';

type Hmac = Required<Pick<HmacVerification, keyof typeof HMAC_DEFAULTS>>;

const HASHES = { sha256: 'SHA-256', sha1: 'SHA-1', sha512: 'SHA-512' };

const UNITS: [NonNullable<SenderTimestamp['unit']>, RegExp][] = [
  ['s', /^\d{10}$/],
  ['ms', /^\d{13}$/],
  ['rfc3339', /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)$/],
];

/** Undefined for text that is no time. A sample is too old for its age to matter, so only its shape is judged. */
export function unitOf(text: string): SenderTimestamp['unit'] {
  return UNITS.find(([, shape]) => shape.test(text))?.[0];
}

export function timestampOf(
  request: SampleRequest,
  { header, separator, timestamp }: HmacVerification,
): string | undefined {
  if (timestamp?.item === undefined) return valueAt(request, timestamp);
  const { item } = timestamp;
  return itemsOf(headerOf(request, header) ?? '', separator)
    .find((each) => each.startsWith(item))
    ?.slice(item.length);
}

function keyBytes(secret: string, form: Hmac['key']): Uint8Array | undefined {
  if (form === 'text') return new TextEncoder().encode(secret);
  const text = secret.trim();
  if (form === 'hex') return /^(?:[0-9a-f]{2})+$/i.test(text) ? hex.decode(text.toLowerCase()) : undefined;
  try {
    return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (byte) => byte.charCodeAt(0));
  } catch {
    return undefined;
  }
}

/** Undefined if the secret is no key of that form, or the request lacks a value that is signed. */
export async function digestOf(
  request: SampleRequest,
  verify: HmacVerification,
  id: SenderDefinition['id'],
  secret: string,
): Promise<Uint8Array | undefined> {
  const { algorithm, key, signed } = { ...HMAC_DEFAULTS, ...verify };
  const values: Record<string, string | undefined> = {
    '{body}': request.body,
    '{method}': request.method,
    '{url}': request.url,
    '{timestamp}': timestampOf(request, verify),
    '{id}': signed.includes('{id}') ? valueAt(request, id) : undefined,
  };
  const bytes = keyBytes(secret, key);
  if (!bytes?.length || signed.match(/\{\w+\}/g)!.some((name) => values[name] === undefined)) return undefined;
  const text = signed.replace(/\{\w+\}/g, (name) => values[name]!);
  const hmac = { name: 'HMAC', hash: HASHES[algorithm] };
  const imported = await crypto.subtle.importKey('raw', Uint8Array.from(bytes), hmac, false, ['sign']);
  return new Uint8Array(await crypto.subtle.sign('HMAC', imported, new TextEncoder().encode(text)));
}

/** What comes before the digest in an item that ends with it. Hex may be in either case, and base64url have or lack its padding. */
export function prefixBefore(item: string, digest: Uint8Array, encoding: Hmac['encoding']): string | undefined {
  const spelled = encoding === 'hex' ? item.toLowerCase() : encoding === 'base64' ? item : item.replace(/={1,2}$/, '');
  const encoded = { hex, base64, base64url: base64urlnopad }[encoding].encode(digest);
  return spelled.endsWith(encoded) ? item.slice(0, spelled.length - encoded.length) : undefined;
}
