import { type Expectation, Fault } from './inspection.js';
import { sameSecret } from './compare.js';
import { queryOf } from './places.js';

/** As much as Node takes of a request's head. Only escaping can take a query past it. */
export const MAX_QUERY_LENGTH = 16 * 1024;

/** The names under which senders put credentials in a URL, and `bodySHA256`, which is part of Twilio's signature. */
const CREDENTIAL_NAME =
  /^(?:token|auth|authorization|jwt|sig|hmac|bodysha256)$|(?:(?:access|api|auth|bearer|id|private|refresh|secret|security|verify|verification|hook)[._-]?token|(?:access|api|auth|private|secret|hook)[._-]?key|secret|password|passwd|signature)$/i;

/** Node reads a request's target as Latin-1, so each of these characters is one byte. */
const NOT_IN_A_QUERY = /[^!"$-~]/g;

/** Leaves out parameters by their decoded names and values. The others keep their order and their spelling. */
function without(query: string, unwanted: (name: string, value: string) => boolean): string {
  const isWanted = (pair: string): boolean =>
    [...new URLSearchParams(pair)].some(([name, value]) => !unwanted(name, value));
  return query.split('&').filter(isWanted).join('&');
}

export function holdsSecret(value: string, keys: Expectation['keys']): boolean {
  return keys.some(
    ({ key: { material } }) => material.type === 'secret' && sameSecret(value, material.export().toString()),
  );
}

/**
 * What is stored of a sender's query: printable ASCII, without the `?`. A parameter is left out if it is named like a
 * credential or holds one of the source's secrets. Undefined if none is left.
 */
export function keptQuery(target: string, keys: Expectation['keys']): string | undefined | Fault {
  const sent = queryOf(target).slice(1);
  if (sent === '') return undefined;
  const escaped = sent.replace(
    NOT_IN_A_QUERY,
    (byte) => `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`,
  );
  if (escaped.length > MAX_QUERY_LENGTH) {
    return new Fault('body_too_large', `the query is longer than ${MAX_QUERY_LENGTH} characters once it is escaped`);
  }
  const isCredential = (name: string, value: string): boolean => CREDENTIAL_NAME.test(name) || holdsSecret(value, keys);
  return without(escaped, isCredential) || undefined;
}

/** A target's URL with a sender's query added. Of a name that both have, only the target's values stay. */
export function withQuery(targetUrl: string, query: string | null | undefined): string {
  if (!query) return targetUrl;
  const url = new URL(targetUrl);
  const added = without(query, (name) => url.searchParams.has(name));
  if (added === '') return targetUrl;
  url.search = url.search === '' ? `?${added}` : `${url.search}&${added}`;
  return url.href;
}
