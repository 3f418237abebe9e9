import type { Sql } from '#libs/postgres';
import type { LedgerEntry } from '../events.js';

/** What a service makes of the ledger. */
export abstract class Projection {
  /** How long entries may be gathered into one batch during a burst. */
  readonly burstMs: number = 0;

  /** Runs in the transaction that moves the positions, so each entry takes effect once, in its workspace's order. */
  abstract apply(sql: Sql, entries: readonly LedgerEntry[]): Promise<void>;

  /** Called once those effects are visible to other transactions. */
  committed?(entries: readonly LedgerEntry[]): void;

  /** Retention keeps the bodies that arrived at this time or later. */
  needsBodiesFromMs?(): Promise<number | undefined>;
}
