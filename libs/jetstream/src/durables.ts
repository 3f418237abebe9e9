import { AckPolicy } from 'nats';
import type { Broker } from './broker.js';
import { listConsumers } from './consumers.js';
import { JETSTREAM, unless } from './errors.js';
import type { Stream } from './stream.js';

/** A pull consumer for someone else's program. It starts at the oldest message that the stream holds. */
export interface Durable {
  name: string;
  filter: string;
}

/** Leaves alone one that exists, which may have been rewound or tuned since. */
export async function ensureDurables(stream: Stream, durables: readonly Durable[]): Promise<void> {
  if (durables.length === 0) return;
  const { consumers } = await stream.manager();
  const present = new Set((await listConsumers(stream)).map(({ name }) => name));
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

/** How many messages a consumer has yet to see acked. It throws if there is no such consumer. */
export async function waitingFor(broker: Broker, stream: string, name: string): Promise<number> {
  const { consumers } = await broker.connection.jetstreamManager({ checkAPI: false });
  const { num_pending, num_ack_pending } = await consumers.info(stream, name);
  return num_pending + num_ack_pending;
}
