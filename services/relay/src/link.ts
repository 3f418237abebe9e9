import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { type Answered, decodeFrame, encodeFrame, type Forwarded, LEAVING, Wire } from '#libs/relay-protocol';
import type { Reply } from '#libs/model';
import { BUSY, NO_GATEWAY, SILENT } from './answers.js';

const ANSWER_TIMEOUT_MS = 2500;
const MAX_UNANSWERED_BYTES = 16 * 2 ** 20;

/** Accounts share the relay's origin and its connections, so none may set cookies or frame the response. */
const NOT_PASSED_ON = /^(connection|content-length|keep-alive|set-cookie|trailer|transfer-encoding|upgrade)$/i;

/** Throws on an answer that HTTP cannot carry. */
function replyOf({ status, headers = {}, unknown }: Answered, body: Buffer): Reply {
  if (unknown) return NO_GATEWAY;
  if (!Number.isInteger(status) || status < 200 || status > 599) throw new Error('not a status');
  const passed = Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name));
  for (const [name, value] of passed) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  }
  return { status, headers: Object.fromEntries(passed), body: body.toString() };
}

/** One gateway replica's connection. */
export class Link {
  readonly wire: Wire;
  leaving = false;
  /** A request counts until the gateway answers it, even after its sender has had 503: so a frozen one fills up. */
  unansweredBytes = 0;
  private readonly awaited = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  constructor(
    webSocket: WebSocket,
    socket: Socket,
    readonly maxBodyBytes: number,
  ) {
    this.wire = new Wire(webSocket, socket, (message, binary) => {
      if (binary) this.take(message);
      else if (message.toString() === LEAVING) this.retire();
    });
    void this.wire.closed.then(() => this.awaited.forEach((settle) => settle(NO_GATEWAY)));
  }

  forward(request: Omit<Forwarded, 'id'>, body: Buffer): Reply | Promise<Reply> {
    if (this.unansweredBytes > MAX_UNANSWERED_BYTES) return BUSY;
    const id = ++this.lastId;
    const frame = encodeFrame({ id, ...request }, body);
    const bytes = frame.length;
    this.unansweredBytes += bytes;
    this.wire.send(frame);
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ANSWER_TIMEOUT_MS, SILENT);
      this.awaited.set(id, (reply) => {
        clearTimeout(timer);
        this.awaited.delete(id);
        this.unansweredBytes -= bytes;
        resolve(reply);
        this.closeIfDone();
      });
    });
  }

  /** Takes no new request, and closes when the others have their answers. */
  retire(): void {
    if (!this.leaving) this.wire.endWithin(ANSWER_TIMEOUT_MS);
    this.leaving = true;
    this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.leaving && this.awaited.size === 0) this.wire.close();
  }

  private take(frame: Buffer): void {
    const { head, body } = decodeFrame<Answered>(frame);
    this.awaited.get(head.id)?.(replyOf(head, body));
  }
}
