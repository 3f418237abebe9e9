import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Observable, throwError } from 'rxjs';
import { type Decision, type Refusal, type RefusalCode, refuse } from '#libs/model';
import type { Logger } from '#libs/runtime';

const STATUS: Record<RefusalCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  gone: 410,
  too_large: 413,
  unavailable: 503,
};

const HEADERS: Partial<Record<RefusalCode, Record<string, string>>> = {
  unauthenticated: { 'www-authenticate': 'Bearer' },
  unavailable: { 'retry-after': '1' },
};

/** Carries a refusal from a controller to the one place that answers it. */
export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.detail);
  }
}

export function orRefuse<Value>(decision: Decision<Value>): Value {
  if (!decision.ok) throw new Refused(decision);
  return decision.value;
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Refused(refuse('not_found', `${what} not found`));
  return value;
}

export function sendRefusal(reply: FastifyReply, { code, detail }: Refusal): void {
  void reply
    .status(STATUS[code])
    .headers(HEADERS[code] ?? {})
    .send({ detail });
}

/** The framework's own messages quote the request, so only their status is used. */
function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof Refused) return error.refusal;
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return refuse('not_found', 'not found');
  return status !== undefined && status < 500 ? refuse('invalid', 'the request is malformed') : undefined;
}

@Catch()
export class AnswerFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): Observable<never> | undefined {
    if (host.getType() === 'rpc') return throwError(() => error);
    const http = host.switchToHttp();
    const refusal = refusalOf(error);
    if (!refusal)
      this.logger.error({ err: error, route: http.getRequest<FastifyRequest>().routeOptions.url }, 'a request failed');
    const fault = refuse('unavailable', "the request could not be completed; the server's log says why");
    sendRefusal(http.getResponse(), refusal ?? fault);
    return undefined;
  }
}
