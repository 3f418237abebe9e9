const MAX_PATH_LENGTH = 256;

/** Segments of the characters that a URL's path may hold, none of them `.` or `..`, which clients and proxies resolve. */
const PATH = /^(?:\/(?!\.\.?(?:\/|$))(?:[\w.~!$&'()*+,;=:@-]|%[\dA-Fa-f]{2})+)+\/?$/;

/** `/webhooks/stripe` is free: a subscription's URL goes on with a workspace's id and two more segments. */
const OWN = /^\/(?:(?:healthz|readyz|metrics|routines)(?:\/|$)|webhooks\/(?:ws_|[^/]+\/[^/]+\/[^/]+\/?$))/;

/** Why a source cannot receive at this path of the gateway. */
export function sourcePathProblem(path: string): string | undefined {
  if (path.length > MAX_PATH_LENGTH || !PATH.test(path)) {
    return `path must be a URL's path such as /hooks/stripe, of at most ${MAX_PATH_LENGTH} characters, with no host, space or query`;
  }
  return OWN.test(path) ? "path is one of Hookwell's own" : undefined;
}

/** What identifies a source's path in a request's target: neither a query nor a trailing slash counts. */
export function pathKey(target: string): string {
  return target.split('?', 1)[0]!.replace(/\/$/, '');
}

/** The URL that a vendor signs when it posts to a source's path, given the subscription's own public URL. */
export function urlAtPath(notificationUrl: string, path: string): string {
  if (pathKey(notificationUrl).endsWith(pathKey(path))) return notificationUrl;
  const [, base] =
    /^(.*)\/webhooks(?:\/[^/]+){3}\/?$/.exec(notificationUrl) ?? /^(\w+:\/\/[^/]*)/.exec(notificationUrl)!;
  return base + path;
}
