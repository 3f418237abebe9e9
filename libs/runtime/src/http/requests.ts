import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { SpooledBody } from './spool.js';
import { Uploads } from './uploads.js';

/** How long the rest of an unwanted body may go on arriving, so that its sender can read the answer. */
const LINGER_MS = 1000;

/** The most of one body that stays in memory, where it may be spooled. */
const MEMORY_BYTES = 256 * 1024;

const uploads = new Uploads(64 * 2 ** 20);

interface Spooling {
  /** Whose part of the disk it counts against. */
  sender: string;
  /** Also a small body, because what would take it next is backed up. */
  always: boolean;
}

type Unread = 'too_large' | 'no_room' | 'aborted';

/** Handles one service's requests on a listener. */
export abstract class RequestHandler {
  /** Whether this service has a route for the request. Called only when services share a listener. */
  abstract serves(request: IncomingMessage): boolean;
  abstract handle(request: IncomingMessage, response: ServerResponse): void;
  /** Called for each connection that the listener accepts. */
  accepted?(): void;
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
 * Keeps nothing past `maxBytes`, and reads nothing if more is declared. It gives `no_room` if this is the oldest of more
 * unfinished bodies than the process can hold. With `spooling`, a large body goes to a temporary file instead, and gets
 * `no_room` only when those files have no more room.
 */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | Unread>;
export function readBody(
  request: IncomingMessage,
  maxBytes: number,
  spooling: Spooling,
): Promise<Buffer | SpooledBody | Unread>;
export function readBody(
  request: IncomingMessage,
  maxBytes: number,
  spooling?: Spooling,
): Promise<Buffer | SpooledBody | Unread> {
  const declaredBytes = Number(request.headers['content-length']);
  const memoryBytes = spooling?.always ? 0 : MEMORY_BYTES;
  // A small body has mostly arrived already. It counts even if its sender has not stayed for the answer.
  if (request.complete && Math.max(request.readableLength, declaredBytes || 0) <= Math.min(maxBytes, memoryBytes))
    return Promise.resolve((request.read() as Buffer | null) ?? Buffer.alloc(0));
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let spooled: SpooledBody | undefined;
    let bytes = 0;
    const giveUp = (why: Unread): void => {
      request.off('data', collect).off('end', finish);
      uploads.release(evict);
      chunks.length = 0;
      spooled?.close();
      if (why !== 'aborted') abandonBody(request);
      resolve(why);
    };
    const evict = (): void => giveUp('no_room');
    const spool = ({ sender }: Spooling): void => {
      uploads.release(evict);
      request.pause();
      spooled ??= new SpooledBody(sender, evict);
      void spooled.append(chunks.splice(0)).then(() => request.resume());
    };
    const collect = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > maxBytes) return giveUp('too_large');
      chunks.push(chunk);
      if (spooling && (bytes > memoryBytes || declaredBytes > memoryBytes)) spool(spooling);
      else if (bytes !== declaredBytes) uploads.charge(evict, chunk.length);
    };
    const finish = (): void => {
      uploads.release(evict);
      if (!spooled) return resolve(chunks.length === 1 ? chunks.pop()! : Buffer.concat(chunks.splice(0)));
      resolve(spooled.complete());
    };
    if (request.destroyed) return resolve('aborted');
    if (declaredBytes > maxBytes) return giveUp('too_large');
    request.on('data', collect);
    request.on('end', finish);
    request.on('error', () => request.readableEnded || giveUp('aborted'));
  });
}
