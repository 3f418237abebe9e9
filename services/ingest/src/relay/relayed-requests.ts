import { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { decodeFrame, encodeFrame, type Forwarded, type Part, type Wire } from '#libs/relay-protocol';
import { NOT_FOUND } from '../admission/answers.js';
import type { Gateway } from '../gateway.js';

/** A request must have one, but these get their bodies from the link. */
const NO_SOCKET = new Socket().destroy();

const EMPTY = Buffer.alloc(0);

function sayTaken(wire: Wire, id: number): void {
  wire.send(encodeFrame({ id, taken: true }, EMPTY));
}

/** Turns the frames of one link back into requests, gives them to the gateway, and sends back its answers. */
export class RelayedRequests {
  private readonly unfinished = new Map<number, { request: IncomingMessage; partsLeft: number }>();

  constructor(private readonly gateway: Gateway) {}

  receive(frame: Buffer, wire: Wire): void {
    const { head, body } = decodeFrame<Forwarded | Part>(frame);
    if (!('method' in head)) return this.takePart(head.id, body, wire);
    const { id, method, target, headers, sender, parts } = head;
    const request = Object.assign(new IncomingMessage(NO_SOCKET), { method, url: target, headers });
    if (parts === undefined) finish(request, body);
    else {
      // A stream calls this when its reader wants more.
      request._read = () => this.unfinished.has(id) && sayTaken(wire, id);
      this.unfinished.set(id, { request, partsLeft: parts });
      this.takePart(id, body, wire);
    }
    void this.gateway.receive(request, sender).then((reply) => {
      const { status = 503, headers: replyHeaders, body: text = '' } = reply ?? {};
      this.unfinished.delete(id);
      wire.send(encodeFrame({ id, status, headers: replyHeaders, unknown: reply === NOT_FOUND }, Buffer.from(text)));
    });
  }

  /** For when the link has closed. */
  abortUnfinished(): void {
    for (const { request } of this.unfinished.values()) request.destroy(new Error('the link to the relay closed'));
  }

  /** A part of a request that has been answered is dropped. */
  private takePart(id: number, part: Buffer, wire: Wire): void {
    const arriving = this.unfinished.get(id);
    if (!arriving) return;
    if (--arriving.partsLeft > 0) return void arriving.request.push(part);
    this.unfinished.delete(id);
    finish(arriving.request, part);
    sayTaken(wire, id);
  }
}

function finish(request: IncomingMessage, lastPart: Buffer): void {
  request.complete = true;
  request.push(lastPart);
  request.push(null);
}
