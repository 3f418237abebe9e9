/** In ASCII order, so that ids sort as the numbers in them do. */
const DIGITS = '0123456789abcdefghijklmnopqrstuv';
const TIME_DIGITS = 9;
const RANDOM_DIGITS = 13;
/** As many as a number holds exactly. */
const COUNTED_DIGITS = 10;
const ORDINAL_DIGITS = 3;
const STEM_DIGITS = TIME_DIGITS + RANDOM_DIGITS;
const PREFIX_LENGTH = 'evd_'.length;

/** How many facts one batch, or receipts one delivery, can number. */
export const MAX_ORDINALS = DIGITS.length ** ORDINAL_DIGITS;

export const WORKSPACE_ID = /^ws_[A-Za-z0-9_-]{1,64}$/;
export const SUBSCRIPTION_ID = /^wsub_[A-Za-z0-9_.-]{0,123}$/;
export const STEM = /^[0-9a-v]{22}$/;
export const EVIDENCE_ID = /^evd_[0-9a-v]{25}$/;
export const RECEIPT_ID = /^rcp_[0-9a-v]{28}$/;
export const HELD_ID = /^hld_[0-9a-v]{25}$/;
export const RUN_ID = /^run_[0-9a-v]{28}$/;
export const DEFAULT_WORKSPACE_ID = 'ws_default';

export type IdPrefix = 'conn' | 'rtn' | 'sbr' | 'tok' | 'mem' | 'ses' | 'aud' | 'key' | 'prp';
export type EvidenceId = `evd_${string}`;
export type ReceiptId = `rcp_${string}`;
export type RunId = `run_${string}`;

function digits(value: number, length: number): string {
  return value.toString(DIGITS.length).padStart(length, '0');
}

/** A time, then 65 random bits. Stems sort by their time. One of the same millisecond as `after` is that stem plus one. */
export function newStem(nowMs: number, after: string = ''): string {
  let stem = digits(nowMs, TIME_DIGITS);
  if (after.startsWith(stem)) {
    const count = digits(parseInt(after.slice(-COUNTED_DIGITS), DIGITS.length) + 1, COUNTED_DIGITS);
    if (count.length === COUNTED_DIGITS) return after.slice(0, -COUNTED_DIGITS) + count;
  }
  for (const byte of crypto.getRandomValues(new Uint8Array(RANDOM_DIGITS))) stem += DIGITS.charAt(byte % DIGITS.length);
  return stem;
}

/** Sorts after every stem made before `ms`, and before all others. */
export function stemFloor(ms: number): string {
  return digits(Math.min(Math.max(ms, 0), DIGITS.length ** TIME_DIGITS - 1), TIME_DIGITS);
}

export function timeOfStem(stem: string): number {
  return parseInt(stem.slice(0, TIME_DIGITS), DIGITS.length);
}

export function newId<Prefix extends IdPrefix>(prefix: Prefix, nowMs: number = Date.now()): `${Prefix}_${string}` {
  return `${prefix}_${newStem(nowMs)}`;
}

/** An evidence id names its batch and its place there, so a body is found without an index of its own. */
export function evidenceIdAt(batchId: string, index: number): EvidenceId {
  return `evd_${batchId}${digits(index, ORDINAL_DIGITS)}`;
}

export function placeOfEvidence(evidenceId: string): { batchId: string; index: number } {
  const indexAt = PREFIX_LENGTH + STEM_DIGITS;
  return {
    batchId: evidenceId.slice(PREFIX_LENGTH, indexAt),
    index: parseInt(evidenceId.slice(indexAt), DIGITS.length),
  };
}

/** Neighbours mostly arrived together, and writing a time is slow. */
let lastArrival = { prefix: 'none', text: '' };

/** When a delivery arrived, as its records say it. */
export function arrivalOf(evidenceId: EvidenceId): string {
  if (!evidenceId.startsWith(lastArrival.prefix)) {
    const prefix = evidenceId.slice(0, PREFIX_LENGTH + TIME_DIGITS);
    lastArrival = { prefix, text: new Date(timeOfStem(prefix.slice(PREFIX_LENGTH))).toISOString() };
  }
  return lastArrival.text;
}

/** A receipt id starts with its `occurred_at`, so order by id is order by `(occurred_at, receipt_id)`. */
export function receiptIdOf(evidenceId: EvidenceId, ordinal: number): ReceiptId {
  return `rcp_${evidenceId.slice(PREFIX_LENGTH)}${digits(ordinal, ORDINAL_DIGITS)}`;
}

export function runIdOf(receiptId: ReceiptId): RunId {
  return `run_${receiptId.slice(PREFIX_LENGTH)}`;
}

/** Also for a receipt's id, which has the same digits. */
export function placeOfRun(runId: string): { evidenceId: EvidenceId; ordinal: number } {
  return {
    evidenceId: `evd_${runId.slice(PREFIX_LENGTH, -ORDINAL_DIGITS)}`,
    ordinal: parseInt(runId.slice(-ORDINAL_DIGITS), DIGITS.length),
  };
}
