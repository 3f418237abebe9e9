// A work queue for payloads of any size. Writers split them into chunks, and one reader at a time joins them.
import { randomUUID } from 'node:crypto';
import { AckPolicy, type Consumer, type JsMsg, nanos } from 'nats';
import { DAY_MS } from '#libs/model';
import { type Assembled, Assembler, CHUNK_BYTES, chunksOf } from './chunks.js';
import { deleteDurable } from './durables.js';
import type { BytesOf } from './patterns.js';
import type { Stream } from './stream.js';
import { consumerNames } from './survey.js';

/** Few enough that other messages on the connection do not wait long behind them. */
const CHUNKS_IN_FLIGHT = 4;
const PULL_MS = 2000;

/** Far longer than a live writer pauses between two chunks. */
const ABANDONED_AFTER_MS = 60_000;

/** After a failure it is safe to store the same payload again under the same id. */
export async function storeChunked(stream: Stream, subject: string, id: string, payload: Buffer): Promise<void> {
  const chunks = chunksOf(id, payload);
  const storeSome = async (): Promise<void> => {
    for (const chunk of chunks) await stream.store(subject, chunk);
  };
  await Promise.all(Array.from({ length: CHUNKS_IN_FLIGHT }, storeSome));
}

/**
 * A new consumer is given all that the queue holds, from the start. So nothing needs to be redelivered, an earlier
 * reader that was only frozen gets no more, and a broker that has numbered its messages afresh strands none.
 */
async function replaceConsumer(stream: Stream): Promise<Consumer> {
  await stream.ensure('owner');
  for (const name of await consumerNames(stream)) await deleteDurable(stream, name);
  const { consumers } = await stream.manager();
  const { name } = await consumers.add(stream.spec.name, {
    durable_name: `reader-${randomUUID()}`,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(DAY_MS),
    max_ack_pending: -1,
  });
  return stream.client.consumers.get(stream.spec.name, name);
}

/** Null if none comes for a while, or as soon as the signal aborts. */
async function pull(consumer: Consumer, signal: AbortSignal): Promise<JsMsg | null> {
  const messages = await consumer.fetch({ max_messages: 1, expires: PULL_MS });
  const stop = (): void => messages.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  let pulled: JsMsg | null = null;
  try {
    for await (const message of messages) pulled = message;
  } finally {
    signal.removeEventListener('abort', stop);
  }
  return pulled;
}

/** How many messages the consumer has been sent, and how many more wait for it. */
async function positionOf(consumer: Consumer, latest: JsMsg | null): Promise<{ delivered: number; pending: number }> {
  if (latest) return { delivered: latest.info.deliverySequence, pending: latest.info.pending };
  const { delivered, num_pending } = await consumer.info();
  return { delivered: delivered.consumer_seq, pending: num_pending };
}

/**
 * Hands `handle` the queue's payloads in the order in which they were completed, until `link` aborts or `handle` throws.
 * The caller must be the queue's only reader. Chunks leave the queue when their payload has been handled, or when
 * the reader has caught up and their writer has evidently died.
 */
export async function workThroughChunked(
  stream: Stream,
  link: AbortSignal,
  bytesOf: BytesOf,
  handle: (payloads: Uint8Array[]) => Promise<unknown>,
  abandonedAfterMs: number = ABANDONED_AFTER_MS,
): Promise<void> {
  const { dropped } = stream.broker;
  const consumer = await replaceConsumer(stream);
  const assembler = new Assembler<JsMsg>();
  const whole: Assembled<JsMsg>[] = [];
  const ack = (messages: JsMsg[]): void => {
    // After a reconnect, these sequences may belong to other messages.
    if (!dropped.aborted) for (const message of messages) message.ack();
  };
  for (let [received, bytes] = [0, 0]; ;) {
    const message = await pull(consumer, link);
    if (link.aborted) return;
    const { delivered, pending } = await positionOf(consumer, message);
    // The client drops a message that reaches it just as its pull expires.
    if (delivered !== (message ? ++received : received))
      throw new Error(`a message from ${stream.spec.name} went missing on its way`);

    const assembled = message && assembler.add(message, performance.now());
    if (assembled) whole.push(assembled);
    if (pending === 0) ack(assembler.dropIdleSince(performance.now() - abandonedAfterMs));
    bytes += assembled ? bytesOf(assembled.payload) : (message?.data.length ?? 0);
    if (whole.length === 0 || (pending > 0 && bytes < CHUNK_BYTES)) continue;
    await handle(whole.map(({ payload }) => payload));
    ack(whole.splice(0).flatMap(({ messages }) => messages));
    bytes = 0;
  }
}
