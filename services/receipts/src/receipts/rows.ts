import { evidenceOf, firstReceipt } from '#libs/messages';
import { type Evidence, placeOfRun, type Receipt, scalarJson, type Source } from '#libs/model';
import type { Facet } from './facets.js';

// A stored receipt is about a fifth of its JSON, since its id and its facet say most of it.

type Proof = [
  type_signed: boolean,
  body_sha256: string,
  body_bytes: number,
  signature_profile: string | null,
  key_version: string | null,
  trust: Evidence['trust'],
];

type Remarks = Pick<Receipt, 'reason' | 'failed_filter' | 'replay_of'>;

/** Every text column but the id holds JSON text. */
export interface ReceiptRow extends Pick<Receipt, 'receipt_id' | 'revision' | 'attempts'> {
  delivery_id: string | null;
  event_type: string | null;
  proof: string;
  remarks: string | null;
}

export type FacetedRow = ReceiptRow & Facet;

function toJson(text: string | null): string | null {
  return text === null ? null : scalarJson(text);
}

function fromJson(json: string | null): string | null {
  return json === null ? null : (JSON.parse(json) as string);
}

export function rowOf(receipt: Receipt, evidence: Evidence): ReceiptRow {
  const { receipt_id, revision, attempts, reason, failed_filter, replay_of } = receipt;
  const { type_signed, body_sha256, body_bytes, signature_profile, key_version, trust } = evidence;
  const proof: Proof = [type_signed, body_sha256, body_bytes, signature_profile, key_version, trust];
  return {
    receipt_id,
    revision,
    attempts,
    delivery_id: toJson(receipt.delivery_id),
    event_type: toJson(receipt.event_type),
    proof: `[${proof.map(scalarJson).join()}]`,
    remarks: reason || replay_of ? JSON.stringify({ reason, failed_filter, replay_of } satisfies Remarks) : null,
  };
}

export function recordsIn(row: FacetedRow): { receipt: Receipt; evidence: Evidence } {
  const { connection_id, subscription_id, routine_id, result, run_status } = row;
  const [type_signed, body_sha256, body_bytes, signature_profile, key_version, trust] = JSON.parse(row.proof) as Proof;
  const { reason = null, failed_filter, replay_of } = JSON.parse(row.remarks ?? '{}') as Partial<Remarks>;
  const { evidenceId, ordinal } = placeOfRun(row.receipt_id);
  const source = { connection_id, subscription_id, routine_id: connection_id === null ? routine_id : null } as Source;
  const [delivery_id, event_type] = [fromJson(row.delivery_id), fromJson(row.event_type)];
  const evidence = evidenceOf(
    { source, delivery_id, event_type, type_signed, body_sha256, body_bytes, signature_profile, key_version, trust },
    evidenceId,
  );
  const receipt = firstReceipt(evidence, { routine_id, result, reason, failed_filter, run_status }, ordinal);
  receipt.revision = row.revision;
  receipt.attempts = row.attempts;
  if (replay_of) receipt.replay_of = replay_of;
  return { receipt, evidence };
}
