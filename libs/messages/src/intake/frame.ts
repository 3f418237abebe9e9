import { MAX_ORDINALS, STEM } from '#libs/model';
import type { Fact } from './facts.js';

const VERSION = 1;
const HEAD_BYTES = 5;

export const NO_BODY = Buffer.alloc(0);

export interface Batch {
  id: string;
  /** Where the verdicts go. */
  replyTo: string;
  /** Null where a stored batch has left one out. */
  facts: (Fact | null)[];
  bodies: Buffer[];
}

interface FrameIndex {
  id: string;
  reply_to: string;
  body_bytes: number[];
  facts: (Fact | null)[];
}

/**
 * A frame is a version byte, the length of its index, the index as JSON, then the bodies as they arrived.
 * The facts come as JSON texts, because the sender has already measured them.
 */
export function encodeFrame(id: string, replyTo: string, facts: readonly string[], bodies: readonly Buffer[]): Buffer {
  const head = JSON.stringify({ id, reply_to: replyTo, body_bytes: bodies.map((body) => body.length) });
  const index = Buffer.from(`${'\0'.repeat(HEAD_BYTES)}${head.slice(0, -1)},"facts":[${facts.join(',')}]}`);
  index.writeUInt8(VERSION);
  index.writeUInt32BE(index.length - HEAD_BYTES, 1);
  return Buffer.concat([index, ...bodies]);
}

/** The bodies are views of `data`. Gives undefined for anything but a whole frame of this version. */
export function decodeFrame(data: Uint8Array): Batch | undefined {
  const frame = Buffer.from(data.buffer, data.byteOffset, data.length);
  try {
    let end = HEAD_BYTES + frame.readUInt32BE(1);
    const { id, reply_to, body_bytes, facts } = JSON.parse(frame.toString('utf8', HEAD_BYTES, end)) as FrameIndex;
    const bodies = body_bytes.map((bytes) => frame.subarray(end, (end += bytes)));
    const whole =
      end === frame.length && Array.isArray(facts) && facts.length === bodies.length && facts.length <= MAX_ORDINALS;
    const named =
      typeof id === 'string' &&
      STEM.test(id) &&
      typeof reply_to === 'string' &&
      /^_INBOX\.[\w.-]{1,128}$/.test(reply_to);
    return frame[0] === VERSION && whole && named ? { id, replyTo: reply_to, facts, bodies } : undefined;
  } catch {
    return undefined;
  }
}
