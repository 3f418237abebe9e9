import type { ConnectionOptions } from 'nats';
import { DAY_MS } from '../../../model/src/index.js';
import { type ConsumerOptions, type Handle, settingsOf } from '../consumer.js';
import type { WebhookHandler } from '../event.js';
import type { Variables } from '../variables.js';
import { connectSubscriber, readAckWaitMs } from './connection.js';
import { backOffMs } from './pace.js';
import { Subscriber } from './subscriber.js';

export interface SubscribeOptions extends ConsumerOptions {
  /** The variables that `hookwell subscribers add` prints. The default is `process.env`. */
  env?: Variables;
  /** How long an event waits after this attempt has thrown. By default that doubles from a second to five minutes. */
  retryDelayMs?: (attempt: number) => number;
  /** More options for the NATS client, such as `tls`. */
  nats?: ConnectionOptions;
}

/**
 * Handles the runs of routines with a `stream` target. An event is acked when the handler returns, and comes again when
 * it throws. It rejects if it cannot connect. After that it waits out any outage.
 */
export async function subscribe(handler: WebhookHandler, options: SubscribeOptions = {}): Promise<Handle> {
  const retryDelayMs = (attempt: number): number => {
    const ownMs = options.retryDelayMs?.(attempt) ?? NaN;
    // A table of delays runs out, and the broker would take a delay that it cannot read as none.
    return ownMs >= 0 ? Math.min(ownMs, 7 * DAY_MS) : backOffMs(attempt);
  };
  const settings = { ...settingsOf(handler, options), retryDelayMs };
  const link = await connectSubscriber(options.env ?? process.env, options.nats);
  try {
    return new Subscriber(link, handler, settings, (await readAckWaitMs(link)) ?? Infinity);
  } catch (error) {
    await link.nats.close();
    throw error;
  }
}
