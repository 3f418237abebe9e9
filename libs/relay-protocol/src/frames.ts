import type { IncomingHttpHeaders } from 'node:http';

/** Room for Node's 16 KiB of headers, even if JSON has to escape all of it. */
export const MAX_HEAD_BYTES = 128 * 1024;

/** The link's only text message: the gateway is stopping. The relay sends no more, and closes when it has its answers. */
export const LEAVING = 'leaving';

/** A request, on its way to the gateway. */
export interface Forwarded {
  id: number;
  method: string;
  target: string;
  headers: IncomingHttpHeaders;
  sender: string;
  /** The body comes in this many parts, of which this frame has the first. The gateway says when it has `Taken` each. */
  parts?: number;
}

/** The most of a body that one frame carries. */
export const PART_BYTES = 2 ** 20;

/** The next part of a request's body. */
export interface Part {
  id: number;
}

/** The gateway has room for the request's next part. */
export interface Taken {
  id: number;
  taken: true;
}

export interface Answered {
  id: number;
  status: number;
  headers?: Record<string, string>;
  /** The gateway has no such route, so the relay gives its own answer. */
  unknown?: boolean;
}

/** A binary message: the head's length, the head in JSON, then the body's own bytes. */
export function encodeFrame(head: Forwarded | Part | Taken | Answered, body: Buffer): Buffer {
  const text = JSON.stringify(head);
  const headBytes = Buffer.byteLength(text);
  const frame = Buffer.allocUnsafe(4 + headBytes + body.length);
  frame.writeUInt32BE(headBytes);
  frame.write(text, 4);
  body.copy(frame, 4 + headBytes);
  return frame;
}

/** Throws on what is not a frame. */
export function decodeFrame<Head extends { id: number }>(frame: Buffer): { head: Head; body: Buffer } {
  const end = 4 + frame.readUInt32BE();
  return { head: JSON.parse(frame.toString('utf8', 4, end)) as Head, body: frame.subarray(end) };
}
