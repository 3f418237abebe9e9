import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parse, stringify } from 'node:querystring';
import { crc32 } from 'node:zlib';
import type { Canonical } from '#libs/vendors';
import { type FormFields, isForm, parseForm } from './forms.js';
import { Fault, type IncomingRequest } from './inspection.js';
import { type Message, queryOf } from './places.js';

/** A request as its sender addressed it. It has `data` only where the scheme signs fields of the body. */
export interface Addressed extends IncomingRequest, Message {
  readonly headers: IncomingHttpHeaders;
  readonly target: string;
  readonly body: Buffer;
  /** The registered URL with the query that was received. */
  readonly url: string;
}

/** The ways in which the vendor may have rendered the request, the usual one first. */
type Renderer = (request: Addressed) => string[] | Fault;

export const CONTENTFUL_LIST = 'x-contentful-signed-headers';
const MAX_LISTED_HEADERS = 100;

/** Scheme and host, port, and the rest. A URL parser would normalise what has to stay as it was registered. */
const URL_PARTS = /^([a-z]+:\/\/(?:\[[^\]]*\]|[^/?:]*))(:\d+)?(.*)$/is;

const HUBSPOT_DECODED = /%(?:3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)/g;

/**
 * The URL as it arrived, and then as its sender may have signed it before an HTTP client or a proxy wrote the query
 * anew: `O'Hara` travels as `O%27Hara`, and a space as `+` or `%20`. Every spelling has the same parameters.
 */
export function spellingsOf(url: string): string[] {
  const query = queryOf(url);
  if (query === '') return [url];
  const base = url.slice(0, -query.length);
  const rewritten = `?${stringify(parse(query.slice(1), '&', '=', { maxKeys: 0 }))}`;
  const queries = new Set([query, query.replaceAll('%27', "'"), query.replaceAll("'", '%27'), rewritten]);
  return [...queries].map((each) => base + each);
}

function hubspotUrl({ url }: Addressed): string[] {
  return [url.replace(HUBSPOT_DECODED, decodeURIComponent)];
}

export function contentfulSignedHeaders(headers: IncomingHttpHeaders): string[] {
  const names = String(headers[CONTENTFUL_LIST] ?? '').split(',', MAX_LISTED_HEADERS);
  return [...new Set(names.map((name) => name.trim().toLowerCase()))].sort();
}

/** Contentful's Node library escapes the query twice and its PHP sample not at all. Either may be the sender's way. */
function contentfulRequest({ url, headers }: Addressed): string[] | Fault {
  const names = contentfulSignedHeaders(headers);
  if (!names.includes(CONTENTFUL_LIST) || !names.includes('x-contentful-timestamp')) {
    return new Fault('header_invalid', 'the X-Contentful-Signed-Headers header must list itself and the timestamp');
  }
  const lines = names.map((name) => `${name}:${Object.hasOwn(headers, name) ? String(headers[name]).trim() : ''}`);
  const targets = spellingsOf(URL_PARTS.exec(url)?.[3] ?? '').flatMap((target) => {
    const query = queryOf(target);
    const path = target.slice(0, target.length - query.length) || '/';
    return [encodeURI(query.length > 1 ? `${path}?${encodeURIComponent(query.slice(1))}` : path), path + query];
  });
  return [...new Set(targets)].map((rendered) => `${rendered}\n${lines.join(';')}`);
}

/** Each name with its value and `between` them, in the order of the names and then of the values. */
function sortedPairs(form: FormFields, between: string = ''): string[] {
  return Object.keys(form)
    .sort()
    .flatMap((name) => [...new Set([form[name] ?? ''].flat())].sort().map((value) => name + between + value));
}

function sortedForm(request: Addressed): string[] | Fault {
  if (request.body.length > 0 && !isForm(request)) return new Fault('signature_mismatch', 'only a form can be signed');
  const form = parseForm(request.body.toString());
  return form instanceof Fault ? form : [sortedPairs(form).join('')];
}

function plivoRequest(request: Addressed): string[] | Fault {
  const [fields, query] = [sortedForm(request), queryOf(request.url)];
  const parameters = parseForm(query.slice(1));
  if (fields instanceof Fault) return fields;
  if (parameters instanceof Fault) return parameters;
  const parts = [sortedPairs(parameters, '=').join('&'), ...fields].filter(Boolean).join('.');
  return [request.url.slice(0, request.url.length - query.length) + (parts && `?${parts}`)];
}

/** Twilio signs its URL sometimes with the port and sometimes without. */
function twilioRequest(request: Addressed): string[] | Fault {
  const { url, body } = request;
  const bodyHash = /[?&]bodySHA256=([^&]*)/.exec(url)?.[1];
  let fields = '';
  if (bodyHash !== undefined || !isForm(request)) {
    if (bodyHash === undefined ? body.length > 0 : bodyHash !== hash('sha256', body)) {
      return new Fault('signature_mismatch', "the URL's bodySHA256 is missing or is not the body's hash");
    }
  } else {
    fields = sortedPairs(request.data as FormFields).join('');
  }
  return spellingsOf(url).flatMap((spelling) => {
    const [, origin = '', port, rest = ''] = URL_PARTS.exec(spelling) ?? [];
    return [spelling + fields, origin + (port ? '' : ':443') + rest + fields];
  });
}

/** The names in the `h=` item of Hook0's signature header, and then those headers' values. */
function hook0Headers({ headers }: Addressed): string[] {
  const names =
    /(?:^|,) ?h=([^,]*)/.exec(String(headers['x-hook0-signature'] ?? headers['x-webhook-signature']))?.[1] ?? '';
  const values = names
    .toLowerCase()
    .split(' ', MAX_LISTED_HEADERS)
    .map((name) => (Object.hasOwn(headers, name) ? headers[name] : ''));
  return [`${names}.${values.join('.')}`];
}

export const RENDERERS: Record<Canonical, Renderer> = {
  'hubspot-url': hubspotUrl,
  'contentful-request': contentfulRequest,
  'twilio-request': twilioRequest,
  'plivo-request': plivoRequest,
  'sorted-form': sortedForm,
  'hook0-headers': hook0Headers,
  'body-crc32': ({ body }) => [String(crc32(body))],
};
