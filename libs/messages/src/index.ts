export { ATTENTION_FACTS } from './attention.js';
export { AUDIT_RECORD, type AuditReport } from './audit.js';
export { askForCapture, SecretCaptures } from './captures.js';
export { CATCH_UP_PROBLEMS, GATEWAY_UPTIME } from './catch-up.js';
export { RefusalCounter, type RefusalReport, REFUSALS_SUBJECT, type WorkspaceRefusalCount } from './refusals.js';
export type { ConfigFact, DeliveryFact, Fact, ProgressFact, RunState, Verdict, Verdicts } from './intake/facts.js';
export { type Delivery, deliveryOf, type Proof, setMatches } from './intake/delivery.js';
export { type Batch, decodeFrame, encodeFrame, frameBytes, LARGE_FRAME_BYTES, NO_BODY } from './intake/frame.js';
export {
  HELD_COUNT,
  HELD_LIST,
  HELD_SETTLE,
  type HeldDecision,
  type HeldRange,
  type HeldStep,
  type HoldPlace,
} from './intake/held.js';
export type { Outcome, Unavailability } from './intake/batch-sender.js';
export { BulkIntake } from './intake/bulk-intake.js';
export { Intake } from './intake/intake.js';
export { record } from './intake/outbox.js';
export { evidenceOfRun, packEvidence } from './intake/packed-evidence.js';
export { evidenceOf, firstReceipt, receiptOfRun, recordsOf } from './intake/records.js';
export { bulkIntakeStream, INTAKE_SUBJECT, intakeStream, SET_ASIDE_LIST } from './intake/stream.js';
export { KEK_REWRAP_BODY_KEYS, KEK_REWRAP_SECRETS, type Rewrapping } from './kek/messages.js';
export { reportsKekHoldings, gatherKekHoldings, type KekHolder } from './kek/holdings.js';
