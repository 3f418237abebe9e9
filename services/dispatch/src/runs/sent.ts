import { isUtf8 } from 'node:buffer';
import type { SentRequest } from '#libs/api';
import type { Sent } from '#libs/targets/attempts';

const KEPT_BODY_BYTES = 32 * 1024;

export function shownOf({ method, url, headers, body }: Sent): SentRequest {
  return {
    method,
    url,
    headers,
    body: body.toString('utf8', 0, KEPT_BODY_BYTES),
    body_bytes: body.length,
    whole: body.length <= KEPT_BODY_BYTES && isUtf8(body),
  };
}
