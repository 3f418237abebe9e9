import type { OutgoingMessage, StoredMessage, StreamSpec } from '#libs/jetstream';
import type { LedgerEntry } from '#libs/ledger';

/** What the ledger alone says of a message, before its body is loaded. */
export interface Draft {
  subject: string;
  /** About what it will take in the stream. */
  bytes: number;
}

export interface Publication extends OutgoingMessage {
  /** The same each time that the message is published. */
  id: string;
}

/** Turns ledger entries into one stream's messages. Their subjects start with `hookwell.{channel}.{workspace_id}.`. */
export interface Channel<Item extends Draft = Draft> {
  readonly stream: StreamSpec;
  idOf(message: StoredMessage): string | undefined;
  /** The subjects that a subscriber of this workspace gets. */
  filterFor(workspaceId: string, routineId?: string): string;
  draftsOf(entry: LedgerEntry): Item[];
  render(drafts: Item[]): Promise<Publication[]>;
}

/** Consecutive ledger entries, and the messages that they give. */
export interface Batch {
  entries: LedgerEntry[];
  drafts: Draft[];
  bytes: number;
}

/** Splits between entries, so that a position in the ledger can say how much has been published. */
export function* batchesOf(
  entries: readonly LedgerEntry[],
  draftsOf: (entry: LedgerEntry) => Draft[],
  maxBytes: number,
): Generator<Batch> {
  let [start, bytes, drafts] = [0, 0, [] as Draft[]];
  for (let end = 1; end <= entries.length; end++) {
    for (const draft of draftsOf(entries[end - 1]!)) {
      drafts.push(draft);
      bytes += draft.bytes;
    }
    if (bytes < maxBytes && end < entries.length) continue;
    yield { entries: entries.slice(start, end), drafts, bytes };
    [start, bytes, drafts] = [end, 0, []];
  }
}
