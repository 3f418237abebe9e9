import type { ConfigFact } from './intake/facts.js';

/** Subscriptions adds the events of an `AuditReport` to the audit trail and the ledger. It ignores one that it has. */
export const AUDIT_RECORD = 'hookwell.activity.record';

export interface AuditReport {
  facts: ConfigFact[];
}
