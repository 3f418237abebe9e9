import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';

const MAX_LOOKS = 32;

const CHECK_EVERY_MS = 2000;

/** A body has this long to arrive, and a second more for every `SLOWEST_BYTES_PER_S` that it has sent. */
const BODY_TIMEOUT_MS = 30_000;
const SLOWEST_BYTES_PER_S = 64 * 1024;

function lastAnswer(status: number, detail: string): string {
  const body = JSON.stringify({ detail });
  const head = [
    'retry-after: 1',
    'connection: close',
    'content-type: application/json',
    `content-length: ${body.length}`,
  ];
  return [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...head, '', body].join('\r\n');
}

const BUSY = lastAnswer(503, 'too many connections');
const STOPPING = lastAnswer(503, 'Hookwell is stopping');
const TOO_SLOW = lastAnswer(408, 'the body was arriving too slowly');

/**
 * Bounds a server's connections. A newcomer takes the place of the one that has been idle or stalled for longest, so
 * holding connections open keeps nobody out. One whose whole request is being worked on is left alone.
 * It also ends those whose body arrives too slowly: Node's own time-out would cut off a large body on a slow line.
 *
 * It gives a function for a server that is stopping. That ends every connection but those whose request is being worked
 * on, and those that have sent something since it was last called.
 */
export function limitConnections(server: Server, max: number, bodyTimeoutMs: number = BODY_TIMEOUT_MS): () => void {
  // Least recently used first. Pending responses are stored separately, because V8 frees a Set's outgrown tables only
  // in a full collection, and they would keep every request alive until then.
  const open = new Set<Socket>();
  const owed = new WeakMap<Socket, ServerResponse | undefined>();
  const touch = (socket: Socket): void => {
    if (open.delete(socket)) open.add(socket);
  };

  function answered(this: ServerResponse): void {
    if (owed.get(this.req.socket) === this) owed.set(this.req.socket, undefined);
  }

  function isWorkedOn(socket: Socket): boolean {
    const response = owed.get(socket);
    return response?.req.complete === true && !response.writableEnded;
  }

  function findSpare(): Socket | undefined {
    let looks = 0;
    for (const socket of open) {
      if (!isWorkedOn(socket)) return socket;
      if (++looks === MAX_LOOKS) break;
      touch(socket);
    }
    return undefined;
  }

  function end(socket: Socket, answer: string): void {
    if (socket.writable && !owed.get(socket)?.headersSent) socket.write(answer);
    open.delete(socket);
    socket.destroy();
  }

  // Noted by the first check that finds a body unfinished, so that a usual request costs nothing.
  const firstSeen = new WeakMap<IncomingMessage, { atMs: number; bytesRead: number }>();
  function endSlowBodies(): void {
    const nowMs = performance.now();
    for (const socket of open) {
      const request = owed.get(socket)?.req;
      if (!request || request.complete) continue;
      const first = firstSeen.get(request) ?? { atMs: nowMs, bytesRead: socket.bytesRead };
      firstSeen.set(request, first);
      const earnedMs = ((socket.bytesRead - first.bytesRead) / SLOWEST_BYTES_PER_S) * 1000;
      if (nowMs - first.atMs >= bodyTimeoutMs + earnedMs) end(socket, TOO_SLOW);
    }
  }
  const checks = setInterval(endSlowBodies, Math.min(CHECK_EVERY_MS, bodyTimeoutMs / 4)).unref();
  server.on('close', () => clearInterval(checks));

  server.on('connection', (socket: Socket) => {
    const spare = open.size < max ? undefined : (findSpare() ?? socket);
    open.add(socket);
    socket.on('close', () => open.delete(socket));
    if (spare) end(spare, BUSY);
  });
  server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    touch(request.socket);
    owed.set(request.socket, response);
    response.on('finish', answered);
  });
  // Only if the server already takes upgrades: adding this listener would itself turn them on.
  if (server.listenerCount('upgrade') > 0) server.on('upgrade', ({ socket }) => open.delete(socket));

  const bytesRead = new WeakMap<Socket, number>();
  return () => {
    for (const socket of open) {
      if (!isWorkedOn(socket) && bytesRead.get(socket) === socket.bytesRead) end(socket, STOPPING);
      bytesRead.set(socket, socket.bytesRead);
    }
  };
}
