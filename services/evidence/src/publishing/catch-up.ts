import { type DurableState, durableState, durableStates, setFilter, wakeDurable } from '#libs/jetstream';
import { copySubject, type LedgerSource, workspaceOfSubject } from '#libs/ledger';
import { MINUTE_MS, SECOND_MS } from '#libs/model';
import { type Logger, pause } from '#libs/runtime';
import { type Batch, batchesOf } from './channel.js';
import * as rules from './progress.js';
import type { Subscriber, Subscribers } from './subscribers.js';
import type { StreamWriter } from './writer.js';

/** How long publishing waits for a subscriber to take its last copies, so that it can rejoin under steady traffic. */
const REJOIN_TRIES = 10;
const REJOIN_PAUSE_MS = 5;

const RETRY_MS = 5000;

/** What a subscriber's consumer had delivered, and how far the stream had come, when it was last sent copies. */
interface LastCopy {
  deliveries: number;
  publishedBytes: number;
  atMs: number;
}

/**
 * Gives each subscriber, from the ledger, the messages that the stream dropped before it had acked them.
 *
 * A subscriber may use only its one consumer, so that consumer's filter is moved to subjects of the subscriber's own,
 * and copies are published there, a page at a time as it reads them. No other subscriber sees them. When it has had
 * all, the filter is moved back. Its client notices neither move.
 */
export class CatchUp {
  /** The publisher adds what it writes. */
  publishedBytes = 0;
  private states = new Map<string, DurableState>();
  private lastSeqAtLastLook = 0;
  private readonly lastCopies = new WeakMap<Subscriber, LastCopy>();
  private readonly retryAtMs = new WeakMap<Subscriber, number>();

  constructor(
    private readonly subscribers: Subscribers,
    private readonly writer: StreamWriter,
    private readonly ledger: LedgerSource,
    private readonly logger: Logger,
  ) {}

  /** Brings every subscriber's progress up to date. Gives the stream's first sequence, up to which all is accounted for. */
  async look(): Promise<number> {
    const { stream, cursors } = this.writer;
    const subscribers = [...this.subscribers.all.values()];
    // A consumer counts a new message a moment after it is stored, so "none waiting" only vouches for older ones.
    const countedSeq = this.lastSeqAtLastLook;
    this.lastSeqAtLastLook = this.writer.lastSeq;
    if (subscribers.length > 0) this.states = await durableStates(stream);
    // The server moves an ack floor past what it drops. So this is read second, and drops are settled first.
    const { firstSeq } = await stream.state();
    for (const subscriber of subscribers) {
      const state = this.states.get(subscriber.name);
      if (state && state.pulls > 0 && state.undelivered > 0) wakeDurable(stream, subscriber.name);
      const ackedSeq = Math.max(state?.ackedSeq ?? 0, state?.undelivered === 0 && state.unacked === 0 ? countedSeq : 0);
      const progress = subscriber.progress ?? rules.startingAt(Math.max(firstSeq - 1, 0));
      const untilSeq = rules.droppedUntil(progress, firstSeq);
      let dropped: rules.Range | undefined;
      if (untilSeq > progress.settledSeq) {
        await this.writer.saveCursor();
        dropped = await cursors.entriesBetween(workspaceOfSubject(subscriber.filter), progress.settledSeq, untilSeq);
      }
      subscriber.progress = rules.acked(rules.overtaken(progress, firstSeq, dropped), ackedSeq);
      if (state) subscriber.progress = rules.observed(subscriber.progress, state, Date.now());
    }
    await this.subscribers.save();
    return firstSeq;
  }

  /** Hookwell has erased the messages from `fromSeq` to `untilSeq`, so nobody has missed them. */
  skipErased(fromSeq: number, untilSeq: number): void {
    for (const subscriber of this.subscribers.all.values()) {
      const { progress } = subscriber;
      if (progress && progress.settledSeq >= fromSeq - 1) subscriber.progress = rules.acked(progress, untilSeq);
    }
  }

  /** Sends a page to each subscriber that is ready for one, as of the last look. Says whether more will soon be wanted. */
  async step(): Promise<boolean> {
    const late = this.late();
    const readers = late.filter(({ isReading }) => isReading).length;
    let [isBusy, budgetBytes] = [false, this.writer.strideBytes];
    for (const { subscriber, state, isReading, sentAtMs } of late) {
      if (budgetBytes <= 0) break;
      // One that is not reading gets a single entry's messages, which it finds at once when it comes back.
      const pageBytes = isReading ? this.writer.burstBytes / readers : 1;
      const sent = await this.serve(subscriber, state, pageBytes, isReading).catch((err: unknown) => {
        this.logger.warn({ err, subscriber_id: subscriber.name }, 'a subscriber could not be sent what it has missed');
        this.retryAtMs.set(subscriber, performance.now() + RETRY_MS);
      });
      if (sent) budgetBytes -= sent.bytes;
      if (sent || (isReading && performance.now() - sentAtMs < SECOND_MS)) isBusy = true;
    }
    return isBusy;
  }

  /** Those who have waited longest come first, since one step may not reach them all. */
  private late(): { subscriber: Subscriber; state: DurableState; isReading: boolean; sentAtMs: number }[] {
    const late = [...this.subscribers.all.values()].flatMap((subscriber) => {
      const { name, filter, progress } = subscriber;
      const state = this.states.get(name);
      if (!state || !progress || performance.now() < (this.retryAtMs.get(subscriber) ?? 0)) return [];
      if (progress.owed.length === 0 && state.filter !== copySubject(filter, name)) return [];
      const last = this.lastCopies.get(subscriber);
      const isReading = state.pulls > 0 || state.deliveries > (last?.deliveries ?? Infinity);
      return { subscriber, state, isReading, sentAtMs: last?.atMs ?? 0 };
    });
    return late.toSorted((a, b) => a.sentAtMs - b.sentAtMs);
  }

  /** Without this wait, copies for absent subscribers could push each other out of a small stream for ever. */
  private isDueAnotherOffer(subscriber: Subscriber): boolean {
    const last = this.lastCopies.get(subscriber);
    return !last || this.publishedBytes > last.publishedBytes || performance.now() - last.atMs > MINUTE_MS;
  }

  /** Gives the batch of owed entries that it has dealt with, if any. */
  private async serve(
    subscriber: Subscriber,
    state: DurableState,
    pageBytes: number,
    isReading: boolean,
  ): Promise<Batch | undefined> {
    const ownFilter = copySubject(subscriber.filter, subscriber.name);
    if (!rules.isCatchingUp(subscriber.progress!)) {
      // What was dropped may have held nothing for this subscriber, as when it takes only one routine's runs.
      const batch = state.filter === ownFilter ? undefined : await this.nextBatch(subscriber, 1);
      if (batch?.drafts.length === 0) return this.copy(subscriber, batch);
      await this.leave(subscriber, state);
    }
    if (state.filter !== ownFilter) await setFilter(this.writer.stream, subscriber.name, ownFilter);
    else if (state.undelivered > 0 || !(isReading || this.isDueAnotherOffer(subscriber))) return undefined;

    return this.writer.exclusively(async () => {
      const batch = await this.copy(subscriber, await this.nextBatch(subscriber, pageBytes));
      if (batch.drafts.length > 0) {
        if (isReading) wakeDurable(this.writer.stream, subscriber.name);
        const { publishedBytes } = this;
        this.lastCopies.set(subscriber, { deliveries: state.deliveries, publishedBytes, atMs: performance.now() });
      }
      await this.rejoin(subscriber, isReading ? REJOIN_TRIES : 1);
      return batch.entries.length > 0 ? batch : undefined;
    });
  }

  /** Saved before the filter moves, since from then on the consumer passes over its workspace's messages. */
  private async leave(subscriber: Subscriber, state: DurableState): Promise<void> {
    const { writer } = this;
    const { settledSeq } = subscriber.progress!;
    // If the filter has moved already, as after a restore of the database, the consumer's own position says nothing.
    const seq = state.filter === subscriber.filter ? Math.max(state.deliveredSeq, settledSeq) : settledSeq;
    await writer.saveCursor();
    const position = await writer.cursors.positionAt(workspaceOfSubject(subscriber.filter), seq);
    subscriber.progress = rules.leaving(subscriber.progress!, seq, position);
    await this.subscribers.save([subscriber]);
    const fields = { subscriber_id: subscriber.name, stream: writer.stream.spec.name };
    this.logger.info(
      fields,
      'the stream dropped messages that a subscriber had not acked; it gets them from the ledger',
    );
  }

  /** The first owed entries. It stops at the publisher's position, so that a copy never comes before its original. */
  private async nextBatch({ filter, progress }: Subscriber, maxBytes: number): Promise<Batch & { until: number }> {
    const { channel } = this.writer;
    const workspaceId = workspaceOfSubject(filter);
    const [owed] = progress!.owed;
    const until = Math.max(Math.min(owed!.until, this.writer.positionOf(workspaceId)), owed!.after);
    const page = until > owed!.after ? await this.ledger.read([[workspaceId, owed!.after]]) : [];
    const isWildcard = /[*>]$/.test(filter);
    const [batch] = batchesOf(
      page.filter(({ position }) => position <= until),
      (entry) => channel.draftsOf(entry).filter(({ subject }) => isWildcard || subject === filter),
      maxBytes,
    );
    // With no entries, retention has taken them.
    return batch ? { ...batch, until: batch.entries.at(-1)!.position } : { entries: [], drafts: [], bytes: 0, until };
  }

  private async copy(subscriber: Subscriber, batch: Batch & { until: number }): Promise<Batch> {
    const firstSeq = this.writer.lastSeq + 1;
    await this.writer.append(batch.drafts, (messages) =>
      messages.map((message) => ({ ...message, subject: copySubject(message.subject, subscriber.name) })),
    );
    const lastSeq = batch.drafts.length > 0 ? this.writer.lastSeq : 0;
    subscriber.progress = rules.copied(subscriber.progress!, batch.until, firstSeq, lastSeq);
    await this.subscribers.save([subscriber]);
    return batch;
  }

  /** Nothing is published meanwhile, so once the last copy is delivered the consumer stands after all that it has had. */
  private async rejoin(subscriber: Subscriber, tries: number): Promise<void> {
    const { name, filter } = subscriber;
    const { stream } = this.writer;
    if (!rules.hasCaughtUp(subscriber.progress!, this.writer.positionOf(workspaceOfSubject(filter)))) return;
    const lastCopySeq = subscriber.progress!.copies.at(-1)?.lastSeq ?? 0;
    for (
      let tried = 1;
      ((await durableState(stream.broker, stream.spec.name, name))?.deliveredSeq ?? -1) < lastCopySeq;
      tried++
    ) {
      if (tried === tries) return;
      await pause(REJOIN_PAUSE_MS);
    }
    await setFilter(stream, name, filter);
    subscriber.progress = rules.rejoined(subscriber.progress!);
    await this.subscribers.save([subscriber]);
  }
}
