import { setTimeout } from 'node:timers/promises';
import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { IDEMPOTENCY_KEY, ROUTES } from '#libs/api';
import { parseJsonText, refuse, stringifyJson } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { type ApiRequest, bearerToken } from './access.js';
import { MAX_DOCUMENT_BYTES, readBytes } from './documents.js';
import { type Claim, IdempotencyKey } from './idempotency-keys.js';
import { orRefuse, Refused } from './refusals.js';

/** How long a repeat waits for the first request's answer. */
const WAIT_MS = 25_000;
const LOOK_EVERY_MS = 200;

const MALFORMED = refuse('invalid', 'Idempotency-Key must be 1 to 255 printable ASCII characters, such as a UUID');
const REFUSALS = {
  other_request: refuse('conflict', 'this Idempotency-Key was used for another request; use a new key'),
  running: refuse('unavailable', 'the same request is still under way; send it again later for its answer'),
  interrupted: refuse(
    'conflict',
    'the same request failed earlier, and may have taken effect; check that before you make it anew',
  ),
};

async function claimOrWait(key: IdempotencyKey): Promise<Claim> {
  const deadlineMs = performance.now() + WAIT_MS;
  for (;;) {
    const claim = await key.claim();
    if (claim.state !== 'running' || performance.now() > deadlineMs) return claim;
    await setTimeout(LOOK_EVERY_MS);
  }
}

/** Lets a request with an `Idempotency-Key` take effect at most once, and gives its repeats the same answer. */
@Injectable()
export class Idempotency implements NestInterceptor {
  constructor(
    private readonly database: Database,
    private readonly context: ServiceContext,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler<unknown>): Observable<unknown> {
    const http = context.switchToHttp();
    const request = http.getRequest<ApiRequest>();
    const key = request.headers[IDEMPOTENCY_KEY.header.toLowerCase()];
    if (key === undefined) return next.handle();
    if (typeof key !== 'string' || !IDEMPOTENCY_KEY.pattern.test(key)) throw new Refused(MALFORMED);
    return from(this.once(request, http.getResponse(), key, () => lastValueFrom(next.handle())));
  }

  private async once(
    request: ApiRequest,
    reply: FastifyReply,
    given: string,
    handle: () => Promise<unknown>,
  ): Promise<unknown> {
    const route = Object.values(ROUTES).find(
      ({ method, path }) => method === request.method && path === request.routeOptions.url,
    );
    const body = orRefuse(await readBytes(request, route?.maxBodyBytes ?? MAX_DOCUMENT_BYTES));
    const key = new IdempotencyKey(this.database, {
      token: bearerToken(request.headers.authorization)!,
      key: given,
      request: Buffer.concat([Buffer.from(`${request.method} ${request.url}\n`), body]),
    });
    const claim = await claimOrWait(key);
    if (claim.state === 'answered') {
      void reply.header('idempotent-replayed', 'true');
      const parsed = parseJsonText(claim.answer);
      if (!parsed.ok) throw new Error(`a stored answer ${parsed.detail}`);
      return parsed.value;
    }
    if (claim.state !== 'claimed') throw new Refused(REFUSALS[claim.state]);

    // The caller gets the request's own outcome even if it cannot be stored. A repeat then finds the key still claimed.
    const warn = (err: unknown): void => this.context.logger.warn({ err }, 'an idempotency key could not be updated');
    try {
      const answer = await handle();
      await key.storeAnswer(stringifyJson(answer)).catch(warn);
      return answer;
    } catch (error) {
      const changedNothing = error instanceof Refused && error.refusal.code !== 'unavailable';
      await (changedNothing ? key.release() : key.markFailed()).catch(warn);
      throw error;
    }
  }
}
