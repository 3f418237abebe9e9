import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Uploads } from './uploads.js';

/** How long the rest of an unwanted body may go on arriving, so that its sender can read the answer. */
const LINGER_MS = 1000;

/** Twice the largest body that the settings allow. */
const uploads = new Uploads(64 * 2 ** 20);

type Unread = 'too_large' | 'no_room' | 'aborted';

/** A service's part of a listener. */
export abstract class RequestHandler {
  /** Asked only when services share a listener. */
  abstract serves(request: IncomingMessage): boolean;
  abstract handle(request: IncomingMessage, response: ServerResponse): void;
}

export function sendJson(response: ServerResponse, status: number, body: object, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}

/** Node would otherwise read an unwanted body to its end, however long it is. Closing at once would lose the answer. */
export function abandonBody(request: IncomingMessage): void {
  if (request.complete) return;
  request.resume();
  setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
}

/**
 * Keeps nothing past `maxBytes`, and reads nothing if more is declared. It gives `no_room` if `hasRoom` refuses a
 * chunk, or if this is the oldest of more unfinished bodies than the process can hold.
 */
export function readBody(
  request: IncomingMessage,
  maxBytes: number,
  hasRoom?: (chunkBytes: number) => boolean,
): Promise<Buffer | Unread> {
  return new Promise((resolve) => {
    const declaredBytes = Number(request.headers['content-length']);
    const chunks: Buffer[] = [];
    let bytes = 0;
    const finish = (result: Buffer | Unread): void => {
      uploads.release(shed);
      resolve(result);
    };
    const refuse = (why: Unread): void => {
      request.off('data', collect);
      chunks.length = 0;
      abandonBody(request);
      finish(why);
    };
    const shed = (): void => refuse('no_room');
    const collect = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > maxBytes) return refuse('too_large');
      if (hasRoom?.(chunk.length) === false) return shed();
      chunks.push(chunk);
      if (bytes !== declaredBytes) uploads.charge(shed, chunk.length);
    };
    if (request.destroyed) return resolve('aborted');
    if (declaredBytes > maxBytes) return refuse('too_large');
    request.on('data', collect);
    request.on('end', () => finish(chunks.length === 1 ? chunks.pop()! : Buffer.concat(chunks.splice(0))));
    request.on('error', () => finish('aborted'));
  });
}
