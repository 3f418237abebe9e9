/** Where a gateway opens its WebSocket, with its account's token as the bearer. */
export const LINK_PATH = '/link';

/** From the gateway, as it signs in: the largest body that any of its routes takes. */
export const MAX_BODY_HEADER = 'hookwell-max-body-bytes';

/** From the relay, in answer: whose token it was. */
export const ACCOUNT_HEADER = 'hookwell-account';

const TARGET = /^\/to\/([^/?]+)((\/(?:webhooks|routines)\/[^?]*?)\/?(?:\?.*)?)$/s;

/** The name is all that routes a request, so the relay needs no memory and no account can claim another's routes. */
export function accountPath(account: string): string {
  return `/to/${encodeURIComponent(account)}`;
}

/** Gives the target as the gateway knows it, and its route: the path without query or trailing slash. */
export function splitTarget(relayed: string): { account: string; target: string; route: string } | undefined {
  const [, account, target, route] = TARGET.exec(relayed) ?? [];
  return account && target && route ? { account, target, route } : undefined;
}
