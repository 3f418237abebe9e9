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
    while (!ended.aborted) await (this.away ? pause(50, ended) : this.fetch().catch(() => pause(250, ended)));
  }

  private async fetch(): Promise<void> {
    const client = this.nats.jetstream({ timeout: 2000 });
    const consumer = await client.consumers.get(this.stream, this.durable).catch(async (error: Error) => {
      if (error.message !== 'consumer not found' || !this.filter) throw error;
      const config = { durable_name: this.durable, filter_subject: this.filter, ack_policy: AckPolicy.Explicit };
      await (await client.jetstreamManager(false)).consumers.add(this.stream, { ...config, ack_wait: nanos(2000) });
      return client.consumers.get(this.stream, this.durable);
    });
    // The client's `consume` stops watching for heartbeats if it reconnects during an election, and then stalls for good.
    for await (const message of await consumer.fetch({ max_messages: 100, expires: 1000 })) this.handle(message);
  }

  private handle(message: JsMsg): void {
    const each = received(message);
    this.messages.push(each);
    this.eventIds.add(EVENT_ID.exec(each.data)?.[0] ?? '');
    message.ack();
  }
}
