import { type OperationName, ROUTES } from '#libs/api';
import { ApiClient, ApiError, type Input } from '#libs/client';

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

export function clientFor(token: string, workspaceId = ''): ApiClient {
  return new BrowserClient({ url: location.origin, token, workspaceId });
}
