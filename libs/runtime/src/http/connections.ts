import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';

const MAX_LOOKS = 32;
const DETAIL = JSON.stringify({ detail: 'too many connections' });
const BUSY = [
  'HTTP/1.1 503 Service Unavailable',
  'retry-after: 1',
  'connection: close',
  'content-type: application/json',
  `content-length: ${DETAIL.length}`,
  '',
  DETAIL,
].join('\r\n');

/**
 * Bounds a server's connections. A newcomer takes the place of the one that has been idle or stalled for longest, so
 * holding connections open keeps nobody out. One whose whole request is being worked on is left alone.
 */
export function limitConnections(server: Server, max: number): void {
  // From the longest unused. The answers that are owed stand apart: a Set's outgrown tables keep what they held until
  // a full collection, and would keep every request with it.
  const open = new Set<Duplex>();
  const owed = new WeakMap<Duplex, ServerResponse | undefined>();
  const touch = (socket: Duplex): void => {
    if (open.delete(socket)) open.add(socket);
  };

  function answered(this: ServerResponse): void {
    if (owed.get(this.req.socket) === this) owed.set(this.req.socket, undefined);
  }

  function findSpare(): Duplex | undefined {
    let looks = 0;
    for (const socket of open) {
      const response = owed.get(socket);
      if (!response?.req.complete || response.writableEnded) return socket;
      if (++looks === MAX_LOOKS) break;
      touch(socket);
    }
    return undefined;
  }

  server.on('connection', (socket: Duplex) => {
    const spare = open.size < max ? undefined : (findSpare() ?? socket);
    open.add(socket);
    socket.on('close', () => open.delete(socket));
    if (!spare) return;
    if (spare.writable && !owed.get(spare)?.headersSent) spare.write(BUSY);
    open.delete(spare);
    spare.destroy();
  });
  server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    touch(request.socket);
    owed.set(request.socket, response);
    response.on('finish', answered);
  });
  // A listener alone would make Node treat every request with `Upgrade` as one.
  if (server.listenerCount('upgrade') > 0) server.on('upgrade', (_request, socket) => open.delete(socket));
}
