import { AckPolicy, type ConsumerInfo } from 'nats';
import type { Broker } from './broker.js';
import { JETSTREAM, unless } from './errors.js';
import type { Stream } from './stream.js';
import { consumerNames, listDurables } from './survey.js';

/** A pull consumer for someone else's program. It starts at the oldest message that the stream holds. */
export interface Durable {
  name: string;
  filter: string;
}

/** Leaves alone one that exists, which may have been rewound or tuned since. */
export async function ensureDurables(stream: Stream, durables: readonly Durable[]): Promise<void> {
  if (durables.length === 0) return;
  const { consumers } = await stream.manager();
  const present = new Set(await consumerNames(stream));
  for (const { name, filter } of durables.filter((durable) => !present.has(durable.name)))
    await consumers.add(stream.spec.name, {
      durable_name: name,
      filter_subject: filter,
      ack_policy: AckPolicy.Explicit,
    });
}

export async function deleteDurable(stream: Stream, name: string): Promise<void> {
  await unless(JETSTREAM.noConsumer, (await stream.manager()).consumers.delete(stream.spec.name, name));
}

export interface DurableState {
  filter: string;
  /** Each of its messages up to here has been acked, or has left the stream. */
  ackedSeq: number;
  /** Each of its messages up to here has been delivered, or has left the stream. */
  deliveredSeq: number;
  /** How many messages it has delivered in its life, repeats included. */
  deliveries: number;
  undelivered: number;
  unacked: number;
  /** How many requests for messages are waiting. */
  pulls: number;
}

function stateOf(info: ConsumerInfo): DurableState {
  return {
    filter: info.config.filter_subject ?? '',
    ackedSeq: info.ack_floor.stream_seq,
    deliveredSeq: info.delivered.stream_seq,
    deliveries: info.delivered.consumer_seq,
    undelivered: info.num_pending,
    unacked: info.num_ack_pending,
    pulls: info.num_waiting,
  };
}

/** Undefined if there is no such consumer. */
export async function durableState(broker: Broker, stream: string, name: string): Promise<DurableState | undefined> {
  const { consumers } = await broker.connection.jetstreamManager({ checkAPI: false });
  const info = await unless(JETSTREAM.noConsumer, consumers.info(stream, name));
  return info && stateOf(info);
}

/** By name. It leaves out those on a node that is down. */
export async function durableStates(stream: Stream): Promise<Map<string, DurableState>> {
  return new Map((await listDurables(stream)).map((info) => [info.name, stateOf(info)]));
}

/** The consumer keeps its place, its unacked messages and its waiting clients. Does nothing if it has been deleted. */
export async function setFilter(stream: Stream, name: string, filter: string): Promise<void> {
  const { consumers } = await stream.manager();
  await unless(JETSTREAM.noConsumer, consumers.update(stream.spec.name, name, { filter_subject: filter }));
}

/**
 * Has a consumer look for messages for its waiting clients, by a pull that expires at once and that nobody listens to.
 * After `setFilter`, nats-server 2.9.10 wakes it only for the subjects that it had when the server started or made it.
 */
export function wakeDurable({ broker, spec }: Stream, name: string): void {
  const subject = `$JS.API.CONSUMER.MSG.NEXT.${spec.name}.${name}`;
  if (broker.connected) broker.connection.publish(subject, '{"batch":1,"expires":1}', { reply: broker.newInbox() });
}
