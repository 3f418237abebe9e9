import type { ServerResponse } from 'node:http';
import type { Reply } from '#libs/model';

export function detailReply(status: number, detail: string): Reply {
  const retry = status === 429 || status === 503 ? { 'retry-after': '1' } : undefined;
  return { status, headers: { 'content-type': 'application/json', ...retry }, body: JSON.stringify({ detail }) };
}

export function sendReply(response: ServerResponse, { status, headers, body = '' }: Reply): void {
  response.writeHead(status, status === 204 ? headers : { 'content-length': Buffer.byteLength(body), ...headers });
  response.end(body);
}
