import { type OperationName, ROUTES } from '#libs/api';
import { ApiClient, ApiError, type Input } from '#libs/client';
import { stringifyJson } from '#libs/model';

const UNREACHABLE = {
  api: 'Hookwell cannot be reached. Check that it is running',
  runs:
    'The API for runs and bodies cannot be reached. Check that dispatch is running. Behind a proxy, set ' +
    'HOOKWELL_RUNS_URL to where browsers reach it, and HOOKWELL_API_URL to the address of this console',
};

function isUnanswered(error: unknown): boolean {
  // A proxy's own error page has no `detail`, unlike each of Hookwell's answers.
  if (error instanceof ApiError) return error.status >= 502 && !('detail' in (error.answer ?? {}));
  // A TypeError is all that a browser says when there is no answer, or when it withholds one from another origin.
  return error instanceof TypeError || (error as Error).name === 'TimeoutError';
}

class BrowserClient extends ApiClient {
  override async fetch<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Response> {
    try {
      return await super.fetch(name, input);
    } catch (cause) {
      throw isUnanswered(cause) ? new Error(UNREACHABLE[ROUTES[name].listener ?? 'api'], { cause }) : cause;
    }
  }
}

/**
 * For one button or form. Until the action succeeds, a request that is made again goes with the same idempotency key.
 * So pressing again after an answer was lost, or after a later step failed, makes nothing twice.
 */
export class ActionClient extends BrowserClient {
  private readonly keys = new Map<string, string>();

  override async fetch<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Response> {
    if (!ROUTES[name].idempotent) return super.fetch(name, input);
    const request = stringifyJson([name, input]);
    // `randomUUID` needs a secure context.
    const idempotencyKey = this.keys.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    this.keys.set(request, idempotencyKey);
    try {
      return await super.fetch(name, { ...input, idempotencyKey });
    } catch (error) {
      // The user has been told why it was refused, so the next press is a new request.
      if (error instanceof ApiError && error.status === 409) this.keys.delete(request);
      throw error;
    }
  }

  /** The next press is a new request, and gets a new answer. */
  forgetKeys(): void {
    this.keys.clear();
  }
}

export function clientFor(token: string, workspaceId = ''): ApiClient {
  return new BrowserClient({ url: location.origin, token, workspaceId });
}
