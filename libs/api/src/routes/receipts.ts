import type { Evidence, Receipt, Source } from '#libs/model';
import type { ChangesQuery, ReceiptQuery, RefusalQuery, SourceQuery } from '../documents/queries.js';
import { type InWorkspace, type Page, type RoutesOf, WORKSPACE } from './route.js';

export interface ListedReceipt extends Receipt {
  /** Only on a test event, which Hookwell made for this routine alone. */
  test?: true;
}

/** Which routine took or ignored a delivery, and why. */
export type RouteDecision = Omit<Receipt, 'revision' | 'attempts'>;

/** One request that started nothing. */
export interface RefusalSample {
  occurred_at: string;
  /** The HTTP status that the sender got. */
  status: number;
  /** The cause in words. */
  detail: string;
  /** The id that the sender claimed. Unless the request was a duplicate, nothing vouches for it. */
  claimed_id: string | null;
  /** For a duplicate, the evidence that it repeats. */
  original_evidence_id: string | null;
}

/** The requests to one source that started nothing for one cause. */
export type RefusalCount = Source & {
  cause: string;
  count: number;
  last_at: string;
  /** The latest few, newest first. */
  samples: RefusalSample[];
};

export interface ReceiptChanges {
  /** Each new receipt and each later revision of one, in the order of the ledger. */
  receipts: Receipt[];
  /** How far into the ledger this answer reaches. */
  position: number;
  /** Whether more can be read at once. */
  more: boolean;
  /** How many ledger entries retention took before they were asked for. */
  skipped: number;
}

export interface ReceiptOperations {
  followReceipts: { params: InWorkspace; query: ChangesQuery; answer: ReceiptChanges };
  listReceipts: { params: InWorkspace; query: ReceiptQuery; answer: Page & { receipts: ListedReceipt[] } };
  readReceipt: { params: InWorkspace & { receipt_id: string }; answer: Receipt & { evidence: Evidence } };
  listRouteDecisions: { params: InWorkspace; query: ReceiptQuery; answer: Page & { route_decisions: RouteDecision[] } };
  /** Now and then a rare type is missing. */
  listEventTypes: { params: InWorkspace; query: SourceQuery; answer: { event_types: string[] } };
  /** Only a search by `delivery_id` has `unsearched`: how many requests claimed no id, or one that is no longer kept. */
  listRefusals: { params: InWorkspace; query: RefusalQuery; answer: { refusals: RefusalCount[]; unsearched?: number } };
}

export const receiptRoutes = {
  listReceipts: {
    method: 'GET',
    path: `${WORKSPACE}/receipts`,
    access: 'workspace.read',
    summary: 'List receipts, newest first',
  },
  listEventTypes: {
    method: 'GET',
    path: `${WORKSPACE}/receipts/event-types`,
    access: 'workspace.read',
    summary: 'List the event types that the receipts have, as suggestions',
  },
  readReceipt: {
    method: 'GET',
    path: `${WORKSPACE}/receipts/:receipt_id`,
    access: 'workspace.read',
    summary: 'Read a receipt with its evidence',
  },
  followReceipts: {
    method: 'GET',
    path: `${WORKSPACE}/receipt-changes`,
    access: 'workspace.read',
    quiet: true,
    summary: 'Read what has happened to receipts since a position in the ledger, oldest first and without gaps',
  },
  listRouteDecisions: {
    method: 'GET',
    path: `${WORKSPACE}/route-decisions`,
    access: 'workspace.read',
    summary: 'List which routine took or ignored what, and why',
  },
  listRefusals: {
    method: 'GET',
    path: `${WORKSPACE}/refusals`,
    access: 'workspace.read',
    summary: 'List refusals and duplicates by source and cause',
  },
} as const satisfies RoutesOf<ReceiptOperations>;
