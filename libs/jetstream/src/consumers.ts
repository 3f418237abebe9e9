import { AckPolicy, type ConsumerConfig, type ConsumerInfo, DeliverPolicy, type JsMsg, nanos } from 'nats';
import { pause } from '#libs/runtime';
import { decodeJson } from './codec.js';
import type { StoredMessage, Stream } from './stream.js';

/** How long the server keeps the temporary consumer of a process that has died. */
const ABANDONED_AFTER_MS = 5000;

/** A cluster waits 4 s for the consumers on a node that it has not yet given up. */
const LIST_TIMEOUT_MS = 6000;

export interface Consumption {
  /** Settles when the signal aborts, and rejects if the consumer is lost before. */
  ended: Promise<void>;
  /** Aborts when `ended` settles. */
  over: AbortSignal;
  info(): Promise<ConsumerInfo>;
  /** Also removes a temporary consumer. */
  stop(): Promise<void>;
}

export function temporary(config: Partial<ConsumerConfig>): Partial<ConsumerConfig> {
  const lifetime = { inactive_threshold: nanos(ABANDONED_AFTER_MS), mem_storage: true, num_replicas: 1 };
  return { ack_policy: AckPolicy.None, ...lifetime, ...config };
}

export async function consume(
  stream: Stream,
  config: Partial<ConsumerConfig>,
  options: { prefetch: number; signal: AbortSignal; heartbeatMs?: number },
  callback: (message: JsMsg) => void,
): Promise<Consumption> {
  const { name } = await (await stream.manager()).consumers.add(stream.spec.name, config);
  const consumer = await stream.client.consumers.get(stream.spec.name, name);
  const messages = await consumer.consume({
    max_messages: options.prefetch,
    expires: 5000,
    idle_heartbeat: options.heartbeatMs ?? 1000,
    abort_on_missing_resource: true,
    callback,
  });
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
      if (!config.durable_name && stream.broker.connected) await consumer.delete().catch(() => undefined);
    },
  };
}

interface ConsumerPage {
  consumers?: ConsumerInfo[];
  missing?: string[];
  limit: number;
  error?: { description: string };
}

/** The client's own list leaves out, in silence, the consumers on a node that is down. */
export async function surveyConsumers(stream: Stream): Promise<{ consumers: ConsumerInfo[]; unreachable: string[] }> {
  const survey = { consumers: [] as ConsumerInfo[], unreachable: [] as string[] };
  for (let offset = 0; ;) {
    const subject = `$JS.API.CONSUMER.LIST.${stream.spec.name}`;
    const page = decodeJson<ConsumerPage>(
      await stream.broker.request(subject, JSON.stringify({ offset }), LIST_TIMEOUT_MS),
    );
    if (page.error) throw new Error(`the consumers on ${stream.spec.name} cannot be listed: ${page.error.description}`);
    survey.consumers.push(...(page.consumers ?? []));
    survey.unreachable.push(...(page.missing ?? []));
    offset += page.limit;
    if ((page.consumers?.length ?? 0) + (page.missing?.length ?? 0) < page.limit) return survey;
  }
}

export async function listConsumers(stream: Stream): Promise<ConsumerInfo[]> {
  return (await surveyConsumers(stream)).consumers;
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
  const ahead = (await listConsumers(stream)).filter(
    ({ config, delivered }) => config.durable_name && delivered.stream_seq > lastSeq,
  );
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
