import {
  type CatchUpProblem,
  DAY_MS,
  formatInstant,
  type JsonValue,
  MINUTE_MS,
  parseJson,
  SECOND_MS,
  type Secret,
} from '#libs/model';
import { pause } from '#libs/runtime';
import { type Connections, describeError, parseRetryAfter } from '#libs/targets/attempts';

const TIMEOUT_MS = 20 * SECOND_MS;
const MAX_REPLY_BYTES = 64 * 2 ** 20;

/** A round sits out a rate limit that ends within this time, a few times in a row. A longer one ends the round. */
const SHORT_WAIT_MS = 10 * SECOND_MS;
const MAX_SHORT_WAITS = 3;

/** Ends a round. Its message goes into alerts, so it never quotes the vendor. */
export class Stopped extends Error {
  constructor(
    readonly reason: CatchUpProblem['cause'],
    detail: string,
  ) {
    super(detail);
  }
}

export interface VendorReply {
  status: number;
  header: (name: string) => string | undefined;
  body: Buffer;
  /** By the vendor's clock, where the reply has a date. */
  atMs: number;
}

/** Both vendors answer 429. GitHub also answers 403, as it does to a token without the permission. */
function isRateLimited({ status, header, body }: VendorReply): boolean {
  if (status !== 403) return status === 429;
  return header('retry-after') !== undefined || header('x-ratelimit-remaining') === '0' || body.includes('rate limit');
}

/** How long the vendor wants no further request. Where it names no time, GitHub asks for a minute. */
export function waitAfter(reply: VendorReply): number {
  const untilResetMs = Number(reply.header('x-ratelimit-reset')) * SECOND_MS - reply.atMs;
  const isUsedUp = reply.header('x-ratelimit-remaining') === '0' && !Number.isNaN(untilResetMs);
  const namedMs = parseRetryAfter(reply.header('retry-after'), reply.atMs);
  if (namedMs === undefined && !isUsedUp) return isRateLimited(reply) ? MINUTE_MS : 0;
  return Math.min(Math.max(namedMs ?? 0, isUsedUp ? untilResetMs : 0, SECOND_MS), DAY_MS);
}

export interface ApiAccess {
  /** The vendor's name, for messages. */
  title: string;
  url: string;
  /** Undefined if the KEK cannot open it. */
  token: Secret | undefined;
}

/** One round's requests to a vendor, one at a time. It follows no redirect, which would take the token elsewhere. */
export class VendorApi {
  constructor(
    private readonly connections: Connections,
    private readonly access: ApiAccess,
    /** No request is made before this time. */
    public notBeforeMs: number,
    private readonly signal: AbortSignal,
  ) {}

  urlOf(path: string): URL {
    return new URL(`${this.access.url.replace(/\/+$/, '')}/${path}`);
  }

  /** Throws `Stopped` if there is no answer, the token is refused or the rate limit lasts. Other statuses are returned. */
  async request(method: 'GET' | 'POST', url: URL): Promise<VendorReply> {
    const { title } = this.access;
    for (let waits = 0; ; waits++) {
      const waitMs = this.notBeforeMs - Date.now();
      if (waitMs > SHORT_WAIT_MS || waits > MAX_SHORT_WAITS)
        throw new Stopped('rate_limited', `${title}'s rate limit lasts until ${formatInstant(this.notBeforeMs)}`);
      if (waitMs > 0) await pause(waitMs, this.signal);
      const reply = await this.send(method, url);
      this.notBeforeMs = Date.now() + waitAfter(reply);
      if (isRateLimited(reply)) continue;
      if (reply.status === 401) throw new Stopped('refused', `${title} refused the token (401)`);
      if (reply.status === 403)
        throw new Stopped('refused', `${title} refused the token, which lacks a permission (403)`);
      return reply;
    }
  }

  /** What a reply that should be a 200 with JSON says. */
  jsonOf(reply: VendorReply): JsonValue {
    if (reply.status !== 200) throw this.unexpected(reply);
    const parsed = parseJson(reply.body);
    if (!parsed.ok) throw this.misshapen();
    return parsed.value;
  }

  unexpected({ status }: VendorReply): Stopped {
    const { title } = this.access;
    if (status === 404)
      return new Stopped('refused', `${title} answered 404, so the settings are wrong or the token gives no access`);
    const isRedirect = status >= 300 && status < 400;
    return new Stopped('failed', `${title} answered ${status}${isRedirect ? ', and redirects are not followed' : ''}`);
  }

  misshapen(): Stopped {
    return new Stopped('failed', `the answer is not the list that ${this.access.title} describes; check api_url`);
  }

  private async send(method: 'GET' | 'POST', url: URL): Promise<VendorReply> {
    const { title } = this.access;
    const token = this.access.token?.reveal().trim();
    if (token === undefined) throw new Stopped('refused', 'the token was sealed for another workspace or KEK');
    if (!/^[!-~]+$/.test(token)) throw new Stopped('refused', 'the token has spaces or characters that no token has');
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const dispatcher = await this.connections.to(url);
      const { statusCode, headers, body } = await dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers: { authorization: `Bearer ${token}`, accept: 'application/json', 'user-agent': 'Hookwell' },
        signal: AbortSignal.any([this.signal, timeout]),
      });
      const header = (name: string): string | undefined => headers[name]?.toString();
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of body as AsyncIterable<Buffer>) {
        if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Stopped('failed', `${title}'s answer is over 64 MiB`);
        chunks.push(chunk);
      }
      const atMs = Date.parse(header('date') ?? '') || Date.now();
      return { status: statusCode, header, body: Buffer.concat(chunks), atMs };
    } catch (error) {
      if (error instanceof Stopped) throw error;
      const why = timeout.aborted ? `no answer in ${TIMEOUT_MS / SECOND_MS} s` : describeError(error as Error);
      throw new Stopped('failed', `${title}'s API was not reached: ${why}`);
    }
  }
}
