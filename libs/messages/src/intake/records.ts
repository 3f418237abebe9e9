import { arrivalOf, type Evidence, type EvidenceId, placeOfRun, type Receipt, receiptIdOf, runIdOf } from '#libs/model';
import type { DeliveryFact, RunState, Verification } from './facts.js';

const NO_ROUTINE = { routine_id: null, result: 'recorded', reason: null, run_status: null } as const;

type Fate = Pick<Receipt, 'routine_id' | 'result' | 'reason' | 'failed_filter' | 'run_status'>;

export function evidenceOf(fact: Verification, evidence_id: EvidenceId): Evidence {
  const { delivery_id, event_type, type_signed, body_sha256, body_bytes, signature_profile, key_version, trust } = fact;
  const { connection_id, subscription_id, routine_id } = fact.source;
  return {
    evidence_id,
    connection_id,
    subscription_id,
    routine_id,
    delivery_id,
    event_type,
    type_signed,
    received_at: arrivalOf(evidence_id),
    body_sha256,
    body_bytes,
    signature_profile,
    key_version,
    trust,
  } as Evidence;
}

export function firstReceipt(evidence: Evidence, match: Fate, ordinal: number): Receipt {
  const { evidence_id, delivery_id, event_type, connection_id, subscription_id } = evidence;
  const { routine_id, result, reason, run_status } = match;
  const receipt_id = receiptIdOf(evidence_id, ordinal);
  return {
    receipt_id,
    revision: 1,
    occurred_at: evidence.received_at,
    evidence_id,
    delivery_id,
    event_type,
    connection_id,
    subscription_id,
    routine_id,
    result,
    reason,
    failed_filter: match.failed_filter,
    run_id: result === 'started' ? runIdOf(receipt_id) : null,
    run_status,
    attempts: 0,
  };
}

export function receiptOfRun(run: Omit<RunState, 'evidence'>, evidence: Evidence): Receipt {
  const match = { routine_id: run.routine_id, result: 'started', reason: null, run_status: run.status } as const;
  const receipt = firstReceipt(evidence, match, placeOfRun(run.run_id).ordinal);
  receipt.revision = run.revision;
  receipt.attempts = run.attempts;
  if (run.expired) receipt.reason = 'expired';
  if (run.given_back) receipt.reason = 'given_back';
  if (run.replay_of) receipt.replay_of = run.replay_of;
  return receipt;
}

/** What the ledger says of a delivery once it is admitted. */
export function recordsOf(fact: DeliveryFact, evidenceId: EvidenceId): { evidence: Evidence; receipts: Receipt[] } {
  const evidence = evidenceOf(fact, evidenceId);
  const matches = fact.matches.length > 0 ? fact.matches : [NO_ROUTINE];
  return { evidence, receipts: matches.map((match, ordinal) => firstReceipt(evidence, match, ordinal)) };
}
