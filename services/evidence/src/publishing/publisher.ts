import { type Broker, Stream } from '#libs/jetstream';
import { type LedgerSource, movesOf, Tail } from '#libs/ledger';
import type { Database } from '#libs/postgres';
import type { Logger } from '#libs/runtime';
import { CursorHistory, type StreamEnd } from './cursors.js';
import type { Channel, Step } from './channel.js';
import { resume, type Resumption } from './resume.js';
import { Subscribers } from './subscribers.js';

const GATHER_MS = 25;

/** CursorHistory can be this rare because a new publisher looks at what the stream holds after the last one. */
const SAVE_EVERY_MS = 1000;
const CHECK_EVERY_MS = 10_000;

/** Publishes the ledger to one stream, from its own persisted position. One replica at a time does. */
export class Publisher {
  /** Set while this replica is the one. */
  tail?: Tail;
  readonly stream: Stream;
  readonly cursors: CursorHistory;
  readonly subscribers: Subscribers;

  constructor(
    readonly channel: Channel,
    private readonly ledger: LedgerSource,
    private readonly broker: Broker,
    private readonly database: Database,
    readonly logger: Logger,
  ) {
    this.stream = new Stream(broker, channel.stream);
    this.cursors = new CursorHistory(database, channel.stream.name);
    this.subscribers = new Subscribers(this.stream, channel, database);
  }

  /** Lasts for one link to the broker at most, since the next must begin by checking the stream. */
  async run(signal: AbortSignal): Promise<void> {
    const link = await this.broker.link(signal);
    const { dropped } = this.broker;
    await this.database.lead(`publish ${this.stream.spec.name}`, link, async (term) => {
      await this.channel.prepare?.();
      const resumption = await resume(this, term);
      this.tail = new Tail(this.ledger, resumption.positions, GATHER_MS);
      try {
        await this.publish(this.tail, resumption, { term, dropped });
      } finally {
        this.tail = undefined;
      }
    });
  }

  private async publish(
    tail: Tail,
    { end, present }: Resumption,
    signals: { term: AbortSignal; dropped: AbortSignal },
  ): Promise<void> {
    const moves = new Map<string, number>();
    let [savedAtMs, checkedAtMs] = [performance.now(), performance.now()];
    while (!signals.term.aborted) {
      const entries = await tail.next(signals.term, SAVE_EVERY_MS);
      await this.subscribers.follow(entries);
      let purged = false;
      for await (const step of this.channel.stepsFor(entries)) {
        signals.dropped.throwIfAborted();
        end = await this.take(step, end, present);
        purged ||= 'purge' in step;
      }
      for (const [workspaceId, position] of movesOf(entries)) moves.set(workspaceId, position);
      const nowMs = performance.now();
      if (moves.size > 0 && (purged || nowMs - savedAtMs >= SAVE_EVERY_MS)) {
        await this.cursors.add(end, moves);
        moves.clear();
        savedAtMs = nowMs;
      }
      if (nowMs - checkedAtMs >= CHECK_EVERY_MS && !signals.term.aborted) {
        await this.check(end);
        checkedAtMs = nowMs;
      }
    }
  }

  private async take(step: Step, end: StreamEnd, present: Set<string>): Promise<StreamEnd> {
    if ('purge' in step) {
      await this.stream.purge(step.purge);
      return { seq: end.seq, messageId: null };
    }
    const burst = present.size > 0 ? step.publish.filter(({ id }) => !present.delete(id)) : step.publish;
    const last = burst.at(-1);
    if (!last) return end;
    await this.stream.storeBurst(burst, end.seq);
    return { seq: end.seq + burst.length, messageId: last.id };
  }

  /** A stream can be deleted, or lose its tail in a cluster, while the connection stays up. */
  private async check(end: StreamEnd): Promise<void> {
    const { firstSeq, lastSeq } = await this.stream.state();
    if (lastSeq !== end.seq) throw new Error(`${this.stream.spec.name} does not end where it was left`);
    await this.cursors.trim(firstSeq);
  }
}
