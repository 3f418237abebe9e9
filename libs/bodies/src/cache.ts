import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Broker, decodeJson } from '#libs/jetstream';
import { type Batch, LARGE_FRAME_BYTES } from '#libs/messages';
import { MAX_BODY_BYTES } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Wakeup } from '#libs/runtime';

const BATCHES_CHANGED = 'hookwell.bodies.changed';

/** Large batches are kept apart, for a short time, so that they do not push out the small ones. */
class BatchCache {
  /** Rises whenever something is forgotten. A batch that was read before then may be outdated. */
  generation = 0;
  private readonly small = new LRUCache<string, Batch>({ maxSize: 24 * 2 ** 20 });
  private readonly large = new LRUCache<string, Batch>({
    maxSize: 2 * MAX_BODY_BYTES,
    ttl: 15_000,
    ttlAutopurge: true,
  });

  get(batchId: string): Batch | undefined {
    return this.small.get(batchId) ?? this.large.get(batchId);
  }

  set(batch: Batch, size: number): void {
    (size > LARGE_FRAME_BYTES ? this.large : this.small).set(batch.id, batch, { size });
  }

  forget(batchIds: Iterable<string> = [...this.small.keys(), ...this.large.keys()]): void {
    this.generation++;
    for (const batchId of batchIds) for (const cache of [this.small, this.large]) cache.delete(batchId);
  }
}

/** One for the whole process, so that dispatch need not read back what evidence has just stored beside it. */
export const recentBatches = new BatchCache();

/** Takes erased bodies out of every replica's cache. */
@Injectable()
export class CacheInvalidation {
  /** Called whenever any replica has erased bodies. */
  readonly wakeup = new Wakeup();

  constructor(
    private readonly broker: Broker,
    { lifetime }: ServiceContext,
  ) {
    broker.subscribe(BATCHES_CHANGED, ({ data }) => this.forget(decodeJson<string[]>(data)));
    // A replica misses what is announced while it is disconnected.
    lifetime.loop('emptying the body cache after a reconnect', async (signal) => {
      const link = await broker.link(signal);
      recentBatches.forget();
      if (!link.aborted) await once(link, 'abort');
    });
  }

  announce(batchIds: string[]): void {
    this.forget(batchIds);
    this.broker.publish(BATCHES_CHANGED, JSON.stringify(batchIds));
  }

  private forget(batchIds: string[]): void {
    recentBatches.forget(batchIds);
    this.wakeup.call();
  }
}
