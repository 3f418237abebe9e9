import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parse, stringify } from 'node:querystring';
import type { SignedPart } from '#libs/vendors';
import { queryOf } from './query.js';
import { type FormFields, isForm } from './forms.js';
import { Fault, type IncomingRequest } from './inspection.js';
import type { Message } from './places.js';

/** A request as its sender addressed it. It has `data` only where the scheme signs fields of the body. */
export interface Addressed extends IncomingRequest, Message {
  readonly headers: IncomingHttpHeaders;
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
    const form = request.data as FormFields;
    for (const name of Object.keys(form).sort()) {
      const value = form[name] ?? '';
      fields += name + (typeof value === 'string' ? value : [...new Set(value)].sort().join(name));
    }
  }
  return spellingsOf(url).flatMap((spelling) => {
    const [, origin = '', port, rest = ''] = URL_PARTS.exec(spelling) ?? [];
    return [spelling + fields, origin + (port ? '' : ':443') + rest + fields];
  });
}

export const RENDERERS: Record<Extract<SignedPart, { canonical: string }>['canonical'], Renderer> = {
  'hubspot-url': hubspotUrl,
  'contentful-request': contentfulRequest,
  'twilio-request': twilioRequest,
};
