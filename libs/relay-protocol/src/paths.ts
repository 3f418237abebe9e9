import { pathKey, sourcePathProblem } from '#libs/model';

/** Where a gateway opens its WebSocket, with its account's token as the bearer. */
export const LINK_PATH = '/link';

/** From the gateway, as it signs in: the largest body that any of its routes takes. */
export const MAX_BODY_HEADER = 'hookwell-max-body-bytes';

/** From the relay, in answer: whose token it was. */
export const ACCOUNT_HEADER = 'hookwell-account';

const TARGET = /^\/to\/([^/?]+)(\/.*)$/s;
const OWN_ROUTE = /^\/(?:webhooks|routines)\//;

/** The name is all that routes a request, so the relay needs no memory and no account can claim another's routes. */
export function accountPath(account: string): string {
  return `/to/${encodeURIComponent(account)}`;
}

/** Gives the target as the gateway knows it, and its route: the path without query or trailing slash. */
export function splitTarget(relayed: string): { account: string; target: string; route: string } | undefined {
  const [, account, target] = TARGET.exec(relayed) ?? [];
  if (!account || !target) return undefined;
  const route = pathKey(target);
  // Only the gateway knows which paths its sources have, so every path that one could have is forwarded.
  return OWN_ROUTE.test(target) || !sourcePathProblem(route) ? { account, target, route } : undefined;
}
