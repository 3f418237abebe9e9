// A run carries its event's evidence through dispatch's tables and back to the ledger. As an array of values, without
// the id and the time that the run's own id gives, it takes less than half the room.
import { type Evidence, placeOfRun, scalarJson, type Source } from '#libs/model';
import { PACKED_FIELDS, type RunState } from './facts.js';
import { evidenceOf } from './records.js';

/** As JSON text, on one line. */
export function packEvidence(evidence: Evidence): string {
  return `[${PACKED_FIELDS.map((name) => scalarJson(evidence[name])).join()}]`;
}

/** Runs that were stored in format 1 have their evidence as an object. */
export function evidenceOfRun({ run_id, evidence }: Pick<RunState, 'run_id' | 'evidence'>): Evidence {
  if ('evidence_id' in evidence) return evidence;
  const [connection_id, subscription_id, routine_id, delivery_id, event_type, type_signed, ...proof] = evidence;
  const [body_sha256, body_bytes, signature_profile, key_version, trust] = proof;
  const source = { connection_id, subscription_id, routine_id } as Source;
  return evidenceOf(
    { source, delivery_id, event_type, type_signed, body_sha256, body_bytes, signature_profile, key_version, trust },
    placeOfRun(run_id).evidenceId,
  );
}
