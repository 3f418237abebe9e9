import { lookup } from 'node:dns/promises';
import type { GivenHttpTarget } from '#libs/api/documents';
import { addressProblem, literalAddressOf, type Network, pause, targetUrlProblem } from '#libs/runtime';
import { findProfile, type Profile } from '#libs/vendors';

const RESOLVE_TIMEOUT_MS = 2000;
const MAX_HEADERS = 32;
/** Half of what a Node server takes in all, which leaves room for the event's own headers. */
const MAX_HEADER_BYTES = 8192;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
const HEADER_VALUE = /^[\t -~]*$/;
/** What frames the request, describes its body or signs it. */
const RESERVED =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(?:length|type|encoding)|proxy-.*|webhook-(?:id|timestamp|signature))$/;

export type Resolve = (hostname: string) => Promise<string[]>;

/** A name that does not resolve in time has no addresses. Dispatch checks again whenever it connects. */
export const resolveBriefly: Resolve = async (hostname) => {
  const done = new AbortController();
  const found = await Promise.race([
    lookup(hostname, { all: true }).catch(() => []),
    pause(RESOLVE_TIMEOUT_MS, done.signal).then(() => []),
  ]);
  done.abort();
  return found.map(({ address }) => address);
};

function signedHeadersOf({ scheme: { signature, timestamp, signedId }, spec }: Profile): string[] {
  const time = timestamp && !('item' in timestamp.at) ? timestamp.at : [];
  return [spec.header, ...signature.at, ...time, ...(signedId ?? [])].map((name) => name.toLowerCase());
}

function headersProblem(headers: Record<string, unknown>, signer: Profile | undefined): string | undefined {
  const entries = Object.entries(headers);
  if (entries.length > MAX_HEADERS) return `there may be ${MAX_HEADERS} at most`;
  const signed = signer ? signedHeadersOf(signer) : [];
  const seen = new Set<string>();
  for (const [name, value] of entries) {
    if (!HEADER_NAME.test(name)) return 'a name must be 1 to 128 characters of an HTTP token, without spaces or colons';
    const lowered = name.toLowerCase();
    if (RESERVED.test(lowered) || signed.includes(lowered)) return `${name} is Hookwell's to set`;
    if (seen.has(lowered)) return `${name} is given twice`;
    if (typeof value !== 'string' || !HEADER_VALUE.test(value)) return `${name} must be one line of ASCII text`;
    seen.add(lowered);
  }
  const tooLarge = JSON.stringify(headers).length > MAX_HEADER_BYTES;
  return tooLarge ? `they may have ${MAX_HEADER_BYTES} bytes in all` : undefined;
}

/** The rules of an HTTP target that the routine's other settings have no part in. */
export async function httpTargetProblem(
  { url, headers, sign_as }: GivenHttpTarget,
  allowed: readonly Network[] | undefined,
  resolve: Resolve,
): Promise<string | undefined> {
  const signer = findProfile(sign_as ?? '');
  if (sign_as && !signer?.scheme.algorithm.startsWith('hmac')) {
    return 'target.sign_as: it must be the name of an HMAC profile, such as github_sha256';
  }
  const inHeaders = headersProblem(headers ?? {}, signer);
  if (inHeaders) return `target.headers: ${inHeaders}`;
  const inUrl = targetUrlProblem(url, allowed);
  if (inUrl) return `target.url: ${inUrl}`;
  const parsed = new URL(url);
  const addresses = literalAddressOf(parsed) ? [] : await resolve(parsed.hostname);
  // `localhost` is both 127.0.0.1 and ::1, and one allowed address is enough to deliver to.
  const problems = addresses.map((address) => addressProblem(address, allowed));
  return problems.length > 0 && problems.every(Boolean) ? `target.url: ${problems[0]}` : undefined;
}
