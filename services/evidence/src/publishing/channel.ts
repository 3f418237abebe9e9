import type { OutgoingMessage, StoredMessage, StreamSpec } from '#libs/jetstream';
import type { LedgerEntry } from '#libs/ledger';

export interface Publication extends OutgoingMessage {
  /** The same each time that the message is published. */
  id: string;
}

/** Publish these, or remove what a subject holds. */
export type Step = { publish: Publication[] } | { purge: string };

/** What one stream carries of the ledger. */
export interface Channel {
  readonly stream: StreamSpec;
  idOf(message: StoredMessage): string | undefined;
  /** The subjects that a subscriber of this workspace gets. */
  filterFor(workspaceId: string, routineId?: string): string;
  /** Called when this replica becomes the publisher. */
  prepare?(): Promise<void>;
  /** Each step is of a size that can be held in memory and sent as one burst. */
  stepsFor(entries: readonly LedgerEntry[]): AsyncIterable<Step> | Iterable<Step>;
}
