// Consumers that last as long as their reader. A cluster puts each on one node, chosen at random even from those that
// are down. One on such a node never answers and never expires, so its maker must try again, and remove it.
import { randomUUID } from 'node:crypto';
import { AckPolicy, type ConsumerConfig, nanos } from 'nats';
import { pause, within } from '#libs/runtime';
import { isJetStreamError, isTimeout, JETSTREAM } from './errors.js';
import { ELECTION_HEDGES_MS, hedged } from './hedge.js';
import type { Stream } from './stream.js';

/** How long the server keeps the temporary consumer of a process that has died. */
export const ABANDONED_AFTER_MS = 5000;

const PREFIX = 'hookwell-temporary-';

/** Together they outlast an election. */
const REMOVAL_TRIES = 30;
const REMOVE_EVERY_MS = 500;

export function temporary(config: Partial<ConsumerConfig>): Partial<ConsumerConfig> {
  const lifetime = { inactive_threshold: nanos(ABANDONED_AFTER_MS), mem_storage: true, num_replicas: 1 };
  return { ack_policy: AckPolicy.None, ...lifetime, ...config };
}

export function isTemporary(name: string): boolean {
  return name.startsWith(PREFIX);
}

/** Gives its name. */
export async function addTemporary(stream: Stream, config: Partial<ConsumerConfig>): Promise<string> {
  const { consumers } = await stream.manager();
  const tries = new Map<string, Promise<string>>();
  const add = (): Promise<string> => {
    const name = PREFIX + randomUUID();
    const added = consumers.add(stream.spec.name, { ...config, name }).then(() => name);
    tries.set(name, added);
    return added;
  };
  try {
    const name = await hedged(add, stream.broker.isReplicated ? ELECTION_HEDGES_MS : []);
    tries.delete(name);
    return name;
  } finally {
    for (const [name, added] of tries) {
      const wasRefused = added.then(
        () => false,
        (error: unknown) => !isTimeout(error),
      );
      void within(REMOVE_EVERY_MS, wasRefused).then((refused) => (refused ? undefined : removeTemporary(stream, name)));
    }
  }
}

/** Never rejects. Only in a cluster does it try again, and there it does not make the caller wait. */
export async function removeTemporary(stream: Stream, name: string): Promise<void> {
  const { broker } = stream;
  const remove = async (): Promise<boolean> =>
    broker.connected &&
    (await stream.manager()).consumers
      .delete(stream.spec.name, name)
      .catch((error: unknown) => isJetStreamError(error, JETSTREAM.noConsumer));
  const insist = async (): Promise<void> => {
    for (let left = REMOVAL_TRIES; left > 0 && !broker.connection.isClosed(); left--) {
      const [isGone] = await Promise.all([within(REMOVE_EVERY_MS, remove()), pause(REMOVE_EVERY_MS)]);
      if (isGone) return;
    }
  };
  if (broker.isReplicated) void insist();
  else await remove();
}
