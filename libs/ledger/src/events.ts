import type { AuditEvent, Evidence, Receipt } from '#libs/model';

/** Padded with zeros, since CloudEvents wants a `sequence` to be text that sorts in order. */
const SEQUENCE_DIGITS = 16;

export const SOURCE_PREFIX = '/workspaces/';

/** What every ledger entry has. An entry is a CloudEvent in structured JSON, and AUDIT carries it byte for byte. */
interface Entry {
  specversion: '1.0';
  /** The same each time the entry is delivered. */
  id: string;
  /** `/workspaces/{workspace_id}` */
  source: string;
  /** The last part of the entry's AUDIT subject. */
  subject: string;
  time: string;
  /** The entry's position in its workspace's ledger: gapless from 1, padded with zeros to 16 digits. */
  sequence: string;
  /** The version of the form of `data`. */
  dataversion: 1;
  /** SHA-256, in hex, of the previous entry's `chainhash` followed by this entry's text up to `,"chainhash"`. */
  chainhash: string;
}

/** One delivery's evidence, with its first receipts. */
export interface EvidenceEvent extends Entry {
  type: 'hookwell.evidence';
  data: { evidence: Evidence; receipts: Receipt[] };
}

/** A later revision of a receipt. */
export interface ReceiptEvent extends Entry {
  type: 'hookwell.receipt';
  data: { evidence: Evidence; receipt: Receipt };
}

/** A change of configuration. */
export interface ConfigEvent extends Entry {
  type: 'hookwell.config';
  data: AuditEvent;
}

export type LedgerEvent = EvidenceEvent | ReceiptEvent | ConfigEvent;

type Unchained<Event> = Event extends Entry ? Omit<Event, 'dataversion' | 'chainhash'> : never;
export type UnchainedEvent = Unchained<LedgerEvent>;

/** The headers of a RUNS message, a CloudEvent in binary mode. Its data is the original body, and the vendor's event headers stand beside these. */
export interface RunHeaders {
  'ce-specversion': '1.0';
  /** The run id. */
  'ce-id': string;
  /** `/workspaces/{workspace_id}` */
  'ce-source': string;
  /** The event's type, percent-encoded; `hookwell.event` if it has none. */
  'ce-type': string;
  /** When the delivery arrived. */
  'ce-time': string;
  'ce-evidenceid': string;
  /** Where the broker cannot carry the body, the message has no data, and a plain GET of this URL gives those bytes. */
  'ce-dataref'?: string;
  'content-type'?: string;
  /** The sender's query without its `?`, less any parameter that carries a credential. */
  'Hookwell-Query'?: string;
}

/** An entry, with its place and its text as stored. */
export interface LedgerEntry {
  workspaceId: string;
  position: number;
  line: string;
  event: UnchainedEvent;
}

export function sequenceOf(position: number): string {
  return String(position).padStart(SEQUENCE_DIGITS, '0');
}

export function parseEntry(line: string): LedgerEntry {
  const event = JSON.parse(line) as LedgerEvent;
  if (event.dataversion > 1) throw new Error('a later version of Hookwell wrote this ledger entry; upgrade this one');
  return { workspaceId: event.source.slice(SOURCE_PREFIX.length), position: Number(event.sequence), line, event };
}

export function receiptsOf(event: UnchainedEvent): Receipt[] {
  if (event.type === 'hookwell.config') return [];
  return event.type === 'hookwell.evidence' ? event.data.receipts : [event.data.receipt];
}

/** The routine that this entry is the tombstone of. Entries after it may still name the routine, and count for nothing. */
export function deletedRoutineOf(event: UnchainedEvent): string | undefined {
  return event.type === 'hookwell.config' && event.data.action === 'routine.delete' ? event.data.routine_id : undefined;
}
