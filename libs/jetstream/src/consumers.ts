import {
  type ConsumerConfig,
  ConsumerEvents,
  type ConsumerInfo,
  type ConsumerMessages,
  DeliverPolicy,
  type JsMsg,
} from 'nats';
import { pause } from '#libs/runtime';
import { ELECTION_HEDGES_MS, hedged } from './hedge.js';
import type { StoredMessage, Stream } from './stream.js';
import { listDurables } from './survey.js';
import { ABANDONED_AFTER_MS, addTemporary, removeTemporary, temporary } from './temporaries.js';

const PULL_MS = 5000;

export interface Consumption {
  /** Settles when the signal aborts, and rejects if the consumer is lost before. */
  ended: Promise<void>;
  /** Aborts when `ended` settles. */
  over: AbortSignal;
  info(): Promise<ConsumerInfo>;
  /** Also removes a temporary consumer. */
  stop(): Promise<void>;
}

async function addConsumer(stream: Stream, config: Partial<ConsumerConfig>): Promise<string> {
  if (!config.durable_name) return addTemporary(stream, config);
  const { consumers } = await stream.manager();
  const add = (): Promise<ConsumerInfo> => consumers.add(stream.spec.name, config);
  return (await hedged(add, stream.broker.isReplicated ? ELECTION_HEDGES_MS : [])).name;
}

/** The client would wait for a consumer on a lost node for ever, and for one with a new leader up to 8 s too long. */
async function stopWhenSilent(messages: ConsumerMessages): Promise<void> {
  for await (const { type } of await messages.status())
    if (type === ConsumerEvents.HeartbeatsMissed) messages.stop(new Error('it has gone silent'));
}

export async function consume(
  stream: Stream,
  config: Partial<ConsumerConfig>,
  options: { prefetch: number; signal: AbortSignal; heartbeatMs?: number },
  callback: (message: JsMsg) => void,
): Promise<Consumption> {
  const { isReplicated } = stream.broker;
  const { heartbeatMs = 1000 } = options;
  const name = await addConsumer(stream, config);
  const remove = (): Promise<void> => (config.durable_name ? Promise.resolve() : removeTemporary(stream, name));
  const consumer = await stream.client.consumers.get(stream.spec.name, name).catch((error: unknown) => {
    void remove();
    throw error;
  });
  const messages = await consumer.consume({
    max_messages: options.prefetch,
    // Until its pull expires, a reader behind a frozen node is still sent messages that the others could have.
    expires: isReplicated ? 2 * heartbeatMs : PULL_MS,
    idle_heartbeat: heartbeatMs,
    abort_on_missing_resource: true,
    callback,
  });
  if (isReplicated) void stopWhenSilent(messages);
  const end = (): void => messages.stop();
  options.signal.addEventListener('abort', end);
  if (options.signal.aborted) end();
  const over = new AbortController();
  const ended = messages.closed().then((cause) => {
    over.abort();
    options.signal.removeEventListener('abort', end);
    if (cause) throw new Error(`the consumer on ${stream.spec.name} was lost`, { cause });
  });
  ended.catch(() => undefined);
  return {
    ended,
    over: over.signal,
    info: () => consumer.info(),
    async stop() {
      end();
      await remove();
    },
  };
}

/** Visits every stored message after `afterSeq`. */
export async function scan(
  stream: Stream,
  { afterSeq, headersOnly = false }: { afterSeq: number; headersOnly?: boolean },
  signal: AbortSignal,
  visit: (message: StoredMessage) => void,
): Promise<void> {
  let visited = 0;
  const config = temporary({
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: afterSeq + 1,
    headers_only: headersOnly,
  });
  const consumption = await consume(stream, config, { prefetch: 256, signal }, (message) => {
    visit({
      seq: message.seq,
      subject: message.subject,
      data: message.data,
      header: (name) => message.headers?.get(name),
    });
    visited++;
  });
  try {
    const { delivered, num_pending } = await consumption.info();
    for (let before = -1, idleMs = 0; visited < delivered.consumer_seq + num_pending; before = visited) {
      idleMs = visited === before ? idleMs + 10 : 0;
      if (idleMs > ABANDONED_AFTER_MS) throw new Error(`reading ${stream.spec.name} stalled`);
      consumption.over.throwIfAborted();
      await pause(10);
    }
  } finally {
    await consumption.stop();
  }
}

/**
 * A broker that lost its tail gives the lost sequences to new messages, and a durable consumer that stood beyond the
 * end would skip them in silence. This makes each such consumer again, at the end. It gives their names.
 */
export async function rewindConsumers(stream: Stream, lastSeq: number): Promise<string[]> {
  const { consumers } = await stream.manager();
  const ahead = (await listDurables(stream)).filter(({ delivered }) => delivered.stream_seq > lastSeq);
  for (const { name, config, ack_floor } of ahead) {
    const firstUnhandledSeq = Math.max(ack_floor.stream_seq + 1, config.opt_start_seq ?? 0);
    await consumers.delete(stream.spec.name, name);
    await consumers.add(stream.spec.name, {
      ...config,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: Math.min(firstUnhandledSeq, lastSeq + 1),
      opt_start_time: undefined,
    });
  }
  return ahead.map(({ name }) => name);
}
