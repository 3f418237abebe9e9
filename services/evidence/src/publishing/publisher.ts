import { EventEmitter, once } from 'node:events';
import { type Broker, Stream } from '#libs/jetstream';
import { type LedgerSource, Tail } from '#libs/ledger';
import type { Database } from '#libs/postgres';
import { type Logger, nextBeatMs, Wakeup, within } from '#libs/runtime';
import { overwriteAging } from './aging-runs.js';
import { CatchUp } from './catch-up.js';
import { batchesOf, type Channel } from './channel.js';
import { CursorHistory } from './cursors.js';
import type { DeletedRoutines } from './deleted-routines.js';
import type { ErasedRuns } from './erased-runs.js';
import { resume } from './resume.js';
import { Subscribers } from './subscribers.js';
import { StreamWriter } from './writer.js';

const GATHER_MS = 15;

/** Cursors can be saved this rarely because a new publisher looks at what the stream holds after the last one. */
const SAVE_EVERY_MS = 1000;
const CHECK_EVERY_MS = 10_000;

/** How often subscribers are looked at, and how often while one catches up or runs are being erased. */
const LOOK_EVERY_MS = 500;
const BUSY_LOOK_EVERY_MS = 10;
const MAX_WAIT_FOR_LOOK_MS = 1000;

/** What one term of leadership works with. */
interface Term {
  signal: AbortSignal;
  writer: StreamWriter;
  subscribers: Subscribers;
  catchUp: CatchUp;
}

/** Publishes the ledger to one stream, from its own persisted position. One replica at a time does. */
export class Publisher {
  /** Undefined unless this replica is the leader. */
  tail?: Tail;
  readonly stream: Stream;
  readonly cursors: CursorHistory;
  private readonly lookWanted = new Wakeup();
  private readonly events = new EventEmitter();

  /** `deletedRoutines` and `erasedRuns` are given for the stream that carries runs. */
  constructor(
    private readonly channel: Channel,
    private readonly ledger: LedgerSource,
    private readonly broker: Broker,
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly deletedRoutines?: DeletedRoutines,
    private readonly erasedRuns?: ErasedRuns,
  ) {
    this.stream = new Stream(broker, channel.stream);
    this.cursors = new CursorHistory(database, channel.stream.name);
  }

  /** Ends when the connection to the broker drops, since the next run must begin by checking the stream. */
  async run(stopping: AbortSignal): Promise<void> {
    const { stream, channel, cursors, logger } = this;
    const link = await this.broker.link(stopping);
    const { dropped } = this.broker;
    await this.database.lead(`publish ${stream.spec.name}`, link, async (leading) => {
      const subscribers = new Subscribers(stream, channel, this.database);
      const resumption = await resume({ stream, channel, cursors, subscribers, logger }, leading);
      const writer = new StreamWriter(stream, channel, cursors, resumption, dropped);
      await this.deletedRoutines?.load(writer);
      const failed = new AbortController();
      const signal = AbortSignal.any([leading, failed.signal]);
      const term = { signal, writer, subscribers, catchUp: new CatchUp(subscribers, writer, this.ledger, logger) };
      this.tail = new Tail(this.ledger, resumption.positions, GATHER_MS);
      const search = this.erasedRuns?.search(writer, signal, () => this.lookWanted.call());
      const loops = [this.publish(this.tail, term), this.maintain(term), search ?? Promise.resolve()];
      await Promise.all(loops.map((loop) => loop.catch((error: unknown) => failed.abort(error))));
      this.tail = undefined;
      failed.signal.throwIfAborted();
    });
  }

  private async publish(tail: Tail, { signal, writer, subscribers, catchUp }: Term): Promise<void> {
    let [savedAtMs, bytesAtLook] = [performance.now(), 0];
    while (!signal.aborted) {
      const entries = await tail.next(signal, nextBeatMs(SAVE_EVERY_MS));
      await subscribers.follow(entries);
      await this.deletedRoutines?.follow(entries);
      for (const batch of batchesOf(entries, (entry) => this.channel.draftsOf(entry), writer.burstBytes)) {
        await writer.publish(batch);
        catchUp.publishedBytes += batch.bytes;
        if (catchUp.publishedBytes - bytesAtLook < writer.strideBytes || subscribers.all.size === 0) continue;
        bytesAtLook = catchUp.publishedBytes;
        await writer.saveCursor();
        this.lookWanted.call();
        await within(MAX_WAIT_FOR_LOOK_MS, once(this.events, 'looked'));
      }
      if (performance.now() - savedAtMs >= SAVE_EVERY_MS) {
        await writer.saveCursor();
        savedAtMs = performance.now();
      }
    }
  }

  /** Runs beside `publish`, so that a slow consumer listing or a long erasure delays no new message. */
  private async maintain(term: Term): Promise<void> {
    const { signal, writer, subscribers, catchUp } = term;
    for (let checkedAtMs = performance.now(); !signal.aborted;) {
      const startMs = performance.now();
      const isCheckDue = startMs - checkedAtMs >= CHECK_EVERY_MS;
      if (isCheckDue) await writer.assertIntact();
      if (isCheckDue || subscribers.all.size > 0) {
        const firstSeq = await catchUp.look();
        this.events.emit('looked');
        if (isCheckDue) await this.cursors.trim(firstSeq);
        if (isCheckDue && this.erasedRuns) await overwriteAging(writer);
      }
      if (isCheckDue) checkedAtMs = startMs;
      const lookMs = performance.now() - startMs;
      const isBusy = [await catchUp.step(), await this.eraseSome(term)].includes(true);
      // With very many subscribers, looking at them must not become most of the broker's work.
      await this.lookWanted.wait(Math.max(isBusy ? BUSY_LOOK_EVERY_MS : nextBeatMs(LOOK_EVERY_MS), 2 * lookMs), signal);
    }
  }

  /** Erases messages with erased bodies, or else runs of deleted routines. Says whether there were any. */
  private async eraseSome({ writer, catchUp }: Term): Promise<boolean> {
    const unwanted = [this.erasedRuns, this.deletedRoutines].find((runs) => runs?.areErased === false);
    if (!unwanted) return false;
    const before = await this.stream.state();
    const erased = await unwanted.eraseSome(writer);
    if (erased[0] === before.firstSeq) {
      // The stream now starts later, which must not be taken for messages that it dropped unread.
      const after = await this.stream.state();
      if (after.messages === before.messages - erased.length + after.lastSeq - before.lastSeq)
        catchUp.skipErased(before.firstSeq, after.firstSeq - 1);
    }
    return true;
  }
}
