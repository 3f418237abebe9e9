import { AckPolicy, type JsMsg, nanos, type NatsConnection } from 'nats';
import { pause } from '#libs/runtime';
import { EVENT_ID } from './source.js';

export interface Received {
  id: string;
  data: string;
}

export function received(message: JsMsg): Received {
  return { id: message.headers?.get('ce-id') || message.json<{ id: string }>().id, data: message.string() };
}

/** A user's service on a plain NATS client. Given a filter, it makes its own durable consumer whenever there is none. */
export class Subscriber {
  readonly messages: Received[] = [];
  /** The events that it has heard of. */
  readonly eventIds = new Set<string>();
  /** While set, it does not read. */
  away = false;

  constructor(
    private readonly nats: NatsConnection,
    private readonly stream: string,
    private readonly durable: string,
    private readonly filter?: string,
  ) {}

  async run(ended: AbortSignal): Promise<void> {
    while (!ended.aborted) await (this.away ? pause(50, ended) : this.consume(ended).catch(() => pause(250, ended)));
  }

  private async consume(ended: AbortSignal): Promise<void> {
    const client = this.nats.jetstream({ timeout: 2000 });
    const consumer = await client.consumers.get(this.stream, this.durable).catch(async (error: Error) => {
      if (error.message !== 'consumer not found' || !this.filter) throw error;
      const config = { durable_name: this.durable, filter_subject: this.filter, ack_policy: AckPolicy.Explicit };
      await (await client.jetstreamManager(false)).consumers.add(this.stream, { ...config, ack_wait: nanos(2000) });
      return client.consumers.get(this.stream, this.durable);
    });
    const messages = await consumer.consume({ expires: 1000, abort_on_missing_resource: true });
    const stop = (): void => messages.stop();
    ended.addEventListener('abort', stop);
    try {
      if (!ended.aborted) {
        for await (const message of messages) {
          this.handle(message);
          if (this.away) stop();
        }
      }
    } finally {
      ended.removeEventListener('abort', stop);
    }
  }

  private handle(message: JsMsg): void {
    const each = received(message);
    this.messages.push(each);
    this.eventIds.add(EVENT_ID.exec(each.data)?.[0] ?? '');
    message.ack();
  }
}
