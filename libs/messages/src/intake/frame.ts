import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { MAX_ORDINALS, STEM } from '#libs/model';
import type { Fact } from './facts.js';

/** A frame starts with one of these in a byte, then a length in four. */
const VERSION = { plain: 1, compressed: 2 };
const HEAD_BYTES = 5;

/** A frame of more than this holds one large body. It stays plain, since compressing it would stall the event loop. */
export const LARGE_FRAME_BYTES = 2 ** 20;

/** Brotli's quickest level takes less time than it saves the broker, the cipher and the database. */
const QUICKEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 18 } };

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

function joinUnderHead(version: number, length: number, parts: readonly Buffer[]): Buffer {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  head.writeUInt8(version);
  head.writeUInt32BE(length, 1);
  return Buffer.concat([head, ...parts]);
}

function bufferOf(data: Uint8Array): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}

/**
 * A plain frame has the length of its index, the index as JSON, then the bodies as they arrived. A compressed one has
 * the length of a plain frame, then that frame in Brotli.
 * The facts come as JSON texts, because the sender has already measured them.
 */
export function encodeFrame(id: string, replyTo: string, facts: readonly string[], bodies: readonly Buffer[]): Buffer {
  const head = JSON.stringify({ id, reply_to: replyTo, body_bytes: bodies.map((body) => body.length) });
  const index = Buffer.from(`${head.slice(0, -1)},"facts":[${facts.join(',')}]}`);
  const plain = joinUnderHead(VERSION.plain, index.length, [index, ...bodies]);
  if (plain.length > LARGE_FRAME_BYTES) return plain;
  return joinUnderHead(VERSION.compressed, plain.length, [brotliCompressSync(plain, QUICKEST)]);
}

/** What a frame takes in memory once it is decoded. */
export function frameBytes(data: Uint8Array): number {
  const isCompressed = data[0] === VERSION.compressed && data.length > HEAD_BYTES;
  return isCompressed ? Math.min(bufferOf(data).readUInt32BE(1), LARGE_FRAME_BYTES) : data.length;
}

function plainFrame(data: Uint8Array): Buffer {
  if (data[0] !== VERSION.compressed) return bufferOf(data);
  const bytes = frameBytes(data);
  // With room to spare in the first chunk, zlib neither allocates a second nor joins them.
  const options = { maxOutputLength: bytes, chunkSize: bytes + constants.Z_MIN_CHUNK };
  return brotliDecompressSync(data.subarray(HEAD_BYTES), options);
}

/** The bodies are views of one buffer. Gives undefined for anything but a whole frame of a known version. */
export function decodeFrame(data: Uint8Array): Batch | undefined {
  try {
    const frame = plainFrame(data);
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
    return frame[0] === VERSION.plain && whole && named ? { id, replyTo: reply_to, facts, bodies } : undefined;
  } catch {
    return undefined;
  }
}
