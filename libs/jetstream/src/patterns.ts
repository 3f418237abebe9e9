import { EventPattern, MessagePattern } from '@nestjs/microservices';
import type { Settings } from '#libs/runtime';
import type { StreamSpec } from './stream.js';

export type StreamOf = (settings: Settings) => StreamSpec;

/** What a payload counts for in the size of a batch. A compressed one counts for more than its length. */
export type BytesOf = (payload: Uint8Array) => number;

/** How the transport feeds a handler. It travels in the pattern's `extras`. */
export type Feed =
  | { kind: 'request' }
  | { kind: 'event'; audience: 'one' | 'all' }
  | { kind: 'queue'; stream: StreamOf; bytesOf: BytesOf }
  | { kind: 'tail'; stream: StreamOf; unlessBeside?: string };

/** One replica gets the request's JSON. What it returns is the reply: bytes as they are, anything else as JSON. */
export function OnRequest(subject: string): MethodDecorator {
  return MessagePattern(subject, { kind: 'request' } satisfies Feed);
}

/** One or all of the service's replicas get the event's JSON, over core NATS: at most once. */
export function OnEvent(subject: string, audience: 'one' | 'all'): MethodDecorator {
  return EventPattern(subject, { kind: 'event', audience } satisfies Feed);
}

/** The replicas share a work queue, and take `Uint8Array[]` batches. A batch comes again if the handler throws. */
export function OnQueue(name: string, stream: StreamOf, bytesOf: BytesOf): MethodDecorator {
  return EventPattern(name, { kind: 'queue', stream, bytesOf } satisfies Feed);
}

/**
 * Each replica gets a stream's new messages in `Uint8Array[]` batches, without acks. It must notice gaps itself.
 * With `unlessBeside`, it gets none in a process that also runs that service.
 */
export function OnTail(name: string, stream: StreamOf, options: { unlessBeside?: string } = {}): MethodDecorator {
  return EventPattern(name, { kind: 'tail', stream, ...options } satisfies Feed);
}
