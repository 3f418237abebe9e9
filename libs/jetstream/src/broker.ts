import { EventEmitter, once, setMaxListeners } from 'node:events';
import { createInbox, ErrorCode, Events, type NatsConnection, NatsError } from 'nats';
import { connect } from '#libs/dial';
import { SetupError } from '#libs/model';
import { inboxPrefixOf, type Logger, pause, type Settings } from '#libs/runtime';
import { addressOf } from './address.js';
import { hedgeReads } from './hedge.js';

const OLDEST_SERVER = '2.9.4';

/** `Stream.ensure` and `surveyConsumers` expect the control plane to be refused these, and do without. */
const OPTIONAL_CALLS = /^\$JS\.API\.(INFO$|STREAM\.(CREATE|UPDATE)\.|CONSUMER\.NAMES\.)/;

/** The client would write to its socket after every 32 KiB of a burst, and wake the server each time. */
const WRITE_IN_BULK = { pendingLimit: 2 ** 20 };

/** With one server, there is nothing to gain by giving up on it early. */
const PATIENT = { pingInterval: 3000, timeout: 3000 };

/** Leaves a frozen node within 4 s. The client may dial the same node first, which costs the `timeout` once. */
const FAILING_OVER = { pingInterval: 1000, maxPingOut: 3, timeout: 1500 };

export interface Message {
  subject: string;
  data: Uint8Array;
  respond(data: Uint8Array | string): void;
}

/** One service's connection to NATS. It reconnects for ever, and says when it is down. */
export class Broker {
  private current = new AbortController();
  private lastMaxPayloadBytes: number;
  private readonly events = new EventEmitter();

  private constructor(
    /** For this library's own use. */
    readonly connection: NatsConnection,
    private readonly inboxPrefix: string,
    readonly logger: Logger,
    /** The sizes of all the streams together, as the settings have them. */
    readonly wantedBytes: number,
    /** The streams have copies on several nodes, so another can take over from one that is lost. */
    readonly isReplicated: boolean,
  ) {
    this.lastMaxPayloadBytes = connection.info!.max_payload;
    setMaxListeners(0, this.events);
    if (isReplicated) hedgeReads(connection);
    void this.watch();
  }

  static async connect(settings: Settings, service: string, logger: Logger): Promise<Broker> {
    const inboxPrefix = inboxPrefixOf(service);
    const isReplicated = settings.streamReplicas > 1;
    const connection = await connect({
      ...addressOf(settings),
      name: `hookwell-${service}`,
      inboxPrefix,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      ignoreAuthErrorAbort: true,
      ...(isReplicated ? FAILING_OVER : PATIENT),
      noAsyncTraces: true,
      noEcho: true,
      ...WRITE_IN_BULK,
    }).catch((cause: unknown) => {
      if (!(cause instanceof NatsError && cause.code === (ErrorCode.AuthorizationViolation as string))) throw cause;
      throw new SetupError('NATS refused the credentials in HOOKWELL_NATS_URL.', { cause });
    });
    const { jetstream, version = '' } = connection.info ?? {};
    if (!jetstream || version.localeCompare(OLDEST_SERVER, 'en', { numeric: true }) < 0) {
      await connection.close();
      throw new SetupError(`HOOKWELL_NATS_URL must name a nats-server ${OLDEST_SERVER} or later with JetStream on.`);
    }
    // AUDIT and RUNS, and INTAKE's two queues.
    const wantedBytes = 2 * settings.streamMaxBytes + 2 * settings.intakeMaxBytes;
    return new Broker(connection, inboxPrefix, logger, wantedBytes, isReplicated);
  }

  /** The client drops what is published while it is disconnected, so callers that need to know ask first. */
  get connected(): boolean {
    return !this.current.signal.aborted;
  }

  /** Aborts when the present connection drops. */
  get dropped(): AbortSignal {
    return this.current.signal;
  }

  /** The server's `max_payload`. It is remembered here, because the client forgets it while it reconnects. */
  get maxPayloadBytes(): number {
    return (this.lastMaxPayloadBytes = this.connection.info?.max_payload ?? this.lastMaxPayloadBytes);
  }

  /**
   * Waits for the connection, and gives a signal that aborts when it drops or `signal` does. A broker that comes back
   * may have lost anything, so work that relies on its state must end when this signal aborts.
   */
  async link(signal: AbortSignal): Promise<AbortSignal> {
    while (!this.connected) await once(this.events, 'reconnect', { signal });
    return AbortSignal.any([signal, this.current.signal]);
  }

  newInbox(): string {
    return createInbox(this.inboxPrefix);
  }

  publish(subject: string, data: Uint8Array | string): void {
    if (this.connected) this.connection.publish(subject, data);
  }

  async request(subject: string, data: Uint8Array | string, timeoutMs: number): Promise<Uint8Array> {
    try {
      return (await this.connection.request(subject, data, { timeout: timeoutMs })).data;
    } catch (cause) {
      throw new Error(`nothing answered on ${subject}`, { cause });
    }
  }

  /** Asks everyone who listens on the subject, and gives the answers that come in time. */
  async gather(subject: string, waitMs: number): Promise<Uint8Array[]> {
    const answers: Uint8Array[] = [];
    const inbox = this.newInbox();
    const unsubscribe = this.subscribe(inbox, ({ data }) => {
      // The server's own "no responders" has no data.
      if (data.length > 0) answers.push(data);
    });
    this.connection.publish(subject, undefined, { reply: inbox });
    await pause(waitMs);
    unsubscribe();
    return answers;
  }

  /** Gives the function that ends the subscription. */
  subscribe(subject: string, receive: (message: Message) => void, queue?: string): () => void {
    const subscription = this.connection.subscribe(subject, {
      queue,
      callback: (error, message) => {
        try {
          if (error) throw error;
          receive(message);
        } catch (err) {
          // The client stops reading its socket if a callback throws.
          this.logger.error({ err }, `a message on ${subject} could not be handled`);
        }
      },
    });
    return () => subscription.unsubscribe();
  }

  async close(): Promise<void> {
    if (this.connected)
      await Promise.race([this.connection.flush().catch(() => undefined), pause(1000, this.current.signal)]);
    this.current.abort();
    await this.connection.close();
  }

  private async watch(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (status.type === Events.Disconnect && this.connected) {
        this.logger.warn('lost the connection to NATS');
        this.current.abort();
      } else if (status.type === Events.Reconnect) {
        this.logger.info('reconnected to NATS');
        this.current.abort();
        this.current = new AbortController();
        this.events.emit('reconnect');
      } else if (status.type === Events.Error) {
        const permission = status.permissionContext;
        const level = OPTIONAL_CALLS.test(permission?.subject ?? '') ? 'debug' : 'error';
        this.logger[level]({ status: status.data, permission }, 'NATS reported an error');
      }
    }
  }
}
