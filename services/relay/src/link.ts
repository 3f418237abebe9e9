import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import type { WebSocket } from 'ws';
import {
  type Answered,
  decodeFrame,
  encodeFrame,
  type Forwarded,
  LEAVING,
  PART_BYTES,
  type Taken,
  Wire,
} from '#libs/relay-protocol';
import type { Reply } from '#libs/model';
import { SpooledBody } from '#libs/runtime';
import { BUSY, NO_GATEWAY, SILENT } from './answers.js';

const ANSWER_TIMEOUT_MS = 2500;
const ANSWER_MS_PER_MIB = 2000;

/** With this much unanswered, new requests' bodies wait on disk. */
const BACKED_UP_BYTES = 16 * 2 ** 20;
/** With this much unanswered, a request whose body is not on disk is refused. */
const MAX_UNANSWERED_BYTES = 128 * 2 ** 20;

/** What a request counts as while its body is on disk. */
const SPOOLED_BYTES = 16 * 1024;

/** A small request waits behind these at most, however many large bodies there are. */
const PARTS_IN_FLIGHT = 2;

/** Small bodies that wait on disk have a queue of their own, with as many bytes in flight as the large ones. */
const SMALL_BYTES = 32 * 1024;
const SMALL_IN_FLIGHT = (PARTS_IN_FLIGHT * PART_BYTES) / SMALL_BYTES;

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
  private readonly untaken = new Map<number, () => void>();
  private readonly largeInTurn = pLimit(PARTS_IN_FLIGHT);
  private readonly smallInTurn = pLimit(SMALL_IN_FLIGHT);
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

  get isBackedUp(): boolean {
    return this.unansweredBytes > BACKED_UP_BYTES;
  }

  /** A spooled body is closed here. It is still sent after its sender has had 503. */
  forward(request: Omit<Forwarded, 'id'>, body: Buffer | SpooledBody): Reply | Promise<Reply> {
    const isSpooled = body instanceof SpooledBody;
    if (!isSpooled && this.unansweredBytes > MAX_UNANSWERED_BYTES) return BUSY;
    const id = ++this.lastId;
    const frame = isSpooled ? undefined : encodeFrame({ id, ...request }, body);
    const bytes = frame?.length ?? SPOOLED_BYTES;
    this.unansweredBytes += bytes;
    const answered = new Promise<Reply>((resolve) => {
      const timeoutMs = ANSWER_TIMEOUT_MS + (isSpooled ? (body.length / 2 ** 20) * ANSWER_MS_PER_MIB : 0);
      const timer = setTimeout(resolve, timeoutMs, SILENT);
      this.awaited.set(id, (reply) => {
        clearTimeout(timer);
        this.awaited.delete(id);
        this.untaken.get(id)?.();
        this.unansweredBytes -= bytes;
        resolve(reply);
        this.closeIfDone();
      });
    });
    if (isSpooled) void this.sendInParts({ id, ...request }, body);
    else this.wire.send(frame!);
    return answered;
  }

  /** Stops when the gateway has answered, as it does at once to a body that is too large for its source. */
  private async sendInParts(request: Forwarded, body: SpooledBody): Promise<void> {
    const { id } = request;
    const parts = Math.ceil(body.length / PART_BYTES);
    const inTurn = body.length <= SMALL_BYTES ? this.smallInTurn : this.largeInTurn;
    const sendPart = async (index: number): Promise<void> => {
      const part = await body.read(index * PART_BYTES, PART_BYTES);
      if (!this.awaited.has(id)) return;
      this.wire.send(encodeFrame(index === 0 ? { ...request, parts } : { id }, part));
      await new Promise<void>((taken) => this.untaken.set(id, taken));
    };
    try {
      for (let index = 0; index < parts && this.awaited.has(id); index++) await inTurn(sendPart, index);
    } catch {
      // The gateway would wait for the rest for as long as the link lasts.
      this.wire.endWithin(0);
    } finally {
      this.untaken.delete(id);
      body.close();
    }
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
    const { head, body } = decodeFrame<Answered | Taken>(frame);
    if ('taken' in head) this.untaken.get(head.id)?.();
    else this.awaited.get(head.id)?.(replyOf(head, body));
  }
}
