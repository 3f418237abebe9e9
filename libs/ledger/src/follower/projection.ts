import type { Sql } from '#libs/postgres';
import type { LedgerEntry } from '../events.js';

/**
 * How a batch of entries is committed. If a crash takes an `unsynced` commit, it takes the positions too, and the
 * entries are read again. A `skipped` batch is not applied: only the positions move.
 */
export type Commit = 'synced' | 'unsynced' | 'skipped';

/** What a service makes of the ledger. */
export abstract class Projection {
  /** How long entries may be gathered into one batch during a burst. */
  readonly burstMs: number = 0;

  abstract commitFor(entries: readonly LedgerEntry[]): Commit;

  /** Runs in the transaction that moves the positions, so each entry takes effect once, in its workspace's order. */
  abstract apply(sql: Sql, entries: readonly LedgerEntry[]): Promise<void>;

  /** Called once those effects are visible to other transactions. */
  committed?(entries: readonly LedgerEntry[]): void;

  /** Retention keeps the bodies that arrived at this time or later. */
  needsBodiesFromMs?(): Promise<number | undefined>;
}
