import { pause, Wakeup } from '#libs/runtime';
import type { LedgerEntry } from './events.js';
import { allHeads, type LedgerSource, type Position } from './source.js';

const LOOK_EVERY_MS = 2000;
const MAX_WORKSPACES_A_PAGE = 500;
const MAX_TAKEN = 5000;

/** Traffic counts as a burst while at least this many entries arrive in each `gatherMs`. */
const BURST_ENTRIES = 20;

/** Past this many characters, offers are dropped: the reader is behind, and pages are the cheaper way to catch up. */
const MAX_OFFERED_SIZE = 16 * 2 ** 20;

/** The last position of each workspace among these entries. */
export function movesOf(entries: readonly LedgerEntry[]): Map<string, number> {
  const moves = new Map<string, number>();
  for (const { workspaceId, position } of entries) moves.set(workspaceId, position);
  return moves;
}

/**
 * Gives a reader every entry after its positions, once and in order. Entries that are offered as they happen are the
 * quick way. On a gap, at start, and when a look at the heads shows it behind, it reads pages from the source instead.
 */
export class Tail {
  private readonly offered: LedgerEntry[] = [];
  private offeredSize = 0;
  /** The least that each workspace's head is known to be, in the order in which they will be served. */
  private readonly heads = new Map<string, number>();
  private readonly wakeup = new Wakeup();
  private lookedAtMs = -Infinity;
  private takenAtMs = -Infinity;

  /**
   * `gatherMs` is the least time between two batches of entries, so that a busy reader works in batches. During a burst it goes
   * on gathering, for `burstMs` at most.
   */
  constructor(
    private readonly source: LedgerSource,
    private readonly positions: Map<string, number>,
    private readonly gatherMs: number,
    private readonly burstMs: number = 0,
  ) {}

  offer(entries: readonly LedgerEntry[]): void {
    for (const entry of entries) {
      if (this.offeredSize > MAX_OFFERED_SIZE) {
        this.expect([entry.workspaceId, entry.position]);
      } else {
        this.offered.push(entry);
        this.offeredSize += entry.line.length;
      }
    }
    this.wakeup.call();
  }

  /** Says that a workspace's ledger has come at least this far. */
  expect([workspaceId, position]: Position): void {
    if (position <= (this.heads.get(workspaceId) ?? this.positionOf(workspaceId))) return;
    this.heads.set(workspaceId, position);
    this.wakeup.call();
  }

  /** The next entries, or none after `idleMs`. They count as read: a reader that fails starts a new tail. */
  async next(signal: AbortSignal, idleMs: number = LOOK_EVERY_MS): Promise<LedgerEntry[]> {
    if (performance.now() - this.lookedAtMs >= LOOK_EVERY_MS) await this.look();
    if (this.offered.length === 0 && this.heads.size === 0) await this.wakeup.wait(idleMs, signal);
    const earlyMs = this.takenAtMs + this.gatherMs - performance.now();
    if (earlyMs > 0 && this.offered.length < MAX_TAKEN) await pause(earlyMs, signal);
    await this.gatherBurst(signal);
    const taken = this.takeOffered();
    if (taken.length > 0) this.takenAtMs = performance.now();
    return taken.concat(await this.reclaim(taken));
  }

  private async gatherBurst(signal: AbortSignal): Promise<void> {
    const untilMs = this.takenAtMs + this.burstMs;
    for (let before = 0; this.offered.length - before >= BURST_ENTRIES && this.offered.length < MAX_TAKEN;) {
      if (performance.now() >= untilMs) return;
      before = this.offered.length;
      await pause(this.gatherMs, signal);
    }
  }

  private positionOf(workspaceId: string): number {
    return this.positions.get(workspaceId) ?? 0;
  }

  private async look(): Promise<void> {
    for (const [workspaceId, position] of await allHeads(this.source)) this.expect([workspaceId, position]);
    this.lookedAtMs = performance.now();
  }

  private takeOffered(): LedgerEntry[] {
    return this.offered.splice(0, MAX_TAKEN).filter(({ workspaceId, position, line }) => {
      this.offeredSize -= line.length;
      const isNext = position === this.positionOf(workspaceId) + 1;
      if (isNext) this.positions.set(workspaceId, position);
      else this.expect([workspaceId, position]);
      return isNext;
    });
  }

  /** Reads a page of missed entries. It skips the workspaces in `taken`, whose next entries are probably being offered. */
  private async reclaim(taken: readonly LedgerEntry[]): Promise<LedgerEntry[]> {
    if (this.heads.size === 0) return [];
    const moving = movesOf(taken);
    const wanted: Position[] = [];
    for (const [workspaceId, head] of this.heads) {
      if (head <= this.positionOf(workspaceId)) this.heads.delete(workspaceId);
      else if (!moving.has(workspaceId)) wanted.push([workspaceId, this.positionOf(workspaceId)]);
      if (wanted.length === MAX_WORKSPACES_A_PAGE) break;
    }
    if (wanted.length === 0) return [];
    const page = await this.source.read(wanted);
    // An offer can claim a position that the ledger does not have.
    if (page.length === 0) for (const [workspaceId] of wanted) this.heads.delete(workspaceId);
    for (const [workspaceId, position] of movesOf(page)) {
      const head = this.heads.get(workspaceId) ?? 0;
      this.positions.set(workspaceId, position);
      // To the back of the queue, so that one workspace's backlog does not hold up the others.
      this.heads.delete(workspaceId);
      this.expect([workspaceId, head]);
    }
    return page;
  }
}
