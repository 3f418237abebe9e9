import { DAY_MS, networkFailureInWords, SECOND_MS } from '#libs/model';
import type { Outcome, Verdict } from '../attempt.js';

function noAnswer(code: string): string {
  return `no answer (${networkFailureInWords(code) ?? `the connection failed with ${code}`})`;
}

export const NOTHING_LISTENS = noAnswer('ECONNREFUSED');

/** OpenSSL's codes for a certificate whose chain ends at no authority that Node trusts. */
const UNTRUSTED =
  /^(?:UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED)/;

const TLS_ADVICE: Record<string, string> = {
  CERT_HAS_EXPIRED: 'its certificate has expired',
  CERT_NOT_YET_VALID: 'its certificate is not valid yet; check both clocks',
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another name',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS; its URL may need http://',
};

/** A request that Hookwell itself would not send. The message says why. */
export class NotSent extends Error {}

/** Uses an error's code and not its message, which may quote the target. */
export function describeError(error: NodeJS.ErrnoException): string {
  if (error instanceof NotSent) return error.message;
  const proxyStatus = /^Proxy (?:response|Authentication Required) \((\d{3})\)/.exec(error.message)?.[1];
  if (proxyStatus) return `the proxy answered ${proxyStatus}`;
  const code = error.code ?? error.name;
  const advice = UNTRUSTED.test(code)
    ? "its certificate is from an unknown authority; to trust a private one, set NODE_EXTRA_CA_CERTS to that authority's PEM file"
    : TLS_ADVICE[code];
  return advice ? `${advice} (${code})` : noAnswer(code);
}

/** Seconds or an HTTP date, up to a day. */
export function parseRetryAfter(header: string | undefined, nowMs: number): number | undefined {
  const text = header?.trim() ?? '';
  // HTTP dates are in UTC. One that names no zone, as the asctime form, would be read in this machine's.
  const date = /(?:Z|GMT|UTC|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`;
  const ms = /^-?\d+(\.\d+)?$/.test(text) ? Number(text) * SECOND_MS : Date.parse(date) - nowMs;
  return ms > 0 ? Math.min(ms, DAY_MS) : undefined;
}

function verdictOf(status: number): Verdict {
  if (status < 300) return 'succeeded';
  if (status === 410) return 'permanent';
  return status >= 500 || status === 408 || status === 429 ? 'unavailable' : 'rejected';
}

export type ReplyHeaders = Record<string, string | string[] | undefined>;

export function outcomeOf(httpStatus: number, headers: ReplyHeaders, body: Buffer | undefined): Outcome {
  const outcome: Outcome = { verdict: verdictOf(httpStatus), httpStatus, reply: body };
  if (outcome.verdict === 'succeeded') return outcome;
  const first = (name: string): string | undefined => [headers[name]].flat()[0];
  outcome.retryAfterMs = parseRetryAfter(first('retry-after'), Date.now());
  const location = first('location');
  if (httpStatus < 400 && location !== undefined) {
    outcome.error = 'redirects are not followed';
    outcome.reply = Buffer.concat([Buffer.from(`Location: ${location}\n`), body ?? Buffer.alloc(0)]);
  }
  return outcome;
}
