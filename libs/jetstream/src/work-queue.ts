import { AckPolicy, type JsMsg, nanos } from 'nats';
import { pause, Wakeup } from '#libs/runtime';
import { maxUnackedOf } from './account.js';
import { consume, type Consumption } from './consumers.js';
import { deleteDurable } from './durables.js';
import type { BytesOf } from './patterns.js';
import type { Stream } from './stream.js';

/** How long a dead or frozen replica keeps messages from the others. */
const ACK_WAIT_MS = 3000;
const MAX_UNACKED = 512;
const MAX_BATCH_BYTES = 2 * 2 ** 20;
const RETRY_MS = 500;
const CHECK_EVERY_MS = 2000;

function takeBatch(waiting: Map<number, JsMsg>, bytesOf: BytesOf): JsMsg[] {
  const batch: JsMsg[] = [];
  let bytes = 0;
  for (const [seq, message] of waiting) {
    if (bytes >= MAX_BATCH_BYTES) break;
    waiting.delete(seq);
    batch.push(message);
    bytes += bytesOf(message.data);
  }
  return batch;
}

/**
 * A queue that lost its tail, or was empty at a crash, can number its messages afresh, and its consumer then passes
 * over them in silence. Whatever a queue holds is still to be done, so such a consumer is deleted, to be made again.
 */
async function resetIfSkipping(stream: Stream, consumption: Consumption): Promise<void> {
  for (let wasSkipping = false; !consumption.over.aborted;) {
    const { name, delivered, ack_floor } = await consumption.info();
    const { firstSeq, lastSeq, messages } = await stream.state();
    // A message leaves the queue a moment after its ack, so one look proves nothing.
    const isSkipping = messages > 0 && firstSeq <= ack_floor.stream_seq;
    if (delivered.stream_seq > lastSeq || (isSkipping && wasSkipping)) await deleteDurable(stream, name);
    wasSkipping = isSkipping;
    await pause(CHECK_EVERY_MS, consumption.over);
  }
}

/**
 * Hands `handle` whatever has arrived since its last call, until `link` aborts. A batch is acked when `handle`
 * resolves, and offered again when it throws: this is the only place that turns an outcome into an ack or a nak.
 */
export async function workThrough(
  stream: Stream,
  durable: string,
  link: AbortSignal,
  bytesOf: BytesOf,
  handle: (batch: Uint8Array[]) => Promise<unknown>,
): Promise<void> {
  // By sequence, so that redeliveries do not pile up behind a handler that hangs.
  const waiting = new Map<number, JsMsg>();
  const arrival = new Wakeup();
  const { dropped } = stream.broker;
  const config = {
    durable_name: durable,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(ACK_WAIT_MS),
    max_ack_pending: Math.min(MAX_UNACKED, maxUnackedOf(await (await stream.manager()).getAccountInfo(), stream.spec)),
  };
  await stream.ensure('owner');
  const consumption = await consume(stream, config, { prefetch: MAX_UNACKED / 2, signal: link }, (message) => {
    waiting.set(message.seq, message);
    arrival.call();
  });
  resetIfSkipping(stream, consumption).catch(() => consumption.stop());

  let batch: JsMsg[] = [];
  try {
    while (!consumption.over.aborted || waiting.size > 0) {
      batch = takeBatch(waiting, bytesOf);
      if (batch.length === 0) await arrival.wait(60_000, consumption.over);
      else await handle(batch.map((message) => message.data));
      // After a reconnect, these sequences may belong to other messages.
      if (dropped.aborted) return;
      for (const message of batch) message.ack();
    }
    await consumption.ended;
  } catch (error) {
    await consumption.stop();
    await pause(RETRY_MS, link);
    // All at once and in order, so that they come back in order.
    if (!link.aborted) for (const message of [...batch, ...waiting.values()]) message.nak();
    throw error;
  }
}
