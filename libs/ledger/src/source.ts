import type { LedgerEntry } from './events.js';

/** A workspace and a position in its ledger. */
export type Position = [workspaceId: string, position: number];

/** A workspace's head, and the position up to which retention has cut its ledger. */
export type Span = [workspaceId: string, position: number, cut?: number];

export const HEADS_PAGE_SIZE = 5000;

/** Evidence answers these: `{after}` with `Span[]`, and `{wanted: Position[]}` with entries as JSON Lines. */
export const LEDGER_HEADS = 'hookwell.ledger.heads';
export const LEDGER_READ = 'hookwell.ledger.read';

/** After each commit evidence gives its own process the `LedgerEntry[]`, and tells the others the new heads as `Position[]`. */
export const LEDGER_COMMITTED = Symbol('committed');
export const LEDGER_MOVED = 'hookwell.ledger.moved';

/** Evidence answers these too: `{workspace_id}` with an `ExportFrame`, an `ExportRange` with text, and with a PEM. */
export const LEDGER_EXPORT = 'hookwell.ledger.export';
export const LEDGER_EXPORT_PAGE = 'hookwell.ledger.export-page';
export const LEDGER_KEY = 'hookwell.ledger.key';

/** Evidence answers `{workspace_id}` with a `SubscriberLag` for each of its subscribers on each stream. */
export const SUBSCRIBER_LAGS = 'hookwell.ledger.subscribers';

export interface ExportRange {
  workspace_id: string;
  after: number;
  until: number;
}

/** What an export covers, and the signed lines that stand around it. */
export interface ExportFrame extends ExportRange {
  start?: string;
  end: string;
}

/** The ledger itself, as opposed to what a stream has carried of it. */
export interface LedgerSource {
  /** One page of heads, for the workspaces that sort after this one and have entries left. */
  heads(after: string): Promise<Span[]>;
  /** One bounded page of the entries after these positions, in order and without gaps within each workspace. It skips what retention has taken. */
  read(wanted: Position[]): Promise<LedgerEntry[]>;
}

export async function allHeads(source: LedgerSource): Promise<Span[]> {
  const heads: Span[] = [];
  for (let after: string | undefined = ''; after !== undefined;) {
    const page = await source.heads(after);
    heads.push(...page);
    after = page[HEADS_PAGE_SIZE - 1]?.[0];
  }
  return heads;
}

/** The services that follow the ledger. Retention takes nothing that one of them has not read. */
export const FOLLOWERS = ['receipts', 'dispatch'];

/** Where a follower answers a workspace id, as plain text, with its `FollowerReport` for the workspaces after it. */
export function reportSubject(follower: string): string {
  return `hookwell.followers.${follower}.report`;
}

export interface FollowerReport {
  /** A page as long as one of heads. */
  positions: Position[];
  needs_bodies_from_ms?: number;
}
