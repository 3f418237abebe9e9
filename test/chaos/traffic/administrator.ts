import type { ApiClient } from '#libs/client';
import { pause } from '#libs/runtime';
import type { Random } from '../random.js';
import type { System } from '../system/system.js';
import { post, type Source } from './source.js';

const EVERY_MS = 500;
const TIMEOUT_MS = 10_000;

/** Keeps making and deleting subscriptions, and asks the gateways at once whether they obey. */
export class Administrator {
  /** The subscriptions whose making was answered 2xx. */
  readonly made: string[] = [];
  readonly disobeyed: string[] = [];
  /** When the latest change that succeeded was asked for. */
  succeededFromMs = 0;
  private count = 0;

  constructor(
    private readonly system: System,
    private readonly source: Source,
    private readonly random: Random,
  ) {}

  async run(until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      await this.round(`wsub_${++this.count}`).catch(() => undefined);
      await pause(EVERY_MS, until);
    }
  }

  private async round(subscription_id: string): Promise<void> {
    const { system, source } = this;
    const { at, document } = source.subscribed;
    const path = source.path.replace(at.subscription_id, subscription_id);
    const change = async (
      call: (api: ApiClient, signal: AbortSignal) => Promise<unknown>,
      stale: number,
    ): Promise<void> => {
      const askedAtMs = performance.now();
      const replica = this.random.pick(system.live('subscriptions'));
      await call(system.api(replica, source.workspaceId), replica.patience(TIMEOUT_MS));
      this.succeededFromMs = askedAtMs;
      // Unsigned, a post gets 401 where there is a subscription, and 404 where there is none.
      const asked = system
        .live('ingest')
        .map((gateway) =>
          post(gateway.url + path, { headers: {}, body: '{}' }, { signal: gateway.patience(TIMEOUT_MS) }),
        );
      for (const { status } of await Promise.all(asked))
        if (status === stale) this.disobeyed.push(`${subscription_id} was answered ${status}`);
    };
    const body = Object.assign(structuredClone(document), { subscription_id });
    try {
      await change((api, signal) => api.call('putSubscription', { ...at, subscription_id, body, signal }), 404);
      this.made.push(subscription_id);
    } finally {
      await change((api, signal) => api.call('deleteSubscription', { ...at, subscription_id, signal }), 401);
    }
  }
}
