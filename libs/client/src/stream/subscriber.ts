import { setMaxListeners } from 'node:events';
import { Events, type Msg, type NatsConnection } from 'nats';
import { SECOND_MS } from '../../../model/src/index.js';
import { type ConsumerOptions, Contact, type Handle, windDown } from '../consumer.js';
import type { WebhookHandler } from '../event.js';
import { Changes, waitAtMost } from '../waiting.js';
import type { Link } from './connection.js';
import { attemptOf, eventOf, fetchBody, headersOf } from './message.js';
import { AHEAD_MS, Pace } from './pace.js';
import { PULL_BYTES, Puller } from './puller.js';

const PULL_MS = 2 * SECOND_MS;
const RETRY_MS = SECOND_MS / 2;
const LAST_ANSWERS_MS = 2 * SECOND_MS;
const KEEP_ALIVE_MS = 5 * SECOND_MS;
/** How many ids of runs are remembered that were handled but could not be acked. */
const MAX_UNACKED = 10_000;

const [ACK, NAK, WORKING] = ['+ACK', '-NAK', '+WPI'].map((text) => Buffer.from(text)) as [Buffer, Buffer, Buffer];

interface Delivery {
  message: Msg;
  headers: Record<string, string>;
  id: string;
  arrivedAtMs: number;
  /** The number of the connection that brought it. */
  connection: number;
}

export type SubscriberSettings = Required<ConsumerOptions> & { retryDelayMs(attempt: number): number };

/** Pulls a subscriber's runs as its handlers have room, keeps them alive, and answers for each. */
export class Subscriber implements Handle {
  private readonly nats: NatsConnection;
  private readonly puller: Puller;
  private readonly pace: Pace;
  private readonly contact: Contact;
  private readonly changes = new Changes();
  private readonly stopping = new AbortController();
  private readonly aborted = new AbortController();
  private readonly waiting: Delivery[] = [];
  private readonly running = new Map<string, Delivery>();
  private readonly unacked = new Set<string>();
  /** Answers that wait for the connection to come back. */
  private readonly unsent: [Msg, Uint8Array][] = [];
  private waitingBytes = 0;
  private connection = 0;
  private isConnected = true;
  /** The last pull brought messages. */
  private isBusy = false;
  private readonly keepingAlive: NodeJS.Timeout;
  private readonly pulling: Promise<void>;
  private stopped?: Promise<void>;

  constructor(
    link: Link,
    private readonly handler: WebhookHandler,
    private readonly settings: SubscriberSettings,
    ackWaitMs: number,
  ) {
    this.nats = link.nats;
    this.pace = new Pace(settings.concurrency);
    this.contact = new Contact('the broker', settings.log);
    this.puller = new Puller(link, (message) => this.receive(message));
    setMaxListeners(0, this.aborted.signal);
    this.keepingAlive = setInterval(() => this.keepAlive(), Math.min(KEEP_ALIVE_MS, ackWaitMs / 3));
    void this.watchConnection();
    this.pulling = this.pullAll();
  }

  /** An arrow, so that it can be passed on as a listener. */
  readonly stop = (): Promise<void> => (this.stopped ??= this.shutDown());

  private async shutDown(): Promise<void> {
    this.stopping.abort();
    this.changes.notify();
    // If nats-server 2.9 finds an abandoned pull for a message that was given back, it holds that message for the whole
    // ack wait and repeats another. So a pull that has been taking messages ahead is left to expire first.
    if (this.waiting.length > 0) await waitAtMost(SECOND_MS, { isDone: this.pulling });
    this.puller.interrupt();
    if (this.isConnected) await this.puller.close();
    this.giveBack(this.waiting.length);
    const idle = this.changes.until(() => this.running.size === 0);
    await windDown(idle, this.settings.graceMs, () => this.running.size > 0 && this.aborted.abort());
    clearInterval(this.keepingAlive);
    for (const { message } of this.running.values()) this.answer(message, NAK);
    if (this.isConnected) await waitAtMost(LAST_ANSWERS_MS, { isDone: this.nats.flush() });
    this.isConnected = false;
    await this.nats.close();
  }

  private async watchConnection(): Promise<void> {
    void this.nats.closed().then((error) => {
      this.isConnected = false;
      if (!this.stopped) this.settings.log('The connection to the broker has closed for good.', error);
      return this.stop();
    });
    for await (const { type, data } of this.nats.status()) {
      if (type === Events.Disconnect) {
        this.isConnected = false;
        this.connection++;
        this.contact.lost('the connection broke');
        this.puller.interrupt();
        this.giveBack(this.waiting.length);
      } else if (type === Events.Reconnect) {
        this.isConnected = true;
        for (const [message, answer] of this.unsent.splice(0)) this.answer(message, answer);
        this.changes.notify();
      } else if (type === Events.Error && data === 'AUTHORIZATION_VIOLATION') {
        this.contact.lost('it does not accept NATS_USER and NATS_PASSWORD. Was the subscriber removed?');
      }
    }
  }

  private async pullAll(): Promise<void> {
    const { signal } = this.stopping;
    for (;;) {
      await this.changes.until(() => signal.aborted || this.hasRoom());
      if (signal.aborted) return;
      // A pull for more than can start ends soon, since the handlers' pace may have changed by the time it is served.
      const ahead = this.ahead();
      const { count, trouble } = await this.puller.pull(this.freeSlots() + ahead, ahead > 0 ? AHEAD_MS : PULL_MS);
      this.isBusy = count > 0;
      if (signal.aborted || !this.isConnected) continue;
      if (trouble) {
        this.contact.lost(trouble);
        await waitAtMost(RETRY_MS, { signal });
      } else this.contact.regained();
    }
  }

  /** Below zero when messages are waiting for a slot. */
  private freeSlots(): number {
    return this.settings.concurrency - this.running.size - this.waiting.length;
  }

  private ahead(): number {
    return this.isBusy ? this.pace.ahead : 0;
  }

  /** It waits until half of what it took ahead is used, so that each pull is for many. */
  private hasRoom(): boolean {
    return this.isConnected && this.waitingBytes < PULL_BYTES && this.freeSlots() + this.ahead() / 2 >= 1;
  }

  private receive(message: Msg): void {
    const headers = headersOf(message);
    const id = headers['ce-id'] ?? message.reply!;
    this.waiting.push({ message, headers, id, arrivedAtMs: performance.now(), connection: this.connection });
    this.waitingBytes += message.data.length;
    this.startHandlers();
  }

  private takeWaiting(): Delivery {
    const delivery = this.waiting.shift()!;
    this.waitingBytes -= delivery.message.data.length;
    return delivery;
  }

  private startHandlers(): void {
    while (this.waiting.length > 0 && this.running.size < this.settings.concurrency && !this.stopping.signal.aborted) {
      const delivery = this.takeWaiting();
      const { id, message } = delivery;
      if (this.unacked.delete(id)) this.answer(message, ACK);
      // A second copy of a run whose handler is still at work comes again when that may have ended.
      else if (this.running.has(id)) this.retryLater(message);
      else void this.handle(delivery);
    }
    this.changes.notify();
  }

  private async handle(delivery: Delivery): Promise<void> {
    const { id, message, headers } = delivery;
    const { signal } = this.aborted;
    const startedAtMs = performance.now();
    this.running.set(id, delivery);
    try {
      const reference = headers['ce-dataref'];
      const body = reference ? await fetchBody(reference, signal) : message.data;
      if (body) await this.handler(eventOf(message, headers, body, signal));
      else this.settings.log(`${id} is skipped: its body has been erased.`);
      signal.throwIfAborted();
      this.acknowledge(delivery);
    } catch (error) {
      // Also after a handler that threw at once, the next one starts on a fresh stack.
      await Promise.resolve();
      if (signal.aborted) this.answer(message, NAK);
      else
        this.settings.log(
          `${id} failed, and comes again in ${Math.ceil(this.retryLater(message) / SECOND_MS)} s.`,
          error,
        );
    }
    this.pace.handledIn(performance.now() - startedAtMs);
    this.running.delete(id);
    this.startHandlers();
  }

  /**
   * An ack names a message by its sequence number, which a broker that lost files in a restart gives to another message.
   * So a message from an earlier connection is asked for again, and acked by its id when it comes.
   */
  private acknowledge({ id, message, connection }: Delivery): void {
    if (connection === this.connection) return this.answer(message, ACK);
    this.unacked.add(id);
    if (this.unacked.size > MAX_UNACKED) this.unacked.delete(this.unacked.values().next().value!);
    this.answer(message, NAK);
  }

  /** Gives the delay. */
  private retryLater(message: Msg): number {
    const delayMs = this.settings.retryDelayMs(attemptOf(message));
    this.answer(message, Buffer.from(`-NAK {"delay":${Math.round(delayMs * 1e6)}}`));
    return delayMs;
  }

  private giveBack(count: number): void {
    for (let given = 0; given < count; given++) this.answer(this.takeWaiting().message, NAK);
    this.changes.notify();
  }

  private keepAlive(): void {
    // What was taken ahead and is now stuck behind slow handlers goes back, for another copy of the program.
    const sinceMs = performance.now() - KEEP_ALIVE_MS;
    this.giveBack(this.waiting.findLastIndex(({ arrivedAtMs }) => arrivedAtMs < sinceMs) + 1);
    if (this.isConnected)
      for (const { message } of [...this.running.values(), ...this.waiting]) this.answer(message, WORKING);
  }

  /** The client drops what is published while it is disconnected. */
  private answer(message: Msg, answer: Uint8Array): void {
    if (this.isConnected && !this.nats.isClosed()) message.respond(answer);
    else this.unsent.push([message, answer]);
  }
}
