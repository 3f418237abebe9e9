import type { Stream } from '#libs/jetstream';
import { movesOf } from '#libs/ledger';
import type { Batch, Channel, Draft, Publication } from './channel.js';
import type { CursorHistory, StreamEnd } from './cursors.js';
import type { Resumption } from './resume.js';

const MAX_BURST_BYTES = 4 * 2 ** 20;

/**
 * The only writer of a stream, for one term of leadership. Publishing and subscribers' catch-up both use it, so each
 * does its writes inside `exclusively`.
 */
export class StreamWriter {
  /** No more than this is written between two looks at the subscribers, so that none that keeps up seems overtaken. */
  readonly strideBytes: number;
  readonly burstBytes: number;
  private end: StreamEnd;
  private readonly positions: Map<string, number>;
  private readonly present: Set<string>;
  private readonly unsaved = new Map<string, number>();
  /** Stays set if a write fails. Only the next term can find out what was stored. */
  private isEndUnknown = false;
  private turn: Promise<unknown> = Promise.resolve();

  /** `dropped` aborts when the connection does, after which the stream may hold anything. */
  constructor(
    readonly stream: Stream,
    readonly channel: Channel,
    readonly cursors: CursorHistory,
    resumption: Resumption,
    private readonly dropped: AbortSignal,
  ) {
    this.strideBytes = stream.maxBytes / 8;
    this.burstBytes = Math.min(this.strideBytes, MAX_BURST_BYTES);
    this.end = resumption.end;
    this.positions = new Map(resumption.positions);
    this.present = resumption.present;
  }

  get lastSeq(): number {
    return this.end.seq;
  }

  /** How far the workspace's ledger has been published. */
  positionOf(workspaceId: string): number {
    return this.positions.get(workspaceId) ?? 0;
  }

  /** Runs `work` after all that was asked for before it. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(() => {
      if (this.isEndUnknown) throw new Error(`${this.stream.spec.name} did not confirm a write`);
      return work();
    });
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** Publishes entries for the first time, less the messages that an earlier publisher stored after its last cursor. */
  publish({ entries, drafts }: Batch): Promise<void> {
    return this.exclusively(async () => {
      const { present } = this;
      await this.append(drafts, (all) => (present.size > 0 ? all.filter(({ id }) => !present.delete(id)) : all));
      for (const [workspaceId, position] of movesOf(entries)) {
        this.positions.set(workspaceId, position);
        this.unsaved.set(workspaceId, position);
      }
    });
  }

  /** Loads and stores the messages, a burst at a time. Call it inside `exclusively`. */
  async append(drafts: readonly Draft[], adapt: (messages: Publication[]) => Publication[]): Promise<void> {
    for (let start = 0, end = 0; start < drafts.length; start = end) {
      for (let bytes = 0; end < drafts.length && bytes < MAX_BURST_BYTES; end++) bytes += drafts[end]!.bytes;
      const burst = adapt(await this.channel.render(drafts.slice(start, end)));
      if (burst.length === 0) continue;
      this.dropped.throwIfAborted();
      this.isEndUnknown = true;
      await this.stream.storeBurst(burst, this.end.seq);
      this.isEndUnknown = false;
      this.end = { seq: this.end.seq + burst.length, messageId: burst.at(-1)!.id };
    }
  }

  saveCursor(): Promise<void> {
    return this.exclusively(async () => {
      if (this.unsaved.size > 0) await this.save();
    });
  }

  /** The latest cursor may name one of these messages, and a new publisher would take its absence for a lost tail. */
  async erase(seqs: readonly number[]): Promise<void> {
    this.dropped.throwIfAborted();
    await this.stream.deleteMessages(seqs);
    await this.exclusively(async () => {
      if (seqs.includes(this.end.seq)) this.end = { seq: this.end.seq, messageId: null };
      await this.save();
    });
  }

  /** A stream can be deleted, or lose its tail in a cluster, while the connection stays up. */
  assertIntact(): Promise<void> {
    return this.exclusively(async () => {
      const { lastSeq } = await this.stream.state();
      if (lastSeq !== this.end.seq) throw new Error(`${this.stream.spec.name} does not end where it was left`);
    });
  }

  private async save(): Promise<void> {
    await this.cursors.add(this.end, this.unsaved);
    this.unsaved.clear();
  }
}
