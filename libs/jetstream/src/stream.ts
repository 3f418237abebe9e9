import { randomUUID } from 'node:crypto';
import {
  DiscardPolicy,
  type JetStreamClient,
  type JetStreamManager,
  type JetStreamPublishOptions,
  nanos,
  RetentionPolicy,
  StorageType,
  type StreamConfig,
} from 'nats';
import { SetupError } from '#libs/model';
import { pause } from '#libs/runtime';
import { fitToAccount } from './account.js';
import type { Broker } from './broker.js';
import { isForbidden, isJetStreamError, isStreamAtLimit, JETSTREAM, unless } from './errors.js';
import { OutgoingHeaders } from './headers.js';

const API_TIMEOUT_MS = 3000;
const MAKER_PATIENCE_MS = 4000;

export interface StreamSpec {
  name: string;
  subjects: string;
  /** A `log` drops its oldest messages when full, a `queue` refuses new ones, a `bucket` keeps each key's last. */
  kind: 'log' | 'queue' | 'bucket';
  replicas: number;
  maxBytes?: number;
  maxAgeMs?: number;
}

export interface StoredMessage {
  seq: number;
  subject: string;
  data: Uint8Array;
  header(name: string): string | undefined;
}

export interface OutgoingMessage {
  subject: string;
  data: Uint8Array;
  headers?: Readonly<Record<string, string>>;
}

export interface StreamState {
  firstSeq: number;
  lastSeq: number;
  messages: number;
  bytes: number;
  /** When the oldest message was stored, if there is one. */
  oldestAtMs?: number;
}

const KINDS: Record<StreamSpec['kind'], Partial<StreamConfig>> = {
  log: { retention: RetentionPolicy.Limits, discard: DiscardPolicy.Old },
  queue: { retention: RetentionPolicy.Workqueue, discard: DiscardPolicy.New },
  bucket: { discard: DiscardPolicy.New, max_msgs_per_subject: 1, allow_rollup_hdrs: true, deny_delete: true },
};

/** There is no room for the message: within the stream's size, or on the broker's disk. */
export class StreamFullError extends Error {
  get isAtLimit(): boolean {
    return isStreamAtLimit(this.cause);
  }
}

/** One JetStream stream, as its writer sees it. */
export class Stream {
  readonly client: JetStreamClient;
  /** Its size on the broker, as of `ensure`. An account's limits can make it less than the spec's. */
  maxBytes = -1;

  constructor(
    readonly broker: Broker,
    readonly spec: StreamSpec,
  ) {
    this.client = broker.connection.jetstream({ timeout: API_TIMEOUT_MS });
  }

  manager(): Promise<JetStreamManager> {
    return this.client.jetstreamManager(false);
  }

  /**
   * Makes the stream if it is missing. Its owner also brings its size and replicas in line with the settings. Where the
   * broker lets this service do neither, it waits for one that may.
   */
  async ensure(role: 'owner' | 'user'): Promise<void> {
    const { name, subjects, kind, replicas, maxBytes = -1, maxAgeMs = 0 } = this.spec;
    const manager = await this.manager();
    const config = (await unless(JETSTREAM.noStream, manager.streams.info(name)))?.config;
    this.maxBytes = config?.max_bytes ?? maxBytes;
    if (config && (role === 'user' || (config.max_bytes === maxBytes && config.num_replicas === replicas))) return;
    try {
      const { max_bytes, max_consumers } = fitToAccount(
        this.spec,
        this.broker.wantedBytes,
        await manager.getAccountInfo(),
      );
      const limits = { max_bytes, num_replicas: replicas };
      if (config?.max_bytes === max_bytes && config.num_replicas === replicas) return;
      const fixed = { subjects: [subjects], storage: StorageType.File, max_age: nanos(maxAgeMs), max_consumers };
      if (config) await manager.streams.update(name, limits);
      else await manager.streams.add({ name, ...fixed, ...KINDS[kind], ...limits });
      this.maxBytes = max_bytes;
      if (max_bytes < maxBytes) this.broker.logger.warn(`the NATS account's limits leave ${name} ${max_bytes} bytes`);
    } catch (cause) {
      if (isForbidden(cause)) return this.untilMade();
      if (!isJetStreamError(cause, JETSTREAM.noRoom)) throw cause;
      const advice =
        "Raise its max_file_store or the account's max_file, or lower HOOKWELL_STREAM_MAX_BYTES or HOOKWELL_INTAKE_MAX_BYTES.";
      throw new SetupError(`The broker has no room for ${name}. ${advice}`, { cause });
    }
  }

  private async untilMade(): Promise<void> {
    const { streams } = await this.manager();
    const deadlineMs = performance.now() + MAKER_PATIENCE_MS;
    while (!(await unless(JETSTREAM.noStream, streams.info(this.spec.name)))) {
      if (performance.now() > deadlineMs) throw new Error(`the data plane has not made ${this.spec.name} yet`);
      await pause(50);
    }
  }

  async state(): Promise<StreamState> {
    const { state } = await (await this.manager()).streams.info(this.spec.name);
    const oldestAtMs = state.messages > 0 ? Date.parse(state.first_ts) : undefined;
    return {
      firstSeq: state.first_seq,
      lastSeq: state.last_seq,
      messages: state.messages,
      bytes: state.bytes,
      oldestAtMs,
    };
  }

  async find(
    query: { seq: number; next_by_subj?: string } | { last_by_subj: string },
  ): Promise<StoredMessage | undefined> {
    const { streams } = await this.manager();
    const found = await unless(JETSTREAM.noMessage, streams.getMessage(this.spec.name, query));
    return (
      found && { seq: found.seq, subject: found.subject, data: found.data, header: (name) => found.header.get(name) }
    );
  }

  /** Stores one message and gives its sequence. With `afterSeq`, only if the stream still ends there. */
  store(subject: string, data: Uint8Array | string, afterSeq?: number): Promise<number> {
    return this.publish(subject, data, afterSeq === undefined ? undefined : { expect: { lastSequence: afterSeq } });
  }

  /**
   * Sends messages all at once, and gives their sequences. The first is stored only if the stream ends at `afterSeq`, and
   * each other only straight after the one before it. That is checked by id, since another writer may reach any sequence.
   */
  storeChain(messages: readonly { subject: string; data: string }[], afterSeq: number): Promise<number[]> {
    const chain = randomUUID();
    return Promise.all(
      messages.map(({ subject, data }, index) => {
        const expect = index === 0 ? { lastSequence: afterSeq } : { lastMsgID: `${chain}.${index - 1}` };
        return this.publish(subject, data, { msgID: `${chain}.${index}`, expect });
      }),
    );
  }

  private async publish(
    subject: string,
    data: Uint8Array | string,
    options?: Partial<JetStreamPublishOptions>,
  ): Promise<number> {
    try {
      return (await this.client.publish(subject, data, options)).seq;
    } catch (cause) {
      if (isJetStreamError(cause, JETSTREAM.storeFailed))
        throw new StreamFullError(`${this.spec.name} is full`, { cause });
      throw new Error(`${this.spec.name} did not confirm a message`, { cause });
    }
  }

  /**
   * Stores messages for the price of one confirmation. The stream has one writer, so the last message's sequence
   * proves that all before it were stored too. After a failure, any of them may be there.
   */
  async storeBurst(messages: readonly OutgoingMessage[], afterSeq: number): Promise<void> {
    const { connection } = this.broker;
    const optionsOf = ({ headers }: OutgoingMessage): { headers?: OutgoingHeaders } => ({
      headers: headers && new OutgoingHeaders(headers),
    });
    const last = messages.at(-1);
    if (!last) return;
    for (const message of messages.slice(0, -1)) connection.publish(message.subject, message.data, optionsOf(message));
    const reply = await connection.request(last.subject, last.data, { timeout: API_TIMEOUT_MS, ...optionsOf(last) });
    const ack = reply.json<{ seq?: number; error?: { description: string } }>();
    if (ack.seq !== afterSeq + messages.length) {
      throw new Error(
        `${this.spec.name} did not store a whole burst: ${ack.error?.description ?? 'it ends elsewhere'}`,
      );
    }
  }

  /** The subjects on which the stream holds a message. */
  async subjects(): Promise<string[]> {
    const { state } = await (await this.manager()).streams.info(this.spec.name, { subjects_filter: '>' });
    return Object.keys(state.subjects ?? {});
  }

  /**
   * The server also overwrites them in its files. There is no purge by subject here, since on nats-server 2.9 it makes
   * the stream's other consumers skip messages.
   */
  async deleteMessages(seqs: readonly number[]): Promise<void> {
    const { streams } = await this.manager();
    for (const seq of seqs) {
      await streams.deleteMessage(this.spec.name, seq, true).catch(async (error: unknown) => {
        // Servers differ in how they report a message that has gone already.
        if (await this.find({ seq })) throw error;
      });
    }
  }
}
