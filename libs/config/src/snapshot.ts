import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Broker, type Bucket, decodeJson, WATCH_LEASE_MS } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { configBucket, type Head, HEAD_KEY } from './bucket.js';
import { Configuration } from './configuration.js';
import type { Change } from './entities.js';

/** How long a request waits for an expired lease to be renewed, so that a broker's restart refuses nothing. */
const RENEWAL_WAIT_MS = 1500;

/**
 * A service's copy of the configuration, kept current from the CONFIG bucket alone. The copy is valid under a short
 * lease. A write waits until every copy has it or has lost its lease, so no service acts on what it replaced.
 */
@Injectable()
export class Snapshot {
  private held = new Configuration();
  private trustedUntilMs = 0;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private nextRenewal?: Promise<unknown>;

  constructor(
    broker: Broker,
    private readonly context: ServiceContext,
  ) {
    const bucket = configBucket(broker, context.settings);
    context.needs('the configuration', () => this.current !== undefined);
    context.lifetime.loop('reading the configuration', async (signal) => {
      const link = await broker.link(signal);
      const distrust = (): void => void (this.trustedUntilMs = 0);
      link.addEventListener('abort', distrust);
      try {
        // The writer is in the control plane, which may not make or change a stream.
        await bucket.stream.ensure('owner');
        await this.watch(bucket, link);
      } finally {
        link.removeEventListener('abort', distrust);
        distrust();
      }
    });
  }

  /** Undefined while the lease has expired, as when the broker is unreachable. */
  get current(): Configuration | undefined {
    return performance.now() < this.trustedUntilMs ? this.held : undefined;
  }

  /** As `current`, but waits briefly for an expired lease to be renewed. */
  async soon(): Promise<Configuration | undefined> {
    if (this.current) return this.current;
    this.nextRenewal ??= once(this.events, 'renewed', { signal: AbortSignal.timeout(RENEWAL_WAIT_MS) })
      .catch(() => undefined)
      .finally(() => (this.nextRenewal = undefined));
    await this.nextRenewal;
    return this.current;
  }

  /** For start-up: waits until `subscriptions` has published a configuration. */
  first(): Promise<Configuration> {
    return this.context.lifetime.persist('loading the configuration', async () => {
      const configuration = (await this.soon()) ?? (await this.soon());
      if (!configuration) throw new Error('the subscriptions service has not published one');
      return configuration;
    });
  }

  /** Always loads into a fresh copy: a bucket that was made again numbers its entries afresh. */
  private watch(bucket: Bucket, link: AbortSignal): Promise<void> {
    const loading = new Configuration();
    let loaded = false;
    const adopt = (): void => {
      if (loaded && loading.version >= this.held.version) this.held = loading;
    };
    return bucket.watch(link, {
      entry(key, value) {
        if (key === HEAD_KEY) loading.version = decodeJson<Head>(value).version;
        else loading.apply(decodeJson<Change>(value));
        adopt();
      },
      caughtUp: (asOfMs) => {
        loaded = true;
        adopt();
        if (this.held.version === 0 || link.aborted) return;
        this.trustedUntilMs = asOfMs + WATCH_LEASE_MS;
        this.events.emit('renewed');
      },
    });
  }
}
