// Tries a routine's unsaved type and filters on recent events, for the CLI and the console.
import type { ReceiptFilters } from '#libs/api/documents';
import {
  compilePointer,
  type JsonValue,
  parseJsonText,
  readPointer,
  reasonInWords,
  type Receipt,
  type Selection,
  stringifyJson,
  whyIgnored,
} from '#libs/model';
import { type ApiClient, ApiError } from './client.js';

const SHOWN_VALUE_LENGTH = 80;

/** What filters see of a stored body. `data` is undefined for one that is only bytes. */
export interface Kept {
  data: JsonValue | undefined;
}

export interface Verdict {
  verdict: 'starts' | 'ignored' | 'unknown';
  /** It may quote the sender. */
  why: string | null;
}

/** One receipt for each event, which has one for each routine of its source and for each replay. */
export async function recentEvents(client: ApiClient, filters: ReceiptFilters, count: number): Promise<Receipt[]> {
  const events = new Map<string, Receipt>();
  let cursor: string | undefined;
  do {
    const page = await client.call('listReceipts', { query: Object.assign({ limit: 500, cursor }, filters) });
    for (const receipt of page.receipts) events.set(receipt.evidence_id, receipt);
    cursor = page.next_cursor ?? undefined;
  } while (cursor && events.size < count);
  return [...events.values()].slice(0, count);
}

/** Undefined if the body was not kept. The server reads it, with the code that read it on arrival. */
export async function keptDataOf(client: ApiClient, { evidence_id }: Receipt): Promise<Kept | undefined> {
  try {
    const { json } = await client.call('readBodyData', { evidence_id });
    const parsed = json === null ? undefined : parseJsonText(json);
    return { data: parsed?.ok ? parsed.value : undefined };
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}

/** `unknown` only where it depends on a body that is not given. */
export function verdictOf(selection: Selection, { event_type }: Receipt, kept?: Kept): Verdict {
  const skip = whyIgnored(selection, { eventType: event_type, data: kept?.data });
  if (!skip) return { verdict: 'starts', why: null };
  if (skip.failed_filter === undefined) return { verdict: 'ignored', why: reasonInWords(skip) };
  if (!kept) return { verdict: 'unknown', why: 'its body was not kept' };
  const found = readPointer(kept.data, compilePointer(skip.failed_filter) ?? []);
  const shown = found === undefined ? 'missing' : stringifyJson(found).slice(0, SHOWN_VALUE_LENGTH);
  return { verdict: 'ignored', why: `${skip.failed_filter} is ${shown}` };
}
