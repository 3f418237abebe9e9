import { createInbox, type Msg, type Subscription } from 'nats';
import { SECOND_MS } from '../../../model/src/index.js';
import { waitAtMost } from '../waiting.js';
import { type Link, STREAM } from './connection.js';

/** How long past a pull's expiry the broker may stay silent. */
const SILENCE_MS = 2 * SECOND_MS;
/** Far below the 64 MiB of unread data at which a broker cuts a client off. */
export const PULL_BYTES = 16 * 2 ** 20;
/** What a message weighs beside its payload. */
const OVERHEAD_BYTES = 8192;

export interface Pulled {
  count: number;
  /** Why the broker served no pull. */
  trouble?: string;
}

/**
 * Asks a consumer for messages, one request at a time. The client's own `consume` keeps a fixed number on order, and
 * bounds either their count or their bytes, never both.
 */
export class Puller {
  private readonly inbox: string;
  private readonly subscription: Subscription;
  private pulls = 0;
  private current?: { reply: string; wanted: number; count: number; end(trouble?: string): void };

  constructor(
    private readonly link: Link,
    private readonly onMessage: (message: Msg) => void,
  ) {
    this.inbox = createInbox(link.inboxPrefix);
    this.subscription = link.nats.subscribe(`${this.inbox}.*`, {
      callback: (error, message) => (error ? this.interrupt(error.message) : this.receive(message)),
    });
  }

  pull(wanted: number, waitMs: number): Promise<Pulled> {
    return new Promise((resolve) => {
      const end = (trouble?: string): void => {
        clearTimeout(timer);
        this.current = undefined;
        resolve({ count: pull.count, trouble });
      };
      const pull = { reply: `${this.inbox}.${++this.pulls}`, wanted, count: 0, end };
      const timer = setTimeout(
        () => end(pull.count > 0 ? undefined : 'its consumer does not answer'),
        waitMs + SILENCE_MS,
      );
      this.current = pull;
      const max_bytes = Math.max(PULL_BYTES, (this.link.nats.info?.max_payload ?? 0) + OVERHEAD_BYTES);
      const request = JSON.stringify({ batch: wanted, max_bytes, expires: waitMs * 1e6 });
      this.link.nats.publish(`$JS.API.CONSUMER.MSG.NEXT.${STREAM}.${this.link.consumer}`, request, {
        reply: pull.reply,
      });
    });
  }

  /** Stops waiting for the pull that is under way. */
  interrupt(trouble?: string): void {
    this.current?.end(trouble);
  }

  /** Resolves once the broker has stopped sending, and `onMessage` has had all that was on its way. */
  async close(): Promise<void> {
    if (!this.link.nats.isClosed()) await waitAtMost(SILENCE_MS, { isDone: this.subscription.drain() });
  }

  private receive(message: Msg): void {
    const pull = this.current;
    if (message.reply) {
      this.onMessage(message);
      if (pull && ++pull.count === pull.wanted) pull.end();
    } else if (message.subject === pull?.reply) {
      const { code, description = '' } = message.headers ?? {};
      const isUsual = code === 408 || (code === 409 && /MaxBytes|Batch Completed/i.test(description));
      pull.end(isUsual ? undefined : description || 'its consumer is not there');
    }
  }
}
