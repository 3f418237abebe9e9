import type { ConfigFact } from './intake/facts.js';

/** Subscriptions adds the events of an `AuditReport` to the audit trail and the ledger. It ignores one that it has. */
export const AUDIT_RECORD = 'hookwell.activity.record';

interface AuditFact extends ConfigFact {
  /** The ledger has it already, so only the audit trail gets it. */
  in_ledger?: true;
}

export interface AuditReport {
  facts: AuditFact[];
}
