// Tries a routine's unsaved type and filters on recent events, for the CLI and the console.
import type { ReceiptFilters } from '../../api/src/documents/index.js';
import type { ListedReceipt } from '../../api/src/index.js';
import {
  type FilterInput,
  firstFailure,
  isCondition,
  parseJsonText,
  reasonInWords,
  type Receipt,
  type Selection,
  stringifyJson,
  valuesAt,
  whyIgnored,
} from '../../model/src/index.js';
import { type ApiClient, ApiError } from './client.js';

const SHOWN_VALUE_LENGTH = 80;

/** What filters see of a stored event. */
export type Kept = FilterInput;

export interface Verdict {
  verdict: 'starts' | 'ignored' | 'unknown';
  /** It may quote the sender. */
  why: string | null;
}

/**
 * One receipt for each event, which has one for each routine of its source and for each replay. A test event counts only
 * for the routine that it was made for.
 */
export async function recentEvents(
  client: ApiClient,
  filters: ReceiptFilters,
  count: number,
  routineId: string | undefined,
): Promise<ListedReceipt[]> {
  const events = new Map<string, ListedReceipt>();
  let cursor: string | undefined;
  do {
    const page = await client.call('listReceipts', { query: Object.assign({ limit: 500, cursor }, filters) });
    for (const receipt of page.receipts) {
      if (!receipt.test || receipt.routine_id === routineId) events.set(receipt.evidence_id, receipt);
    }
    cursor = page.next_cursor ?? undefined;
  } while (cursor && events.size < count);
  return [...events.values()].slice(0, count);
}

/** Undefined if the body was not kept, or was erased. The server reads it, with the code that read it on arrival. */
export async function keptDataOf(client: ApiClient, { evidence_id }: Receipt): Promise<Kept | undefined> {
  try {
    const { json, headers, query } = await client.call('readBodyData', { evidence_id });
    const parsed = json === null ? undefined : parseJsonText(json);
    const body = new TextEncoder().encode(json ?? '');
    return { data: parsed?.ok ? parsed.value : undefined, body, headers, query: query ?? undefined };
  } catch (error) {
    if (error instanceof ApiError && [404, 410].includes(error.status)) return undefined;
    throw error;
  }
}

/** `unknown` only where it depends on a body that is not given. */
export function verdictOf(selection: Selection, { event_type }: Receipt, kept?: Kept): Verdict {
  if (whyIgnored({ ...selection, filters: [] }, { eventType: event_type, data: undefined })) {
    return { verdict: 'ignored', why: reasonInWords({ reason: 'event_type' }) };
  }
  if (!kept && selection.filters.length > 0) return { verdict: 'unknown', why: 'its body was not kept' };
  const failed = kept && firstFailure(selection.filters, kept);
  if (!failed) return { verdict: 'starts', why: null };
  const { filter, label } = failed;
  if (!isCondition(filter))
    return { verdict: 'ignored', why: reasonInWords({ reason: 'filter', failed_filter: label }) };
  const found = valuesAt(filter, kept).map(stringifyJson).join(', ').slice(0, SHOWN_VALUE_LENGTH);
  return { verdict: 'ignored', why: `${label} is ${found || 'missing'}` };
}
