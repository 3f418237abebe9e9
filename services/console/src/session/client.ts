import { type OperationName, ROUTES } from '#libs/api';
import { ApiClient, type Input } from '#libs/client';

const UNREACHABLE = {
  api: 'Hookwell cannot be reached. Check that it is running',
  runs:
    'The API for runs and bodies cannot be reached. Check that dispatch is running. Behind a proxy, set ' +
    'HOOKWELL_RUNS_URL to where browsers reach it, and HOOKWELL_API_URL to the address of this console',
};

class BrowserClient extends ApiClient {
  override async fetch<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Response> {
    try {
      return await super.fetch(name, input);
    } catch (cause) {
      // All that a browser says when there is no answer, or when it withholds one from another origin.
      throw cause instanceof TypeError ? new Error(UNREACHABLE[ROUTES[name].listener ?? 'api'], { cause }) : cause;
    }
  }
}

export function clientFor(token: string, workspaceId = ''): ApiClient {
  return new BrowserClient({ url: location.origin, token, workspaceId });
}
