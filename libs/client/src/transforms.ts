import type { SentRequest } from '../../api/src/index.js';
import type { ApiError } from './client.js';

/** What a transform logged before it failed. */
export function logsOf({ answer }: ApiError): string[] {
  return (answer as { logs?: string[] } | undefined)?.logs ?? [];
}

/** A request as HTTP writes it. It quotes the sender. */
export function sentInWords({ method, url, headers, body, body_bytes, whole, rebuilt }: SentRequest): string {
  const lines = [
    ...(rebuilt ? ["(Rebuilt from the event and the routine's present target, without the signature.)"] : []),
    ...(url ? [`${method} ${url}`] : []),
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    '',
    body,
    ...(whole ? [] : [`(Not all of its ${body_bytes} bytes can be shown.)`]),
  ];
  return lines.join('\n');
}
