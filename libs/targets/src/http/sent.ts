// What people may see of a request. Nobody can read a sealed setting, so none may show here.
import { withQuery } from '#libs/signatures';
import type { Message, Sent } from '../attempt.js';
import type { HttpTarget } from './types.js';

export const SEALED = '[sealed]';

/** The path goes under the URL's own. */
export function withPath(url: URL, path: string | undefined): URL {
  if (!path) return url;
  const extended = new URL(url);
  extended.pathname = url.pathname.replace(/\/$/, '') + path;
  return extended;
}

/** Built from the target as it reads back, which has no secret in it. */
export function sentTo(target: HttpTarget, { path, query, headers, body }: Message): Sent {
  const shown: Record<string, string> = {};
  for (const name in headers) shown[name.toLowerCase()] = headers[name]!;
  for (const name of target.header_names) shown[name.toLowerCase()] = SEALED;
  return {
    method: target.method,
    url: withQuery(withPath(new URL(target.url ?? `${target.secret_url}/${SEALED}`), path).href, query),
    headers: shown,
    body,
  };
}
